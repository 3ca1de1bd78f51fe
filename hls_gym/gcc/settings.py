"""What the user asks of `gcc tune`."""

from __future__ import annotations

import math
import os
import re
from dataclasses import dataclass, field

from hls_gym.builds.settings import BuildSettings
from hls_service.errors import InputError

DEFAULT_SECONDS, DEFAULT_MAX_SLOWDOWN = 60.0, 0.01


@dataclass(frozen=True)
class Settings(BuildSettings):
    """docs/gcc-tune.md explains each."""

    check: str | None = None
    until: str | None = None
    unchecked: bool = False
    elf: str | None = None
    exclude: tuple[str, ...] = ()
    max_slowdown: float = DEFAULT_MAX_SLOWDOWN
    reorder_only: bool = False
    seconds: float = DEFAULT_SECONDS
    seed: int = 0
    jobs: int = field(default_factory=lambda: len(os.sched_getaffinity(0)))

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_text("check", "until")
        if self.build and not (self.run or self.check or self.unchecked):
            raise InputError("there is nothing to check the result with. Give --run or --check, or else --unchecked.")
        if self.until and not self.is_run:
            raise InputError("--until ends a run, so it needs --run.")
        if not 0 <= self.max_slowdown < math.inf:
            raise InputError("--max-slowdown must be a share from 0% up, such as 1%.")
        self._require_positive("seconds", "jobs")
        _ = self.pattern

    @property
    def uses(self) -> list[str]:
        return [command for command in (self.run, self.check) if command]

    @property
    def is_run(self) -> bool:
        return bool(self.run or (self.source and not self.unchecked and not self.check))

    @property
    def pattern(self) -> re.Pattern[bytes] | None:
        try:
            return re.compile(os.fsencode(self.until)) if self.until else None
        except re.error as error:
            raise InputError(f"--until is no regular expression: {error}.") from None
