"""`hls-legup-v0`: fewer cycles for C that is turned into a circuit."""

from __future__ import annotations

import math
import shlex
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from hls_gym.benchmarks import Benchmark
from hls_gym.benchmarks.options import PathLike, make_options
from hls_gym.envs.base import PassEnv
from hls_gym.envs.ir_observations import IR_OBSERVATIONS
from hls_gym.envs.spaces import MappingSpace, count_space
from hls_gym.envs.strategy import Strategy
from hls_gym.envs.views import ACTION_OBSERVATIONS, Observation, Score, count_observation
from hls_gym.impact import DEFAULT_ALPHA, check_alpha, impact, penalised_cycles, share_saved
from hls_gym.progress import say
from hls_service.backends import DEFAULT_BACKEND, find_backend
from hls_service.errors import InputError
from hls_service.hls.hardware_actions import ACTION_SPACES, DEFAULT_MAX_AREA
from hls_service.hls.hot_spots import is_relative, names_something
from hls_service.hls.program import CompiledSource, check_clock, clock_for
from hls_service.hls.results import AREA_MODEL_VERSION, TIMING_MODEL_VERSION, Area, Cost
from hls_service.hls.source import Source
from hls_service.hls.verilog.simulation import simulate
from hls_service.llvm.passes import AUTOPHASE_PASSES, KNOWN_ACTIONS, as_one_action, split_actions
from hls_service.llvm.toolchain import find_toolchain

_AREA_KEYS = tuple(Area(0, 0, 0, 0).as_dict())


def _cycles(env: HlsEnv) -> int:
    return env.ask("Cost").cycles


def _cost_after(env: HlsEnv, *actions: str) -> Cost:
    return env.session.observe_other(env.session.program, actions, "Cost")


def _cycles_after(env: HlsEnv, *actions: str) -> int:
    return _cost_after(env, *actions).cycles


def _call_cycles(env: HlsEnv) -> np.ndarray[Any, Any]:
    return np.array(env.ask("Report").call_cycles or [_cycles(env)], np.int64)


def _cycles_saved(env: HlsEnv) -> float:
    return float(_cycles_after(env) - _cycles(env))


def _share_saved(env: HlsEnv) -> float:
    return share_saved(_cycles_after(env), _cycles(env))


def _log_of_speed_up(env: HlsEnv) -> float:
    return math.log(_cycles_after(env) / _cycles(env))


def _log_of_bounded_speed_up(env: HlsEnv) -> float:
    unoptimised, o3 = (env.session.observe_other(env.session.program, it, "Cost") for it in ((), ("O3",)))
    before, now = (penalised_cycles(it, DEFAULT_MAX_AREA * o3.area.logic) for it in (unoptimised, env.ask("Cost")))
    return math.log(before / now)


def _share_of_o3(env: HlsEnv) -> float:
    return score_against_o3(_cycles_after(env), _cycles_after(env, "O3"), _cycles(env))


def _area_saved(env: HlsEnv) -> float:
    return share_saved(_cost_after(env).area.logic, env.ask("Cost").area.logic)


def _area_delay_saved(env: HlsEnv) -> float:
    return share_saved(*(cost.area.logic * cost.cycles for cost in (_cost_after(env), env.ask("Cost"))))


def _impact(env: HlsEnv) -> float:
    return impact(_cost_after(env), env.ask("Cost"), env.alpha)


_AREA_REWARDS: dict[str, Score] = {
    "CyclesLogBounded": _log_of_bounded_speed_up,
    "Area": _area_saved,
    "AreaDelay": _area_delay_saved,
    "Impact": _impact,
}


def score_against_o3(unoptimised: int, o3: int, cycles: int) -> float:
    """Cycles saved, as a share of what -O3 saves.

    If -O3 saves less than a tenth, whatever lies beyond it or below zero is counted in tenths of the
    unoptimised count. So the score cannot explode or change sign.

    >>> score_against_o3(1000, 400, 100), score_against_o3(1000, 999, 899), score_against_o3(1000, 1200, 900)
    (1.5, 2.0, 1.0)
    """
    saved, saved_by_o3 = unoptimised - cycles, max(unoptimised - o3, 0)
    shared = min(max(saved, 0), saved_by_o3)
    return shared / max(saved_by_o3, 1) + (saved - shared) / max(saved_by_o3, unoptimised / 10)


def _schedule_space(_env: HlsEnv) -> MappingSpace:
    block = spaces.Dict(states=spaces.Discrete(1 << 62), count=spaces.Discrete(1 << 62))
    return MappingSpace(MappingSpace(block))


@lru_cache(1024)
def _latest_compile(_source: Source, _clock_ns: float | None, _installation: Path) -> list[CompiledSource]:
    """A cell that all environments share."""
    return []


