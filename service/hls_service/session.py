"""The interface that an environment has to a back end: apply actions, observe by name, fork."""

from __future__ import annotations

import weakref
from typing import Any

from hls_service.service import SHARED, Service
from hls_service.worker import Program


class Session:
    """A state is a program and its actions. Nothing runs until something is observed."""

    program: Program
    service: Service = SHARED  # whoever has workers of their own may lend them

    def __init__(self, timeout: float | None = None) -> None:
        self.actions: tuple[str, ...] = ()
        self.timeout = timeout
        self._forked_at = 0
        self._together: tuple[Any, dict[str, Any]] = None, {}  # a state, and its answers
        SHARED.join()
        self._leave = weakref.finalize(self, SHARED.leave)

    def prepare(self) -> None:
        """Have a worker get ready in the background."""
        SHARED.start()

    def restart(self, program: Program) -> None:
        self.program, self.actions, self._forked_at = program, (), 0

    def apply(self, actions: tuple[str, ...]) -> None:
        self.actions += actions

    def observe(self, name: str, is_last: bool = False) -> Any:
        """`is_last` says that no action will follow, which saves a copy of the program."""
        state, answers = self._together
        if name in answers and state == (self.program, self.actions):
            return answers[name]
        return self.service.observe(self.program, self.actions, name, self._forked_at, is_last, self.timeout)

    def observe_together(self, names: tuple[str, ...]) -> None:
        """Fetch several observations in one request, for `observe` to find."""
        if len(names) > 1:
            self._together = (self.program, self.actions), dict(zip(names, self.observe("+".join(names)), strict=True))

    def observe_other(self, program: Program, actions: tuple[str, ...], name: str, is_last: bool = True) -> Any:
        """Observe any state, such as a baseline or an earlier step."""
        return self.service.observe(program, actions, name, 0, is_last, self.timeout)

    def fork(self) -> Session:
        self._forked_at = len(self.actions)
        twin = Session()
        twin.__setstate__(self.__getstate__())
        return twin

    def close(self) -> None:
        self._leave()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_leave"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    def __reduce__(self) -> tuple[Any, ...]:
        return Session, (), self.__getstate__()
