"""Finds the passes that give a program the fewest cycles within a bound on its area."""

import contextlib
import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, wait
from concurrent.futures import TimeoutError as OutOfTime
from dataclasses import dataclass, field
from typing import NamedTuple

from hls_gym.benchmarks import BenchmarkLike, find_benchmark
from hls_gym.benchmarks.options import make_options
from hls_gym.circuits import make_design
from hls_gym.pools import Pool, open_pool
from hls_gym.search.evolution import MAX_LENGTH, Actions, Candidate, Evolution, Fitness
from hls_gym.search.front import Design, Front, with_design
from hls_gym.search.hardware import HardwareEvolution, recipes
from hls_gym.search.phrases import PHRASES, STARTS
from hls_gym.search.shorten import shorten
from hls_service.backends import DEFAULT_BACKEND, find_backend
from hls_service.errors import EvaluationError, InputError
from hls_service.hls.hardware_actions import ACTION_SPACES, AUTOPHASE, HARDWARE
from hls_service.hls.hot_spots import HotSpots, resolve
from hls_service.hls.profile_results import Profile
from hls_service.hls.program import CompiledSource
from hls_service.hls.results import Cost, Report
from hls_service.hls.source import Source
from hls_service.hls.verilog.results import Design as VerilogDesign
from hls_service.service import Service
from hls_service.worker import Program

DEFAULT_SECONDS = 20.0
DEFAULT_MAX_AREA = 1.5

_O3: Actions = ("O3",)
_MAX_IN_FLIGHT = 128
_GRACE_SECONDS = 3.0  # for shortening, once the time is up or after Ctrl-C


class Progress(NamedTuple):
    done: float  # from 0 to 1
    evaluations: int
    cycles_o3: int
    cycles: int


class Gain(NamedTuple):
    evaluations: int
    cycles: int  # the fewest within the bound, from then on


class Profiles(NamedTuple):
    unoptimised: Profile
    o3: Profile
    tuned: Profile


@dataclass(frozen=True)
class TuneResult:
    unoptimised: Cost
    o3: Cost
    tuned: Cost
    passes: Actions
    ir: str
    evaluations: int
    interrupted: bool
    warnings: list[str]
    program: CompiledSource = field(compare=False, repr=False)
    call_cycles: Sequence[int]  # of each call that a testbench made, once tuned
    max_area: float
    front: Front = field(repr=False)  # of all that was tried, within the bound or not
    gains: Sequence[Gain] = field(repr=False)  # the search's progress, from -O3 on
    profiles: Profiles | None = field(repr=False)  # if they were asked for
    verilog: VerilogDesign | None = field(repr=False)  # likewise

    @property
    def area_ratio(self) -> float:
        return self.tuned.area.logic / self.o3.area.logic


