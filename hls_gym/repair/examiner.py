"""Holds a program, or the many variants of one, to a task's tests."""

import contextlib
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hls_gym.repair.features import Evidence
from hls_gym.repair.tokens import Text
from hls_gym.repair.variants import Setting, Variants
from hls_service.console.jobs import Check, Screen
from hls_service.console.results import MAX_OPERATIONS, Case, Diagnostic, Failure, Judge, Outcome
from hls_service.errors import InputError
from hls_service.service import Service

_COMPILES = 4  # of one text of variants. An error in one variant can hide those of others.


class Task(NamedTuple):
    tag: str
    judge: Judge
    solutions: Sequence[Text]
    tests: Sequence[Case]
    probes: Sequence[Case]


class Verdict(NamedTuple):
    errors: Sequence[Diagnostic]
    outcomes: Sequence[Outcome]  # of the tests, and perhaps then of the probes
    scores: Sequence[float]  # likewise
    tests: int

    @property
    def is_right(self) -> bool:
        return not self.errors and all(score == 1 for score in self.scores[: self.tests])

    @property
    def failures(self) -> list[Failure]:
        """One for each line."""
        found = [it.failure for it in self.outcomes[: self.tests] if it.failure]
        return sorted({it.line: it for it in reversed(found)}.values())

    def evidence(self, text: Text) -> Evidence:
        pairs = list(zip(self.outcomes, self.scores, strict=True))
        failing, passing = ([it.lines for it, score in pairs if (score == 1) == passes] for passes in (False, True))
        if not self.failures:
            return Evidence(2, -1, failing, passing)
        place = next((at for at, it in enumerate(text.tokens) if it.line >= self.failures[0].line), 0)
        return Evidence(1, place, failing, passing)


class Examiner:
    def __init__(self, service: Service, task: Task, path: Path, seconds: float) -> None:
        self._service, self.task, self._path, self._seconds = service, task, path, seconds
        self.start_clock()
        self._cases = [*task.tests, *task.probes]
        self._work = [case.operations for case in self._cases]  # what a right run takes, as far as is known
        self.tried = 0  # candidates

    def start_clock(self) -> None:
        self._end = time.monotonic() + self._seconds

    @property
    def has_time(self) -> bool:
        return time.monotonic() < self._end

    def first_check(self, data: bytes) -> Verdict:
        """On the tests alone, and with all the fuel there is, since a correct program may be a slow one."""
        verdict = self._check(data, [MAX_OPERATIONS] * len(self.task.tests))
        finished = [(it, case) for it, case in zip(verdict.outcomes, self._cases, strict=False) if not it.failure]
        slower = max((it.operations / case.operations for it, case in finished), default=1.0)
        longest = max((it.operations for it, _ in finished), default=0)
        self._work = [max(it, min(int(it * slower), longest)) for it in self._work]
        return verdict

    def check(self, data: bytes) -> Verdict:
        self.tried += 1
        try:
            return self._check(data, self._fuels())
        except InputError as error:  # the edit asks for what cannot run here
            return Verdict([Diagnostic(1, 0, str(error))], [], [], len(self.task.tests))

    def _fuels(self) -> list[int]:
        return [min(20_000 + 8 * work, MAX_OPERATIONS) for work in self._work]

    def _check(self, data: bytes, fuels: list[int]) -> Verdict:
        inputs = [(case.input, fuel) for case, fuel in zip(self._cases, fuels, strict=False)]
        errors, outcomes = self._service.run(Check(self._path, data, inputs))
        scores = [self.task.judge.score(case, it) for case, it in zip(self._cases, outcomes, strict=False)]
        return Verdict(errors, outcomes, scores, len(self.task.tests))

    def compile(self, variants: Variants) -> None:
        """Leaves only the settings that can be screened."""
        with contextlib.suppress(InputError):  # together they may pass a limit that each keeps
            for _ in range(_COMPILES):
                variants.write()
                if not variants.settings or not (errors := self._screen(variants, [], [0.0] * len(self._cases))[0]):
                    return
                if not variants.drop(errors):
                    break
        variants.give_up()

    def screen(self, variants: Variants, settings: list[Setting], to_beat: Sequence[float]) -> list[list[float] | None]:
        """The scores of those settings that do better."""
        self.tried += len(settings)
        return self._screen(variants, settings, to_beat)[1] if settings else []

    def _screen(
        self, variants: Variants, settings: list[Setting], to_beat: Sequence[float]
    ) -> tuple[list[Diagnostic], list[list[float] | None]]:
        cases = [case._replace(operations=fuel) for case, fuel in zip(self._cases, self._fuels(), strict=True)]
        seconds = self._end - time.monotonic()
        return self._service.run(
            Screen(self._path, variants.source, settings, cases, self.task.judge, to_beat, seconds)
        )
