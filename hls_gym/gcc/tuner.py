"""The course of one tuning: the rivals, the two stages of the search, and the confirmation of its result."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from hls_gym.gcc.breeding import Breeder
from hls_gym.gcc.confirmation import Confirmation
from hls_gym.gcc.file_search import FileSearch, Start
from hls_gym.gcc.finalists import Finalist, at_level, profile_guided
from hls_gym.gcc.function_search import FunctionSearch
from hls_gym.gcc.meters import whole_of
from hls_gym.gcc.population import Market
from hls_gym.gcc.project import Project
from hls_gym.gcc.proposer import Proposer
from hls_gym.gcc.rounds import Clock, Rounds
from hls_service.errors import EvaluationError

RIVALS = ("-O2", "-Os", "-Oz")
_MARGIN = 0.9  # of the allowed slowdown, as the parts' work does not add up exactly


@dataclass(frozen=True)
class Tuned:
    baseline: Finalist
    rivals: dict[str, Finalist | None]
    result: Finalist
    evaluations: int
    setbacks: list[str]  # why smaller results were turned down


class Tuner:
    def __init__(
        self, project: Project, proposer: Proposer, show: Callable[[float, str], None], should_stop: Callable[[], bool]
    ) -> None:
        self._project, self._settings, self._show, self._should_stop = project, project.settings, show, should_stop
        self._proposer = proposer
        self._timing_seconds = min(self._settings.seconds / 8, 20)
        self._evaluations = 0

    def prepare(self) -> None:
        project = self._project
        self._baseline = Finalist(project, project.baseline, profile=project.profile).build(count=False)
        self._rivals: dict[str, Finalist | None] = {}
        for name in (*RIVALS, "profile-guided"):
            self._show(0, f"measuring {name}")
            rival = at_level(project, self._baseline, name) if name in RIVALS else profile_guided(project)
            if rival and rival is not self._baseline:
                rival.time(self._baseline, self._timing_seconds / 4)
            self._rivals[name] = rival
        if project.runner:  # by now the time of day has changed, if it prints that
            project.build.install(self._baseline.image)
            project.runner.check_steadiness()

    def tune(self) -> Tuned:
        settings, start = self._settings, self._baseline
        small = self._rivals["-Os"]
        may_replace = not (settings.reorder_only or settings.exclude)
        if all(step.level == "-O0" for step in self._project.build.steps):
            if may_replace and small and small.is_fast_enough:
                start, self._project.level = small, small.flags
            else:
                self._project.warnings.append("the build does not optimise, so it has no passes to reorder. Add -O2.")
        with ThreadPoolExecutor(settings.jobs) as trials:
            functions = self._search(Start(start.listings, start.profile), trials)
        self._show(1, "confirming the result")
        confirmation = Confirmation(self._project, self._baseline, self._timing_seconds)
        result = confirmation.best_of(functions)
        for rival in filter(None, (self._rivals[level] for level in ("-Oz", "-Os") if may_replace)):
            if rival.size < result.size and rival.is_fast_enough:
                with contextlib.suppress(EvaluationError):
                    listings = self._project.compile_all({}, rival.flags, is_final=True)
                    again = Finalist(self._project, listings, rival.flags).build()
                    result = again if confirmation.holds(again) else result
        return Tuned(self._baseline, self._rivals, result, self._evaluations, confirmation.setbacks)

    def _search(self, start: Start, trials: ThreadPoolExecutor) -> FunctionSearch:
        project, settings = self._project, self._settings
        clock, proposer = Clock(settings.seconds, self._should_stop), self._proposer
        allowed = settings.max_slowdown * _MARGIN

        def market(share: float) -> Market:
            spent = whole_of(start.profile).slowdown(project.whole) if project.meter else 0.0
            return Market(project.whole, allowed * share - spent, price=self._baseline.size)

        breeder = Breeder(project.pipeline, "file", settings.reorder_only, {})
        files = FileSearch(project, start, breeder, market(0.4), clock)
        self._run(files, "inlining")
        orders, listings = files.orders(), files.listings({})
        try:
            start = Start(listings, project.meter.measure(listings) if project.meter else {})
        except EvaluationError:
            orders = {}
        breeder = Breeder(project.pipeline, "function", settings.reorder_only, proposer.priors[settings.reorder_only])
        functions = FunctionSearch(project, orders, start, proposer, trials, breeder, market(1), clock)
        self._run(functions, "functions")
        return functions

    def _run(self, search: Rounds[Any], stage: str) -> None:
        while search.clock.left and not search.is_done:
            tried = self._evaluations + search.evaluations
            self._show(search.clock.share_used, f"{stage}: {search.saved:,} bytes saved, {tried:,} tried")
            search.round()
        search.settle()
        self._evaluations += search.evaluations
