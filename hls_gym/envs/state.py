"""An episode as one line that replays, and the verdict on replaying it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class EnvState:
    """The fields of CompilerGym's `CompilerEnvState`."""

    benchmark: str
    commandline: str
    reward: float | None = None
    walltime: float = field(default=0.0, compare=False)


@dataclass(frozen=True)
class ValidationResult:
    state: EnvState
    errors: tuple[str, ...] = ()

    def okay(self) -> bool:
        return not self.errors

    @property
    def error_details(self) -> str:
        return "\n".join(self.errors)
