"""The errors that users see. Each message says what is wrong, where, and what to do."""

import signal


class HlsGymError(Exception):
    """Base of every error that is shown without a traceback."""


class InputError(HlsGymError, ValueError):
    """A program, pass name or setting cannot be used."""


class ToolError(HlsGymError):
    """A tool that we need is missing or does not work."""


class EvaluationError(HlsGymError):
    """A pass order ruined a program that was fine before it."""

    @property
    def error_type(self) -> str:
        return type(self).__name__


class CompilerCrash(EvaluationError):
    """The compiler crashed on an order."""


class CompilerTimeout(EvaluationError):
    """The compiler did not answer in time."""


class BuildFailure(EvaluationError):
    """The user's build command failed."""


class SizeLimit(EvaluationError):
    """The program grew past the size limit."""


class Miscompile(EvaluationError):
    """The program no longer behaves as the unoptimised one does."""


class Unsynthesisable(EvaluationError):
    """The passes introduced something that cannot become hardware."""


def ending(status: int) -> str:
    """How a process ended, in words."""
    return (signal.strsignal(-status) or "a signal") if status < 0 else f"exit status {status}"
