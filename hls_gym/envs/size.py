"""`llvm-size-speed-v0`: smaller and faster code for a processor, as in POSET-RL by Jain et al."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from hls_gym.benchmarks import Benchmark
from hls_gym.benchmarks.options import PathLike
from hls_gym.envs.base import PassEnv
from hls_gym.envs.ir_observations import IR_OBSERVATIONS
from hls_gym.envs.oz_graph import CRITICAL_DEGREE
from hls_gym.envs.size_actions import SPACES, action_space
from hls_gym.envs.spaces import StringSpace
from hls_gym.envs.strategy import Strategy
from hls_gym.envs.views import ACTION_OBSERVATIONS, Observation, Score, count_observation
from hls_gym.files import write_files
from hls_service.cpu.choices import CHOICES, OZ
from hls_service.cpu.program import Program
from hls_service.cpu.targets import HOST, Target, find_target
from hls_service.errors import InputError
from hls_service.hls.source import Source
from hls_service.llvm.passes import as_one_action, single_passes, split_actions
from hls_service.llvm.toolchain import find_toolchain

ENVIRONMENT = "llvm-size-speed-v0"
SIZE_WEIGHT, THROUGHPUT_WEIGHT, CLIP = 10, 5, 0.2


def _after(env: SizeEnv, name: str, actions: tuple[str, ...]) -> Any:
    return env.session.observe_other(env.session.program, actions, name, is_last=False)


def _at_oz(env: SizeEnv, name: str) -> Any:
    return _after(env, name, () if env.start else (OZ,))


def _fall(env: SizeEnv, name: str) -> float:
    """As a share of the figure at the start."""
    first = _after(env, name, ())
    return (first - env.ask(name)) / (first or 1)


def _size_and_throughput(env: SizeEnv) -> float:
    """The paper's, in which each action's two terms are clipped."""
    actions = env.session.actions
    states = [
        (_after(env, "size", actions[:n]), _after(env, "throughput", actions[:n])) for n in range(len(actions) + 1)
    ]
    return sum(
        weight * min(max((before - after) / (first or 1), -CLIP), CLIP)
        for step in pairwise(states)
        for weight, first, before, after in zip((SIZE_WEIGHT, THROUGHPUT_WEIGHT), states[0], *step, strict=True)
    )


def _cycles(compute: Score) -> Observation:
    return Observation(lambda _: spaces.Box(0, 1e30, (), np.float64), compute, np.array)


@lru_cache(1024)
def _latest_program(_source: Source, _target: Target, _flags: tuple[str, ...], _clang: Path) -> list[Program]:
    """A cell that all environments share."""
    return []


class SizeEnv(PassEnv):
    """By default the paper's: 15 walks of the Oz Dependence Graph from the unoptimised program, each with a reward.

    >>> with SizeEnv(benchmark="kernels-v0/crc32", passes="manual") as env:
    ...     _ = env.reset()
    ...     env.step(0)[1] > 0
    True

    docs/size-environment.md lists every setting, observation and reward.
    """

    OBSERVATIONS: ClassVar[dict[str, Observation]] = {
        **ACTION_OBSERVATIONS,
        **IR_OBSERVATIONS,
        "Asm": Observation(lambda _: StringSpace(), lambda env: env.ask("assembly")),
        "Size": count_observation(lambda env: env.ask("size")),
        "SizeOz": count_observation(lambda env: _at_oz(env, "size")),
        "CodeSize": count_observation(lambda env: env.ask("code_size")),
        "Throughput": _cycles(lambda env: env.ask("throughput")),
        "ThroughputOz": _cycles(lambda env: _at_oz(env, "throughput")),
    }
    REWARDS: ClassVar[dict[str, Score]] = {
        "SizeThroughput": _size_and_throughput,
        "Size": lambda env: _fall(env, "size"),
        "Throughput": lambda env: _fall(env, "throughput"),
        "SizeOz": lambda env: max(_at_oz(env, "size"), 1) / max(env.ask("size"), 1),
    }
    DEFAULT_BENCHMARK = "benchmark://kernels-v0/fir"
    BASE_STRATEGY = Strategy(observation_space="Ir2Vec", episode_length=15, reward_every=1)
    BASELINE = OZ
    COST, BASELINE_COST, COST_UNIT, FEATURES = "Size", "SizeOz", "bytes", "Autophase"
    TRAINING_REWARD, RANKING_REWARD = "SizeThroughput", "SizeOz"
    RANKING_MEANING = "The reward is the same."
    FAILURE_SCORE, HAS_MASK = -1.0, True

    def __init__(
        self,
        *,
        passes: str | Sequence[str] = "odg",
        level: str = OZ,
        degree: int = CRITICAL_DEGREE,
        start: str = "",
        target: str = HOST.name,
        flags: str | Sequence[str] = (),
        reward_space: str = "SizeThroughput",
        **settings: Any,
    ) -> None:
        if start not in ("", OZ):
            raise InputError(f"`start` is '{OZ}', or empty for the unoptimised program, not {start!r}.")
        self.target, self.start = find_target(target), start
        self._flags = tuple(shlex.split(flags) if isinstance(flags, str) else flags)
        if isinstance(passes, str):
            names = action_space(passes, level, degree) if passes in SPACES else split_actions(passes)
        elif all(isinstance(name, str) for name in passes):
            names = list(map(as_one_action, passes))
        else:
            raise InputError(f"`passes` must be the names of passes, not {passes!r}.")
        super().__init__(names, reward_space, **settings)

    def _compile(self, benchmark: Benchmark) -> Program:
        self.session.prepare()
        latest = _latest_program(benchmark.source, self.target, self._flags, find_toolchain().clang)
        if not latest or not latest[0].is_current():
            latest[:] = [Program(benchmark.source, self.target, self._flags)]
        program = latest[0].starting_with(self.start)
        self.session.observe_other(program, tuple(self.passes.names), "Parse")  # a wrong name shows now
        return program

    def _valid_passes(self) -> np.ndarray[Any, Any]:
        """Those that have been used least: each once, as in the paper, unless the episode outlasts them."""
        return self.histogram == self.histogram.min()

    @property
    def meaning(self) -> dict[str, Any]:
        return {**super().meaning, "start": self.start}

    def judged_passes(self) -> list[str]:
        return list(dict.fromkeys([OZ, *single_passes(it for name in SPACES for it in action_space(name)), *CHOICES]))

    def spelled_passes(self) -> list[str]:
        return [*self.start.split(), *super().spelled_passes()]

    def passes_to_actions(self, names: Sequence[str]) -> list[int]:
        if self.start and list(names[:1]) != [self.start]:
            raise InputError(f"this environment's passes begin with {self.start}.")
        return super().passes_to_actions(names[bool(self.start) :])

    @property
    def compiler_version(self) -> str:
        return f"LLVM {find_toolchain().version}"

    @property
    def conditions(self) -> dict[str, Any]:
        flags = {"flags": shlex.join(self._flags)} if self._flags else {}
        return {"compiler": self.compiler_version, "target": self.target.name, **flags}

    def commandline(self) -> str:
        flags = [f"--cflags={shlex.join(self._flags)}"] if self._flags else []
        words = [self.benchmark.uri, "--target", self.target.name, *flags, "--passes", " ".join(self.spelled_passes())]
        return shlex.join(["hls-gym", "shrink", *words])

    def split_passes(self, text: str) -> list[str]:
        return split_actions(text)

    def write_object(self, path: PathLike) -> Path:
        write_files({(file := Path(path).expanduser()): self.ask("object")})
        return file
