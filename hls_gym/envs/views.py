"""Observations and rewards by name: how they are defined, and `env.observation` and `env.reward`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from gymnasium import spaces

from hls_gym.envs.spaces import count_space
from hls_service.errors import InputError

if TYPE_CHECKING:
    from hls_gym.envs.base import PassEnv

Entry = TypeVar("Entry")


@dataclass(frozen=True)
class Observation:
    space: Callable[[Any], spaces.Space[Any]]  # both take the environment
    compute: Callable[[Any], Any]
    to_space: Callable[[Any], Any] | None = None  # if the plain value is not what Gymnasium wants from `step`
    source: str | None = None  # what it asks the back end for, if that comes from the walk of the IR


# The score of the environment's state, 0 at the start. A reward is the rise in score since the last one.
Score = Callable[[Any], float]


def look_up(table: Mapping[str, Entry], name: str, kind: str) -> Entry:
    if not isinstance(name, str) or name not in table:
        raise InputError(f"there is no {kind} {name!r}. Choose from: {', '.join(table)}.")
    return table[name]


def count_observation(compute: Callable[[Any], int]) -> Observation:
    return Observation(lambda _: count_space(), compute, np.array)


def combine(parts: dict[str, Observation]) -> Observation:
    """Several observations as one dictionary."""

    sources = tuple(dict.fromkeys(part.source for part in parts.values() if part.source))

    def compute(env: PassEnv) -> dict[str, Any]:
        env.ask_together(sources)
        return {name: part.compute(env) for name, part in parts.items()}

    def to_space(values: dict[str, Any]) -> dict[str, Any]:
        return {name: part.to_space(values[name]) if part.to_space else values[name] for name, part in parts.items()}

    return Observation(
        lambda env: spaces.Dict([(name, part.space(env)) for name, part in parts.items()]),
        compute,
        to_space,
    )


def _history(env: PassEnv) -> np.ndarray[Any, Any]:
    history = np.zeros(_history_length(env), np.float32)
    history[: len(env.actions)] = [action + 1 for action in env.actions]
    return history


def _history_length(env: PassEnv) -> int:
    if env.episode_length is None:
        raise InputError("ActionHistory needs an `episode_length`.")
    return env.episode_length


# Floats, because that is what neural networks take.
ACTION_OBSERVATIONS = {
    "ActionHistogram": Observation(
        lambda env: spaces.Box(0, env.episode_length or np.inf, env.histogram.shape, np.float32),
        lambda env: env.histogram.copy(),
    ),
    "ActionHistory": Observation(
        lambda env: spaces.Box(0, len(env.histogram), (_history_length(env),), np.float32), _history
    ),
}


class ObservationView:
    """`env.observation["Cycles"]` computes that observation of the current state."""

    def __init__(self, env: PassEnv) -> None:
        self._env = env

    def __getitem__(self, name: str) -> Any:
        observation = look_up(self._env.OBSERVATIONS, name, "observation")
        self._env.require_reset()
        return observation.compute(self._env)

    @property
    def spaces(self) -> dict[str, spaces.Space[Any]]:
        env = self._env
        usable = (name for name in env.OBSERVATIONS if env.episode_length or name != "ActionHistory")
        return {name: env.OBSERVATIONS[name].space(env) for name in usable}


class RewardView:
    """`env.reward["Cycles"]` is the gain since it was last read. Reading it leaves `step`'s rewards alone."""

    def __init__(self, env: PassEnv) -> None:
        self._env = env

    def __getitem__(self, name: str) -> float:
        env = self._env
        score = look_up(env.REWARDS, name, "reward")
        env.require_reset()
        now = score(env)
        gain, env.scores_read[name] = now - env.scores_read.get(name, 0.0), now
        return gain

    @property
    def spaces(self) -> dict[str, Score]:
        return dict(self._env.REWARDS)
