"""One search of one program: it evaluates what an evolution proposes, and keeps the best and the front."""

import contextlib
import math
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from concurrent.futures import TimeoutError as OutOfTime
from typing import NamedTuple

from hls_gym.impact import penalised_cycles
from hls_gym.pools import Pool
from hls_gym.search.evolution import Actions, Candidate, Evolution, Fitness
from hls_gym.search.front import Design, Front, with_design
from hls_gym.search.shorten import shorten
from hls_service.errors import EvaluationError, InputError
from hls_service.hls.hot_spots import HotSpots, resolve
from hls_service.hls.results import Cost, Report
from hls_service.service import Service
from hls_service.worker import Program

O3: Actions = ("O3",)
MAX_IN_FLIGHT = 128
_MAX_RESERVE = 0.15  # of the time


class Progress(NamedTuple):
    done: float  # from 0 to 1
    evaluations: int
    cycles_o3: int
    cycles: int


class Gain(NamedTuple):
    evaluations: int
    cycles: int  # the fewest within the bound, from then on


class Tuning:
    def __init__(
        self,
        service: Service,
        pool: Pool,
        program: Program,
        max_area: float,
        is_for_hardware: bool,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        self.pool, self.program = pool, program
        self._shared = pool.share(service), pool.share(program)
        report: Report = service.observe(program, (), "Report")
        self.unoptimised, self.warnings = report.cost, report.warnings
        start = time.monotonic()
        try:
            self.o3: Cost = service.observe(program, O3, "Cost", checkpoint=1, is_last=True)
        except EvaluationError as error:
            raise InputError(f"cannot tune a program that -O3 breaks: {error}") from None
        self.o3_seconds = time.monotonic() - start
        self.max_area = max_area
        self.best = Design(self.o3, O3)
        self.front: Front = (self.best,)
        self.gains = [Gain(0, self.o3.cycles)]
        self.evaluations = 0
        self.should_stop = should_stop
        self.timeout: float | None = None
        self.spots: HotSpots = service.observe(program, (), "HotSpots") if is_for_hardware else HotSpots([], [])
        self.recipe = O3  # the best list as it was proposed, which may name loops by their rank

    def search(
        self,
        evolution: Evolution,
        limit: float,
        deadline: float = math.inf,
        on_progress: Callable[[Progress], None] = lambda _: None,
    ) -> None:
        """Results are taken in the order of proposal, at a fixed lag, so timing has no say in the outcome."""
        if deadline < math.inf:  # a timed search need not be repeatable, and cannot afford to wait out a hang
            self.timeout = 1 + 50 * self.o3_seconds
        for cost, actions in ((self.unoptimised, ()), (self.o3, O3)):
            self._learn(evolution, actions, cost)
        start = time.monotonic()
        running: deque[tuple[Actions, Future[Cost | None]]] = deque()
        try:
            while self.evaluations < limit:
                self._check_for_stop()
                lag = min(4 + self.evaluations // 16, MAX_IN_FLIGHT)
                while len(running) < min(lag, limit - self.evaluations):
                    candidate = evolution.propose()
                    running.append((candidate.actions, self._submit(candidate)))
                now = time.monotonic()
                # Leave time for shortening: about two evaluations for each pass of the best list.
                reserve = 2 * len(self.best.passes) * (now - start) / max(self.evaluations, 20)
                if now + min(reserve, _MAX_RESERVE * (deadline - start)) >= deadline:
                    return
                if wait([running[0][1]], timeout=0.1).done:
                    actions, future = running.popleft()
                    self.evaluations += 1
                    if cost_found := future.result():
                        self._learn(evolution, actions, cost_found)
                done = max(self.evaluations / limit, (now - start) / (deadline - start))
                on_progress(Progress(done, self.evaluations, self.o3.cycles, self.best.cost.cycles))
        finally:
            for _, future in running:
                future.cancel()

    def shorten(self, deadline: float) -> None:
        costs: dict[Actions, Cost] = {}

        def no_worse(candidates: list[Candidate]) -> list[bool]:
            self._check_for_stop()
            futures = list(map(self._submit, candidates))
            if unfinished := wait(futures, None if deadline == math.inf else deadline - time.monotonic()).not_done:
                for future in unfinished:
                    future.cancel()
                raise OutOfTime
            found = [future.result() for future in futures]
            costs.update({candidate.actions: cost for candidate, cost in zip(candidates, found, strict=True) if cost})
            best = self._fitness(self.best.cost)
            return [cost is not None and self.fits(cost) and self._fitness(cost) <= best for cost in found]

        with contextlib.suppress(OutOfTime):
            for actions in shorten(self.best.passes, no_worse):
                self._choose(Design(costs[actions], actions))

    def _check_for_stop(self) -> None:
        if self.should_stop():
            raise KeyboardInterrupt

    def _submit(self, candidate: Candidate) -> Future[Cost | None]:
        return self.pool.submit(evaluate, *self._shared, candidate, self.timeout)

    def _learn(self, evolution: Evolution, actions: Actions, cost: Cost) -> None:
        evolution.tell(actions, self._fitness(cost))
        recipe, actions, (best_cost, best_actions) = actions, resolve(actions, self.spots), self.best
        if self.fits(cost) and (self._fitness(cost), len(actions)) < (self._fitness(best_cost), len(best_actions)):
            self._choose(Design(cost, actions))
            self.recipe = recipe
        elif self._clock_penalty(cost) == 1:
            self.front = with_design(self.front, Design(cost, actions))

    def _choose(self, design: Design) -> None:
        self.best, self.front = design, with_design(self.front, design)
        if design.cost.cycles < self.gains[-1].cycles:
            self.gains.append(Gain(self.evaluations, design.cost.cycles))

    def fits(self, cost: Cost, max_area: float | None = None) -> bool:
        return cost.area.logic <= (max_area or self.max_area) * self.o3.area.logic and self._clock_penalty(cost) == 1

    def _clock_penalty(self, cost: Cost) -> float:
        """Above 1 if a slower clock than -O3's would take back more than half of the gain in cycles."""
        penalty = (cost.period_ns / self.o3.period_ns) ** 2 if self.o3.period_ns else 1
        return penalty if penalty > max(1, self.o3.cycles / cost.cycles) else 1

    def _fitness(self, cost: Cost) -> Fitness:
        max_logic = self.max_area * self.o3.area.logic
        return penalised_cycles(cost, max_logic) * self._clock_penalty(cost), cost.area.logic


def evaluate(service: Service, program: Program, candidate: Candidate, timeout: float | None) -> Cost | None:
    try:
        cost: Cost = service.observe(program, candidate.actions, "Cost", candidate.inherited, True, timeout)
    except EvaluationError:
        return None
    return cost if cost.estimate else None
