"""The agents by name, with their default settings. The searches stand among them, so that all get the same budget."""

from __future__ import annotations

import math
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from hls_gym.envs.strategy import Strategy
from hls_gym.extras import require
from hls_gym.policies.episodes import Episode, FixedOrder, Player
from hls_gym.search.baselines import SEARCHES, Search
from hls_service.errors import InputError

if TYPE_CHECKING:
    from hls_gym.envs.base import PassEnv
    from hls_gym.policies.archive import Arrays
    from hls_gym.policies.policy import Network

_ON_POLICY = {"hidden": 64, "gamma": 1.0, "lambda_": 1.0, "entropy_coeff": 0.0, "vf_loss_coeff": 1.0}
# Chosen on the bundled kernels. RLlib's own are meant for batches and runs a hundred times as large.
DEFAULTS: dict[str, dict[str, float]] = {
    "ppo": {**_ON_POLICY, "lr": 0.005, "num_epochs": 4, "clip_param": 0.2},
    "dqn": {
        **{"hidden": 64, "gamma": 1.0, "lr": 0.001, "n_step": 45, "target_network_update_freq": 8},
        **{"updates": 8, "batch": 256, "memory": 5000, "final_epsilon": 0.2, "exploration": 30},
    },
    "pg": {**_ON_POLICY, "lr": 0.01},
    **{name: {} for name in SEARCHES},
}
_RANGES = {
    **dict.fromkeys(("gamma", "lambda_", "final_epsilon", "entropy_coeff"), (0, 1)),
    **dict.fromkeys(("lr", "clip_param"), (1e-9, 1)),
    "vf_loss_coeff": (0, 100),
    "hidden": (1, 2048),
}
_OTHER_RANGE = (1, 1_000_000)


class Agent(Protocol):
    """`programs` has the number of each episode's benchmark."""

    def players(self, iteration: int, programs: Sequence[int]) -> Sequence[Player]: ...

    def learn(self, iteration: int, programs: Sequence[int], episodes: Sequence[Episode]) -> None: ...

    def network(self, iteration: int) -> Network | None: ...

    def state(self) -> Arrays: ...

    def restore(self, state: Arrays) -> None: ...


def agent_settings(agent: str, changes: Mapping[str, Any]) -> dict[str, float]:
    if agent not in DEFAULTS:
        raise InputError(f"there is no agent {agent!r}. Choose from: {', '.join(DEFAULTS)}.")
    settings = dict(DEFAULTS[agent])
    for name, value in changes.items():
        if name not in settings:
            raise InputError(f"{agent} has no setting {name!r}. It has: {', '.join(settings) or 'none'}.")
        kind, (low, high) = type(settings[name]), _RANGES.get(name, _OTHER_RANGE)
        if not isinstance(value, Real) or not low <= float(value) <= high or kind(value) != value:
            whole = "whole " if kind is int else ""
            raise InputError(f"`{name}` must be a {whole}number from {low:,} to {high:,}, not {value!r}.")
        settings[name] = kind(value)
    return settings


def part_that_matters(agent: str, strategy: Strategy) -> Strategy:
    """A run is named by this, so that no name promises a rule that the agent does not follow."""
    if agent in SEARCHES:
        return Strategy(episode_length=strategy.episode_length, append_baseline=strategy.append_baseline)
    if agent == "dqn":  # a Q-function has an output for each action, and 45^5 are too many
        return strategy.changed(passes_per_step=None)
    return strategy


def strategy_for(agent: str, strategy: Strategy) -> Strategy:
    """A search hands in whole lists of any length."""
    return strategy | Strategy(reward_every=sys.maxsize, stop_action=True) if agent in SEARCHES else strategy


def make_agent(agent: str, env: PassEnv, seed: int, settings: Mapping[str, Any]) -> Agent:
    if agent in SEARCHES:
        return _Searches(agent, env, seed)
    require("learn", "training an agent", "ray", "torch")
    from hls_gym.learning.learners import PolicyGradient, QLearning

    return QLearning(env, seed, settings) if agent == "dqn" else PolicyGradient(env, seed, settings)


class _Searches:
    """One search for each program. Their state is the costs that they were told, as proposals follow from those."""

    def __init__(self, name: str, env: PassEnv, seed: int) -> None:
        actions, length = list(dict.fromkeys(env.passes.spellings)), env.episode_length or 0
        self._searches: dict[int, Search] = defaultdict(lambda: SEARCHES[name](actions, length, seed))
        self._proposed: list[tuple[str, ...]] = []
        self._told: list[tuple[int, int, float]] = []

    def players(self, iteration: int, programs: Sequence[int]) -> list[Player]:
        self._proposed = [self._searches[program].propose().actions for program in programs]
        return list(map(FixedOrder, self._proposed))

    def learn(self, iteration: int, programs: Sequence[int], episodes: Sequence[Episode]) -> None:
        self._tell(iteration, programs, [math.inf if episode.cost is None else episode.cost for episode in episodes])

    def _tell(self, iteration: int, programs: Sequence[int], costs: Sequence[float]) -> None:
        for program, actions, cost in zip(programs, self._proposed, costs, strict=True):
            self._searches[program].tell(actions, (cost,))
            self._told.append((iteration, program, cost))

    def network(self, iteration: int) -> None:
        return None

    def state(self) -> Arrays:
        return {"told": np.array(self._told, float).reshape(-1, 3)}

    def restore(self, state: Arrays) -> None:
        told = state["told"]
        for rows in np.split(told, np.flatnonzero(np.diff(told[:, 0])) + 1) if len(told) else ():
            iteration, programs = int(rows[0, 0]), rows[:, 1].astype(int).tolist()
            self.players(iteration, programs)
            self._tell(iteration, programs, rows[:, 2].tolist())
