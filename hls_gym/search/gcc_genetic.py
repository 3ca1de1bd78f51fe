"""The paper's genetic algorithm on `gcc-reorder-v0`: one order for the whole program."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hls_gym.pools import open_pool
from hls_gym.search.evolution import Actions
from hls_gym.search.genetic import evolve

if TYPE_CHECKING:
    from hls_gym.envs.gcc import GccEnv

_LISTS = (("ipa",), ("early", "gimple", "loop"), ("rtl", "late"))


def genetic_order(env: GccEnv, jobs: int | None = None, **settings: Any) -> Actions:
    """For an environment that has just been reset, with no `episode_length`. `settings` are those of `evolve`."""
    lists = [[name for name in env.default_order if name.partition(":")[0] in regions] for regions in _LISTS]

    def fitness(actions: Actions) -> float:
        with env.fork() as trial:
            _, (reward,), _, _, info = trial.multistep(actions, reward_spaces=["Fitness"])
        return -float("inf") if "error_type" in info else reward

    with open_pool(jobs) as pool:

        def judge(generation: Sequence[Actions]) -> list[float]:
            return [future.result() for future in [pool.submit(fitness, actions) for actions in generation]]

        return evolve(lists, judge, env.is_valid, **{"seed": int(env.np_random.integers(1 << 32)), **settings})