def tune(
    benchmark: BenchmarkLike | Source,
    *,
    seconds: float | None = None,
    evaluations: int | None = None,
    seed: int = 0,
    max_area: float = DEFAULT_MAX_AREA,
    actions: str | None = None,
    top: str | None = None,
    tb_args: str | Iterable[str] | None = None,
    clock_ns: float | None = None,
    backend: str = DEFAULT_BACKEND,
    jobs: int | None = None,
    ray_address: str | None = None,
    suggestions: Sequence[Sequence[str]] = (),
    profile: bool = False,
    verilog: bool = False,
    on_progress: Callable[[Progress], None] = lambda _: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> TuneResult:
    """Search on all cores, for some seconds or for a number of evaluations. Ctrl-C or `should_stop` ends it early.

    The same seed and number of evaluations give the same result, on any number of cores or nodes. `suggestions`
    are pass lists, such as a policy's, to try before any other. With `profile`, the result also says where the
    cycles go, for a report. With `verilog`, it has the circuit's files.

    >>> result = tune("kernels-v0/fir", evaluations=20)
    >>> result.tuned.cycles <= result.o3.cycles
    True
    """
    _check_settings(seconds, evaluations, max_area, jobs)
    actions = _action_space(actions, backend)
    if profile:
        check_can_profile(backend)
    jobs = min(jobs or len(os.sched_getaffinity(0)), evaluations or _MAX_IN_FLIGHT, _MAX_IN_FLIGHT)
    options = make_options(top=top, tb_args=tb_args)
    source = options.over(benchmark) if isinstance(benchmark, Source) else find_benchmark(benchmark, options).source
    # The service closes first, which ends any evaluation that the threads would wait for.
    with open_pool(jobs, ray_address) as pool, Service() as service:
        service.start(1 if ray_address else jobs)
        program = getattr(benchmark, "compiled", None) or find_backend(backend)(source, clock_ns, service)
        tuner = _Tuner(service, pool, program, max_area, should_stop)
        deadline = math.inf if evaluations else time.monotonic() + (seconds or DEFAULT_SECONDS)
        try:
            if actions == HARDWARE:
                tuner.spots = service.observe(program, (), "HotSpots")
                evolution: Evolution = HardwareEvolution(
                    tuner.spots, [*map(tuple, suggestions), *recipes(), *STARTS], seed
                )
            else:
                starts = [*map(tuple, suggestions), *STARTS]
                evolution = Evolution(PHRASES, starts, seed, max(MAX_LENGTH, *map(len, starts)))
            tuner.search(evolution, evaluations or math.inf, deadline, on_progress)
            tuner.shorten(deadline + _GRACE_SECONDS)
            interrupted = False
        except KeyboardInterrupt:
            interrupted, tuner.should_stop = True, lambda: False
            with contextlib.suppress(KeyboardInterrupt):
                tuner.shorten(time.monotonic() + _GRACE_SECONDS)
        cost, passes = tuner.best
        ir = service.observe(tuner.program, passes, "Ir", is_last=True)
        calls = service.observe(program, passes, "Report", is_last=True).call_cycles if program.kernel else ()
        warnings = [*program.warnings, *tuner.warnings]
        profiles = _profiles(service, program, passes, warnings) if profile else None
        circuit = _verilog(service, program, passes, warnings) if verilog and backend == DEFAULT_BACKEND else None
    return TuneResult(
        unoptimised=tuner.unoptimised,
        o3=tuner.o3,
        tuned=cost,
        passes=passes,
        ir=ir,
        evaluations=tuner.evaluations,
        interrupted=interrupted,
        warnings=warnings,
        program=program,
        call_cycles=calls,
        max_area=max_area,
        front=tuner.front,
        gains=tuner.gains,
        profiles=profiles,
        verilog=circuit,
    )


def _action_space(name: str | None, backend: str) -> str:
    if name not in (None, *ACTION_SPACES):
        raise InputError(f"there is no action space {name!r}. Choose from: {', '.join(ACTION_SPACES)}.")
    if name == HARDWARE and backend != DEFAULT_BACKEND:
        raise InputError("LegUp has only the paper's passes. Leave out --actions or --backend.")
    return name or (HARDWARE if backend == DEFAULT_BACKEND else AUTOPHASE)


def check_can_profile(backend: str) -> None:
    if backend != DEFAULT_BACKEND:
        raise InputError("a report needs the built-in back end's schedules. Leave out --report or --backend.")


def _profiles(service: Service, program: Program, passes: Actions, warnings: list[str]) -> Profiles | None:
    """A failure here must not cost the search's result."""
    try:
        return Profiles(*(service.observe(program, actions, "Profile", is_last=True) for actions in ((), _O3, passes)))
    except EvaluationError as error:
        warnings.append(f"the report has no lines and no schedules: {error}")
        return None


def _verilog(service: Service, program: CompiledSource, passes: Actions, warnings: list[str]) -> VerilogDesign | None:
    try:
        return make_design(service, program, passes)
    except EvaluationError as error:
        warnings.append(f"there is no Verilog: {error}")
        return None


def _check_settings(seconds: float | None, evaluations: int | None, max_area: float, jobs: int | None) -> None:
    if seconds is not None and evaluations is not None:
        raise InputError("give a number of seconds or of evaluations, not both.")
    for name, number in (("seconds", seconds), ("evaluations", evaluations), ("jobs", jobs)):
        if number is not None and not 0 < number < math.inf:
            raise InputError(f"the number of {name} must be positive, not {number}.")
    if not max_area >= 1:
        raise InputError(f"the area bound must be at least 1, which is -O3's own area, not {max_area}.")


class _Tuner:
    def __init__(
        self,
        service: Service,
        pool: Pool,
        program: Program,
        max_area: float,
        should_stop: Callable[[], bool],
    ) -> None:
        self.pool, self.program = pool, program
        self._shared = pool.share(service), pool.share(program)
        report: Report = service.observe(program, (), "Report")
        self.unoptimised, self.warnings = report.cost, report.warnings
        start = time.monotonic()
        try:
            self.o3: Cost = service.observe(program, _O3, "Cost", checkpoint=1, is_last=True)
        except EvaluationError as error:
            raise InputError(f"cannot tune a program that -O3 breaks: {error}") from None
        self.o3_seconds = time.monotonic() - start
        self.max_logic = max_area * self.o3.area.logic
        self.best = Design(self.o3, _O3)
        self.front: Front = (self.best,)
        self.gains = [Gain(0, self.o3.cycles)]
        self.evaluations = 0
        self.should_stop = should_stop
        self.timeout: float | None = None
        self.spots = HotSpots([], [])

    def search(
        self, evolution: Evolution, limit: float, deadline: float, on_progress: Callable[[Progress], None]
    ) -> None:
        """Results are taken in the order of proposal, at a fixed lag, so timing has no say in the outcome."""
        if deadline < math.inf:  # a timed search need not be repeatable, and cannot afford to wait out a hang
            self.timeout = 1 + 50 * self.o3_seconds
        for cost, actions in ((self.unoptimised, ()), (self.o3, _O3)):
            self._learn(evolution, actions, cost)
        start = time.monotonic()
        running: deque[tuple[Actions, Future[Cost | None]]] = deque()
        try:
            while self.evaluations < limit:
                self._check_for_stop()
                lag = min(4 + self.evaluations // 16, _MAX_IN_FLIGHT)
                while len(running) < min(lag, limit - self.evaluations):
                    candidate = evolution.propose()
                    running.append((candidate.actions, self._submit(candidate)))
                now = time.monotonic()
                # Leave time for shortening: about two evaluations for each pass of the best list.
                reserve = 2 * len(self.best.passes) * (now - start) / max(self.evaluations, 20)
                if now + reserve >= deadline:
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
            return [cost is not None and self._fits(cost) and self._fitness(cost) <= best for cost in found]

        with contextlib.suppress(OutOfTime):
            for actions in shorten(self.best.passes, no_worse):
                self._choose(Design(costs[actions], actions))

    def _check_for_stop(self) -> None:
        if self.should_stop():
            raise KeyboardInterrupt

    def _submit(self, candidate: Candidate) -> Future[Cost | None]:
        return self.pool.submit(_evaluate, *self._shared, candidate, self.timeout)

    def _learn(self, evolution: Evolution, actions: Actions, cost: Cost) -> None:
        evolution.tell(actions, self._fitness(cost))
        actions, (best_cost, best_actions) = resolve(actions, self.spots), self.best
        if self._fits(cost) and (self._fitness(cost), len(actions)) < (self._fitness(best_cost), len(best_actions)):
            self._choose(Design(cost, actions))
        else:
            self.front = with_design(self.front, Design(cost, actions))

    def _choose(self, design: Design) -> None:
        self.best, self.front = design, with_design(self.front, design)
        if design.cost.cycles < self.gains[-1].cycles:
            self.gains.append(Gain(self.evaluations, design.cost.cycles))

    def _fits(self, cost: Cost) -> bool:
        return cost.area.logic <= self.max_logic

    def _fitness(self, cost: Cost) -> Fitness:
        """A circuit that is too large is no answer, but it may lead to one, so it only pays a penalty."""
        return cost.cycles * max(1.0, cost.area.logic / self.max_logic) ** 3, cost.area.logic


def _evaluate(service: Service, program: Program, candidate: Candidate, timeout: float | None) -> Cost | None:
    try:
        cost: Cost = service.observe(program, candidate.actions, "Cost", candidate.inherited, True, timeout)
    except EvaluationError:
        return None
    return cost if cost.estimate else None
