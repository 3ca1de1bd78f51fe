"""What the user asks of `gcc tune`."""

from __future__ import annotations

import math
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from hls_service.errors import InputError
from hls_service.hls.source import Source

DEFAULT_SECONDS, DEFAULT_MAX_SLOWDOWN = 60.0, 0.01


@dataclass(frozen=True)
class Settings:
    """docs/gcc-tune.md explains each. There is a `build` command or a `source`."""

    build: str | None = None
    source: Source | None = None
    run: str | None = None
    check: str | None = None
    until: str | None = None
    unchecked: bool = False
    compiler: str | None = None
    elf: str | None = None
    exclude: tuple[str, ...] = ()
    max_slowdown: float = DEFAULT_MAX_SLOWDOWN
    reorder_only: bool = False
    seconds: float = DEFAULT_SECONDS
    timeout: float = 600.0
    seed: int = 0
    jobs: int = field(default_factory=lambda: len(os.sched_getaffinity(0)))
    folder: Path = field(default_factory=Path.cwd)

    def __post_init__(self) -> None:
        if (self.build is None) == (self.source is None):
            raise InputError("give source files or --build, and not both.")
        for name in ("build", "run", "check", "until"):
            if (text := getattr(self, name)) is not None and not text.strip():
                raise InputError(f"--{name} is empty.")
        if self.build and not (self.run or self.check or self.unchecked):
            raise InputError("there is nothing to check the result with. Give --run or --check, or else --unchecked.")
        if self.until and not self.is_run:
            raise InputError("--until ends a run, so it needs --run.")
        if not 0 <= self.max_slowdown < math.inf:
            raise InputError("--max-slowdown must be a share from 0% up, such as 1%.")
        for name in ("seconds", "timeout", "jobs"):
            if not 0 < getattr(self, name) < 1e7:
                raise InputError(f"--{name} must be a positive number, not {getattr(self, name)}.")
        _ = self.pattern

    @property
    def is_run(self) -> bool:
        return bool(self.run or (self.source and not self.unchecked and not self.check))

    @property
    def pattern(self) -> re.Pattern[bytes] | None:
        try:
            return re.compile(os.fsencode(self.until)) if self.until else None
        except re.error as error:
            raise InputError(f"--until is no regular expression: {error}.") from None
