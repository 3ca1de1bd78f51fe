"""Turns a list of passes into a row. Recording and validating both go through here, so no submission scores itself."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from hls_gym.benchmarks import BenchmarkLike
from hls_gym.envs import make_env
from hls_gym.envs.state import EnvState
from hls_service.errors import InputError
from hls_service.llvm.passes import single_passes

MAX_PASSES = 10_000


class Judged(NamedTuple):
    row: EnvState
    ratio: float  # the baseline's cost over the row's


class Judge:
    """It allows the environment's own passes and its baseline, in any number. Threads may share it."""

    def __init__(self, environment: str, **settings: Any) -> None:
        with make_env(environment, **settings) as plain:
            passes = plain.judged_passes()
        self.env = make_env(environment, passes=passes, episode_length=MAX_PASSES, reward_every=None, **settings)

    def passes_of(self, commandline: str) -> list[str]:
        return [self.env.passes.spellings[action] for action in self.env.commandline_to_actions(commandline)]

    def judge(self, benchmark: BenchmarkLike, passes: Sequence[str], walltime: float) -> Judged:
        """Raises an `EvaluationError` if the passes ruin the program."""
        if len(passes) > MAX_PASSES:
            raise InputError(f"the limit is {MAX_PASSES:,} passes a row.")
        with self.env.fork() as env:
            env.reset(benchmark)
            env.multistep(single_passes(passes))
            row = EnvState(env.benchmark.uri, env.commandline(), env.reward[env.RANKING_REWARD], round(walltime, 3))
            return Judged(row, env.observation[env.BASELINE_COST] / env.observation[env.COST])

    def close(self) -> None:
        self.env.close()
