"""Finds the passes that give a program the fewest cycles within a bound on its area."""

import contextlib
import math
import os
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hls_gym.benchmarks import BenchmarkLike, find_benchmark
from hls_gym.benchmarks.options import make_options
from hls_gym.circuits import make_design
from hls_gym.pools import open_pool
from hls_gym.search.evolution import MAX_LENGTH, Actions, Evolution
from hls_gym.search.front import Front
from hls_gym.search.hardware import HardwareEvolution, recipes
from hls_gym.search.phrases import PHRASES, STARTS
from hls_gym.search.tuning import MAX_IN_FLIGHT, O3, Gain, Progress, Tuning
from hls_service.backends import DEFAULT_BACKEND, find_backend
from hls_service.errors import EvaluationError, InputError
from hls_service.hls.hardware_actions import ACTION_SPACES, AUTOPHASE, DEFAULT_MAX_AREA, HARDWARE
from hls_service.hls.profile_results import Profile
from hls_service.hls.program import CompiledSource
from hls_service.hls.results import Cost
from hls_service.hls.source import Source
from hls_service.hls.verilog.results import Design as VerilogDesign
from hls_service.service import Service
from hls_service.worker import Program

DEFAULT_SECONDS = 20.0
FAST_EVALUATIONS = 18  # and with -O3 and the profile, 20

_GRACE_SECONDS = 3.0  # for shortening, once the time is up or after Ctrl-C
_FOLDED_SHARE = 0.25  # of -O3's logic
_FOLDED = (
    "most of the circuit is gone, because its results follow from the data in the program. "
    "For a circuit that takes any input, name the kernel with --top."
)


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
    fast: bool = False,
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
    are pass lists, such as a policy's, to try before any other. `fast` tries only those and what was learnt offline.
    With `profile`, the result also says where the
    cycles go, for a report. With `verilog`, it has the circuit's files.

    >>> result = tune("kernels-v0/fir", evaluations=20)
    >>> result.tuned.cycles <= result.o3.cycles
    True
    """
    _check_settings(seconds, evaluations, max_area, jobs)
    actions = _action_space(actions, backend)
    if fast:
        if seconds or evaluations or actions != HARDWARE:
            raise InputError(
                "--fast tries a few learnt lists of hardware actions. It takes no budget and no other actions."
            )
        evaluations = FAST_EVALUATIONS
    if profile:
        check_can_profile(backend)
    jobs = min(jobs or len(os.sched_getaffinity(0)), evaluations or MAX_IN_FLIGHT, MAX_IN_FLIGHT)
    options = make_options(top=top, tb_args=tb_args)
    source = options.over(benchmark) if isinstance(benchmark, Source) else find_benchmark(benchmark, options).source
    # The service closes first, which ends any evaluation that the threads would wait for.
    with open_pool(jobs, ray_address) as pool, Service() as service:
        service.start(1 if ray_address else jobs)
        program = getattr(benchmark, "compiled", None) or find_backend(backend)(source, clock_ns, service)
        tuner = Tuning(service, pool, program, max_area, actions == HARDWARE, should_stop)
        deadline = math.inf if evaluations else time.monotonic() + (seconds or DEFAULT_SECONDS)
        starts = list(map(tuple, suggestions))
        try:
            if actions == HARDWARE:
                from hls_gym.search.starts import learnt_starts  # which imports NumPy

                starts += learnt_starts(service, source, program, seed)
            evaluations = min(len(set(starts)), FAST_EVALUATIONS) if fast else evaluations
            tuner.search(_evolution(actions, tuner, starts, seed), evaluations or math.inf, deadline, on_progress)
            if not fast:
                tuner.shorten(deadline + _GRACE_SECONDS)
            interrupted = False
        except KeyboardInterrupt:
            interrupted, tuner.should_stop = True, lambda: False
            with contextlib.suppress(KeyboardInterrupt):
                tuner.shorten(time.monotonic() + _GRACE_SECONDS)
        return _result(service, program, tuner, interrupted, profile, verilog and backend == DEFAULT_BACKEND)


def _evolution(actions: str, tuner: Tuning, starts: list[Actions], seed: int) -> Evolution:
    if actions == HARDWARE:
        return HardwareEvolution(tuner.spots, [*starts, *recipes(), *STARTS], seed)
    return Evolution(PHRASES, [*starts, *STARTS], seed, max(MAX_LENGTH, *map(len, starts + STARTS)))


def _result(
    service: Service, program: CompiledSource, tuner: Tuning, interrupted: bool, profile: bool, verilog: bool
) -> TuneResult:
    cost, passes = tuner.best
    warnings = [*program.warnings, *tuner.warnings]
    if not program.kernel and cost.area.logic < _FOLDED_SHARE * tuner.o3.area.logic:
        warnings.append(_FOLDED)
    profiles = _profiles(service, program, passes, warnings) if profile else None
    circuit = _verilog(service, program, passes, warnings) if verilog else None
    calls = (circuit or service.observe(program, passes, "Report", is_last=True)).call_cycles if program.kernel else ()
    return TuneResult(
        unoptimised=tuner.unoptimised,
        o3=tuner.o3,
        tuned=cost,
        passes=passes,
        ir=service.observe(program, passes, "Ir", is_last=True),
        evaluations=tuner.evaluations,
        interrupted=interrupted,
        warnings=warnings,
        program=program,
        call_cycles=calls,
        max_area=tuner.max_area,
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
        return Profiles(*(service.observe(program, actions, "Profile", is_last=True) for actions in ((), O3, passes)))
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
