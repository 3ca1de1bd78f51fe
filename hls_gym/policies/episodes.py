"""Plays one episode. It depends on its arguments alone, so it can run on any thread or machine."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from hls_gym.benchmarks import Benchmark
from hls_gym.envs.base import PassEnv
from hls_gym.policies.inputs import Array


class Steps(NamedTuple):
    """What an agent learns from, with a row for each step."""

    inputs: Array
    actions: Array
    rewards: Array
    masks: Array  # what was added to the scores; no columns if every action is always valid


class Episode(NamedTuple):
    passes: list[str]
    cost: int | None  # None if the passes ruined the program
    evaluations: int
    steps: Steps | None


class Player(Protocol):
    def act(self, env: PassEnv, observation: object, rng: np.random.Generator) -> tuple[bool, Steps | None]:
        """Plays a whole episode from its first observation. Returns whether it went well, and the steps."""


@dataclass(frozen=True)
class FixedOrder:
    """Plays what a search proposes, in an environment with a stop action."""

    actions: Sequence[str]

    def act(self, env: PassEnv, observation: object, rng: np.random.Generator) -> tuple[bool, None]:
        return "error_type" not in env.multistep([*self.actions, env.stop])[-1], None


def play(env: PassEnv, benchmark: Benchmark, player: Player, seed: Sequence[int]) -> Episode:
    """In a fork, which leaves `env` as it is."""
    with env.fork() as own:
        went_well, steps = player.act(own, own.reset(benchmark)[0], np.random.default_rng(seed))
        return Episode(own.spelled_passes(), own.observation[own.COST] if went_well else None, own.evaluations, steps)
