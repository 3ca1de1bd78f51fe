"""How the user's program is built and run."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from hls_service.errors import InputError
from hls_service.hls.source import Source

DEFAULT_TIMEOUT = 600.0


@dataclass(frozen=True)
class BuildSettings:
    """There is a `build` command or a `source`."""

    build: str | None = None
    source: Source | None = None
    run: str | None = None
    compiler: str | None = None
    timeout: float = DEFAULT_TIMEOUT
    folder: Path = field(default_factory=Path.cwd)

    def __post_init__(self) -> None:
        if (self.build is None) == (self.source is None):
            raise InputError("give source files or --build, and not both.")
        self._require_text("build", "run")
        self._require_positive("timeout")

    def _require_text(self, *names: str) -> None:
        for name in names:
            if (text := getattr(self, name)) is not None and not text.strip():
                raise InputError(f"--{name} is empty.")

    def _require_positive(self, *names: str) -> None:
        for name in names:
            if not 0 < getattr(self, name) < 1e7:
                raise InputError(f"--{name} must be a positive number, not {getattr(self, name)}.")

    @property
    def uses(self) -> list[str]:
        """The user's commands that use what is built."""
        return [self.run] if self.run else []

    @property
    def stem(self) -> str:
        """Of the default folder for the results. A build's own tree stays as it is."""
        return self.source.files[0].stem if self.source else str(Path("..", self.folder.name))
