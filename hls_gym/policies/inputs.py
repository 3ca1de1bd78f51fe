"""Turns an environment's observations into a network's inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from hls_gym.envs.base import PassEnv
from hls_service.errors import InputError

Array = np.ndarray[Any, Any]

# With the step this plain to see, a policy learns an order. Without, it learns little more than a mix of passes.
_STEP_WEIGHT = 8


class Inputs:
    """The step's number and the history are one-hot. All else goes by its logarithm, as counts vary widely."""

    def __init__(self, env: PassEnv) -> None:
        names, space = env.strategy.observation_space, env.observation_space
        self._is_dict = isinstance(names, tuple)
        parts: dict[str, Any] = dict(space) if self._is_dict else {str(names): space}  # type: ignore[call-overload]
        self._encoders = {name: _encoder(name, part) for name, part in parts.items()}
        self.steps = (env.episode_length or 0) // env.passes_per_step
        self.width = self.steps + sum(width for width, _ in self._encoders.values())

    def blank(self) -> Array:
        """A row for each step, to `fill` with its observation."""
        return np.eye(self.steps, self.width, dtype=np.float32) * _STEP_WEIGHT

    def fill(self, row: Array, observation: Any) -> Array:
        at = self.steps
        for name, (width, encode) in self._encoders.items():
            row[at : at + width] = encode(observation[name] if self._is_dict else observation)
            at += width
        return row


def _encoder(name: str, space: spaces.Space[Any]) -> tuple[int, Callable[[Any], Array]]:
    if not space.is_np_flattenable:
        raise InputError(f"an agent cannot observe {name}, which is no vector. Choose one such as AutophaseNorm.")
    if isinstance(space, spaces.Box) and name == "ActionHistory":
        one_hot = np.eye(int(space.high[0]) + 1, dtype=np.float32)[:, 1:].copy()
        return space.shape[0] * one_hot.shape[1], lambda history: one_hot[history.astype(int)].ravel()
    if name == "ActionHistogram":
        return spaces.flatdim(space), np.log1p
    return spaces.flatdim(space), lambda value: _signed_log(np.asarray(spaces.flatten(space, value), np.float32))


def _signed_log(values: Array) -> Array:
    return np.copysign(np.log1p(np.abs(values)), values)
