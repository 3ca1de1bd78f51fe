"""Errors that are both ours and the type that code written for CompilerGym catches."""

from compiler_gym.errors import BenchmarkInitError, ServiceError, SessionNotFound

from hls_service.errors import EvaluationError, HlsGymError, InputError


class UnknownName(InputError, LookupError):
    """There is no such dataset, benchmark or space."""


class UnusableProgram(InputError, BenchmarkInitError):
    """The environment cannot take the benchmark. A loop over a dataset catches this, and goes on."""


class NoEpisode(HlsGymError, SessionNotFound):
    def __init__(self, message: str = "no episode is running. Call `reset` first.") -> None:
        super().__init__(message)


class FailedEvaluation(EvaluationError, ServiceError):
    """Raised from the `EvaluationError` that says what failed."""

    @property
    def error_type(self) -> str:
        return self.__cause__.error_type if isinstance(self.__cause__, EvaluationError) else super().error_type
