"""`gcc-reorder-v0`: a smaller binary that runs no slower, by the order of GCC's passes."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from hls_gym.benchmarks import Benchmark
from hls_gym.benchmarks.options import PathLike
from hls_gym.envs.base import PassEnv
from hls_gym.envs.spaces import StringSpace
from hls_gym.envs.strategy import Strategy
from hls_gym.envs.views import ACTION_OBSERVATIONS, Observation, Score, count_observation
from hls_service.errors import InputError
from hls_service.gcc import embedding
from hls_service.gcc.features import COUNT_NAMES, Array
from hls_service.gcc.orders import order_file
from hls_service.gcc.program import BASELINE, Measurement, Program, action_names, order_after, pipeline_of
from hls_service.gcc.toolchain import DEFAULT_COMPILER, Gcc, find_gcc
from hls_service.gcc.work import WORK_MODEL_VERSION
from hls_service.hls.source import Source


def _now(env: GccEnv) -> Measurement:
    return env.ask("measurement")


def _at_o2(env: GccEnv) -> Measurement:
    return env.session.observe_other(env.session.program, (), "measurement")


def _size_gained(env: GccEnv) -> float:
    return 1 - _now(env).size / _at_o2(env).size


def _speed_lost(env: GccEnv) -> float:
    return _now(env).runtime / _at_o2(env).runtime - 1


def _size_less_speed(env: GccEnv) -> float:
    return _size_gained(env) - max(_speed_lost(env), 0)


def _size_and_speed(env: GccEnv) -> float:
    """The paper's reward for RL, in which a gain in speed counts half."""
    return _size_less_speed(env) - min(_speed_lost(env), 0) / 2


def _fitness(env: GccEnv) -> float:
    """The paper's for its genetic algorithm, which looks at speed only once the size has fallen."""
    return _size_gained(env) if _size_gained(env) < 0 else _size_less_speed(env)


def _penalised_size(env: GccEnv) -> int:
    return round(_at_o2(env).size * (1 - _size_less_speed(env)))


def _embedding(part: int) -> Observation:
    return Observation(
        lambda _: spaces.Box(-1, 1, (embedding.WIDTH,), np.float32), lambda env: env.ask("features")[part].copy()
    )


def _joined_space(_env: GccEnv) -> spaces.Box:
    counts, graphs = np.ones(len(COUNT_NAMES), np.float32), np.ones(2 * embedding.WIDTH, np.float32)
    return spaces.Box(np.append(0 * counts, -graphs), np.append(2.0**62 * counts, graphs))


@lru_cache(1024)
def _latest_program(_source: Source, _gcc: Gcc) -> list[Program]:
    """A cell that all environments share."""
    return []


class GccEnv(PassEnv):
    """An episode starts at -O2. An action appends a pass to its region, whose first action replaces GCC's own order.

    >>> with GccEnv(benchmark="kernels-v0/crc32") as env:
    ...     _ = env.reset()
    ...     _ = env.step(env.action_space["ipa:icf"])
    ...     bool(env.action_masks()[env.action_space["ipa:icf"]])
    False

    docs/gcc-environment.md lists every setting, observation and reward.
    """

    OBSERVATIONS: ClassVar[dict[str, Observation]] = {
        **ACTION_OBSERVATIONS,
        "Autophase": Observation(
            lambda _: spaces.Box(0, 1 << 62, (len(COUNT_NAMES),), np.int64), lambda env: env.ask("features")[0].copy()
        ),
        "ControlFlowEmbedding": _embedding(1),
        "ValueFlowEmbedding": _embedding(2),
        "Embedding": Observation(_joined_space, lambda env: np.concatenate(env.ask("features"), dtype=np.float32)),
        "Ir": Observation(lambda _: StringSpace(), lambda env: env.ask("gimple")),
        "Asm": Observation(lambda _: StringSpace(), lambda env: env.ask("assembly")),
        "Size": count_observation(lambda env: _now(env).size),
        "SizeO2": count_observation(lambda env: _at_o2(env).size),
        "Runtime": count_observation(lambda env: _now(env).runtime),
        "RuntimeO2": count_observation(lambda env: _at_o2(env).runtime),
        "PenalisedSize": count_observation(_penalised_size),
    }
    REWARDS: ClassVar[dict[str, Score]] = {
        "SizeSpeed": _size_less_speed,
        "SizeAndSpeed": _size_and_speed,
        "Fitness": _fitness,
        "Size": _size_gained,
        "SizeSpeedO2": lambda env: 1 / (1 - _size_less_speed(env)),
    }
    DEFAULT_BENCHMARK = "benchmark://kernels-v0/fir"
    BASE_STRATEGY = Strategy(observation_space="ActionHistogram", episode_length=100)
    BASELINE = BASELINE
    COST, BASELINE_COST, COST_UNIT, FEATURES = "PenalisedSize", "SizeO2", "penalised bytes", "Autophase"
    TRAINING_REWARD, RANKING_REWARD = "SizeSpeed", "SizeSpeedO2"
    RANKING_MEANING = "The reward is the same, before rounding to whole bytes."
    FAILURE_SCORE, HAS_MASK = -1.0, True

    def __init__(
        self,
        *,
        passes: str | Sequence[str] | None = None,
        reward_space: str = "SizeSpeed",
        compiler: PathLike = DEFAULT_COMPILER,
        **settings: Any,
    ) -> None:
        self.gcc = find_gcc(compiler)
        self._compiler, self._pipeline = str(compiler), pipeline_of(self.gcc)
        self.default_order = action_names(self._pipeline)
        names = self.default_order if passes is None else _split(passes) if isinstance(passes, str) else list(passes)
        for name in names:
            if name != BASELINE and name not in self.default_order:
                raise InputError(f"{self.gcc} has no pass {name!r} that can be moved. A name is like 'gimple:fre#2'.")
        super().__init__(list(dict.fromkeys(names)), reward_space, **settings)

    def _compile(self, benchmark: Benchmark) -> Program:
        latest = _latest_program(benchmark.source, self.gcc)
        if not latest or not latest[0].is_current():
            latest[:] = [Program(benchmark.source, self.gcc)]
        self.session.observe_other(latest[0], (), "measurement")  # whatever is wrong with it shows now
        return latest[0]

    def _valid_passes(self) -> Array:
        order = order_after(self._pipeline, self.session.actions)
        parts = (name.partition(":") for name in self.passes.names)
        return np.array(
            [not n or self._pipeline.allows(region, getattr(order, region) or (), n) for region, _, n in parts]
        )

    def is_valid(self, passes: Sequence[str]) -> bool:
        """Whether each of these passes may follow those before it."""
        return sum(len(names or ()) for names in order_after(self._pipeline, passes)) == len(passes)

    @property
    def compiler_version(self) -> str:
        return str(self.gcc)

    @property
    def conditions(self) -> dict[str, Any]:
        return {"compiler": self.compiler_version, "work_model": WORK_MODEL_VERSION}

    def commandline(self) -> str:
        compiler = [] if self._compiler == DEFAULT_COMPILER else ["--cc", self._compiler]
        passes = " ".join(self.spelled_passes())
        return shlex.join(["hls-gym", "gcc", "measure", self.benchmark.uri, *compiler, "--passes", passes])

    def split_passes(self, text: str) -> list[str]:
        return _split(text)

    def order_file(self) -> bytes:
        """The current order, for the plug-in at `env.gcc.plugin`."""
        return order_file(order_after(self._pipeline, self.session.actions).lines(self._pipeline))


def _split(text: str) -> list[str]:
    return [word.lstrip("-") for word in text.replace(",", " ").split()]
