"""Gymnasium's spaces as CompilerGym's."""

from collections import OrderedDict
from typing import Any

import gym
import gymnasium
import numpy as np
from compiler_gym import spaces

from hls_gym.envs.spaces import PassSpace, StringSpace


def commandline_space(passes: PassSpace) -> spaces.Commandline:
    flags = zip(passes.names, passes.flags, strict=True)
    return spaces.Commandline([spaces.CommandlineFlag(name, flag, f"Run {name}") for name, flag in flags], "Passes")


def convert_space(space: gymnasium.Space[Any], name: str) -> tuple[gym.Space, Any]:
    """CompilerGym's space for an observation, and the blank value that a failed step returns."""
    if isinstance(space, gymnasium.spaces.Box) and space.shape:
        box = spaces.Box(space.low, space.high, name, space.shape, space.dtype)
        return box, np.zeros(space.shape, space.dtype)
    if isinstance(space, gymnasium.spaces.Box):
        low, high = space.low.item(), space.high.item()
        return spaces.Scalar(name, low, high, type(low)), type(low)()
    if isinstance(space, gymnasium.spaces.Dict):
        parts, blanks = OrderedDict(), {}  # gym would sort the keys of a plain dict
        for key, part in space.items():
            parts[key], blanks[key] = convert_space(part, key)
        return spaces.Dict(parts, name), blanks
    if isinstance(space, StringSpace):
        return spaces.Sequence(name, dtype=str), ""
    return _OtherSpace(space, name), None


class _OtherSpace(gym.Space):
    """One that CompilerGym has no class for, such as that of a graph."""

    def __init__(self, space: gymnasium.Space[Any], name: str) -> None:
        super().__init__(space.shape, space.dtype)
        self.name = name
        self._space = space

    def sample(self) -> Any:
        return self._space.sample()

    def contains(self, x: Any) -> bool:
        return self._space.contains(x)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _OtherSpace) and self._space == other._space

    def __repr__(self) -> str:
        return repr(self._space)
