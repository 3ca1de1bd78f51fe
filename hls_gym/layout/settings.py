"""What the user asks of `layout`."""

from __future__ import annotations

from dataclasses import dataclass

from hls_gym.builds.settings import BuildSettings
from hls_service.errors import InputError

DEFAULT_CACHE_KB = 32
_CACHE_SIZES = [1 << power for power in range(13)]


@dataclass(frozen=True)
class Algorithms:
    chain: bool = True
    split: bool = True
    order: bool = True


@dataclass(frozen=True)
class Settings(BuildSettings):
    """docs/layout.md explains each."""

    measure: str | None = None
    algorithms: Algorithms = Algorithms()
    cache_kb: int = DEFAULT_CACHE_KB

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_text("measure")
        if self.build and not self.run:
            raise InputError("there is nothing to profile. Give --run, with a command that runs the program.")
        if self.cache_kb not in _CACHE_SIZES:
            raise InputError(f"--cache-kb must be a power of two up to {_CACHE_SIZES[-1]}, not {self.cache_kb}.")

    @property
    def uses(self) -> list[str]:
        return [command for command in (self.run, self.measure) if command]
