"""The `info` of a step, which works out `action_had_no_effect` only for those who look."""

from typing import Any

from hls_service.errors import EvaluationError
from hls_service.session import Session
from hls_service.worker import Program

_KEY = "action_had_no_effect"


class StepInfo(dict[str, Any]):
    """Telling whether a pass changed the IR means running it, and a step should not wait for that.

    So the key appears when it is first read. A copy, such as one sent to another process, is a plain dict.
    """

    __slots__ = ("step",)
    step: tuple[Session, Program, tuple[str, ...], tuple[str, ...]]  # with the actions before and after

    def __missing__(self, key: str) -> Any:
        if key != _KEY:
            raise KeyError(key)
        session, program, *states = self.step
        try:
            before, after = (session.observe_other(program, state, "Digest", is_last=False) for state in states)
            self[key] = before == after
        except EvaluationError:
            self[key] = False
        return self[key]

    def __contains__(self, key: object) -> bool:
        return key == _KEY or super().__contains__(key)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self.items()),)