class HlsEnv(PassEnv):
    """By default the base strategy: AutoPhase's 45 passes, their histogram, 45 steps and one reward.

    >>> with HlsEnv(benchmark="kernels-v0/crc32") as env:
    ...     _ = env.reset()
    ...     _ = env.step(env.action_space["mem2reg"])
    ...     env.observation["Cycles"] < env.observation["CyclesO0"]
    True

    docs/environment.md lists every setting, observation and reward.
    """

    OBSERVATIONS: ClassVar[dict[str, Observation]] = {
        **ACTION_OBSERVATIONS,
        **IR_OBSERVATIONS,
        "Schedule": Observation(_schedule_space, lambda env: env.ask("Report").blocks()),
        "Cycles": count_observation(_cycles),
        "CallCycles": Observation(lambda _: spaces.Sequence(spaces.Discrete(1 << 62), stack=True), _call_cycles),
        "SimulatedCycles": count_observation(lambda env: simulate(env.ask("Verilog")).cycles),
        "CyclesO0": count_observation(_cycles_after),
        "CyclesO3": count_observation(lambda env: _cycles_after(env, "O3")),
        "Area": Observation(
            lambda _: spaces.Dict({key: count_space() for key in _AREA_KEYS}),
            lambda env: env.ask("Cost").area.as_dict(),
            lambda area: {key: np.array(figure) for key, figure in area.items()},
        ),
    }
    REWARDS: ClassVar[dict[str, Score]] = {
        "Cycles": _cycles_saved,
        "CyclesNorm": _share_saved,
        "CyclesLog": _log_of_speed_up,
        "CyclesO3": _share_of_o3,
        **_AREA_REWARDS,
    }
    RUNS_TESTBENCHES = True
    DEFAULT_BENCHMARK = "benchmark://kernels-v0/fir"
    BASE_STRATEGY = Strategy(observation_space="ActionHistogram", episode_length=45)
    BASELINE = "O3"
    COST, BASELINE_COST, COST_UNIT, FEATURES = "Cycles", "CyclesO3", "cycles", "Autophase"
    TRAINING_REWARD, RANKING_REWARD = "CyclesLog", "CyclesO3"
    RANKING_MEANING = "The reward is the cycles saved over those that -O3 saves."

    def __init__(
        self,
        *,
        passes: str | Sequence[str] = AUTOPHASE_PASSES,
        reward_space: str = "CyclesNorm",
        alpha: float = DEFAULT_ALPHA,
        clock_ns: float | None = None,
        top: str | None = None,
        tb_args: str | Iterable[str] | None = None,
        backend: str = DEFAULT_BACKEND,
        **settings: Any,
    ) -> None:
        self._clock_ns, self.backend = None if clock_ns is None else check_clock(clock_ns), backend
        self.alpha = check_alpha(alpha)
        self._options = make_options(top=top, tb_args=tb_args)
        self._installation = find_backend(backend).installation()
        passes = ACTION_SPACES.get(passes, passes) if isinstance(passes, str) else passes
        if not all(isinstance(name, str) for name in passes):
            raise InputError(f"`passes` must be the names of passes, not {passes!r}.")
        names = split_actions(passes) if isinstance(passes, str) else list(map(as_one_action, passes))
        self._unchecked = tuple(name for name in names if name not in KNOWN_ACTIONS)
        super().__init__(names, reward_space, **settings)

    def _compile(self, benchmark: Benchmark) -> CompiledSource:
        self.session.prepare()
        latest = _latest_compile(benchmark.source, self._clock_ns, self._installation)
        if not latest or not latest[0].is_current():
            latest[:] = [find_backend(self.backend)(benchmark.source, self._clock_ns)]
            if latest[0].caveat:
                say(f"warning: {benchmark.source.top or benchmark.source.origin.name}: {latest[0].caveat}")
        # Whatever is wrong with the program or with a pass name shows now, not at the episode's end.
        self.session.observe_other(latest[0], self._unchecked, "Parse")
        return latest[0]

    def _valid_passes(self) -> np.ndarray[Any, Any]:
        """All but those that name a hot loop or function which the program lacks."""
        if not any(map(is_relative, self._unchecked)):
            return super()._valid_passes()
        spots = self.session.observe_other(self.session.program, (), "HotSpots")
        return np.array([names_something(name, spots) for name in self.passes.names])

    @property
    def clock_ns(self) -> float:
        """The one that was given, or else the benchmark's own."""
        return clock_for(self.benchmark.source, self._clock_ns)

    @property
    def compiler_version(self) -> str:
        return f"LLVM {find_toolchain().version}" if self.backend == DEFAULT_BACKEND else "LegUp 4.0"

    @property
    def conditions(self) -> dict[str, Any]:
        """Only what bears on the reward, so that results in cycles stay comparable when the area model changes."""
        timing = {"compiler": self.compiler_version, "clock_ns": self.clock_ns, "timing_model": TIMING_MODEL_VERSION}
        area = {"area_model": AREA_MODEL_VERSION} if self.reward_space in _AREA_REWARDS else {}
        return timing | area | ({"alpha": self.alpha} if self.reward_space == "Impact" else {})

    def patience(self) -> float | None:
        """About a hundred usual episodes. An agent can drift into orders that take longer and gain nothing."""
        if self.backend != DEFAULT_BACKEND:
            return None
        return 2 + self.observation["IrInstructionCount"] / 2000 + self.observation["CyclesO0"] / 5e6

    def commandline(self) -> str:
        clock = [] if self.clock_ns == clock_for(self.benchmark.source, None) else ["--clock-ns", repr(self.clock_ns)]
        backend = [] if self.backend == DEFAULT_BACKEND else ["--backend", self.backend]
        passes = " ".join(self.spelled_passes())
        return shlex.join(["hls-gym", "cycles", self.benchmark.uri, *clock, *backend, "--passes", passes])

    def split_passes(self, text: str) -> list[str]:
        return split_actions(text)

    def write_ir(self, path: PathLike) -> Path:
        """Write the current IR as text."""
        return _write(path, self.ask("Ir").encode())

    def write_bitcode(self, path: PathLike) -> Path:
        return _write(path, self.ask("Bitcode"))


def _write(path: PathLike, contents: bytes) -> Path:
    file = Path(path).expanduser()
    file.write_bytes(contents)
    return file
