"""`env.observation` and `env.reward` as CompilerGym's, so that a user's derived spaces and rewards work."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from compiler_gym.spaces import Reward
from compiler_gym.views import ObservationSpaceSpec, ObservationView, RewardView
from gymnasium.error import ResetNeeded

from hls_gym.compiler_gym.errors import FailedEvaluation, NoEpisode, UnknownName
from hls_gym.compiler_gym.spaces import convert_space
from hls_gym.envs.base import PassEnv
from hls_gym.envs.views import Score, combine, look_up
from hls_service.errors import EvaluationError, InputError


class _ByName:
    """What the two views share."""

    KIND: str
    spaces: Mapping[str, Any]
    __getitem__: Callable[[str], Any]

    def find(self, space: Any) -> Any:
        """A space, given itself or its name."""
        if isinstance(space, ObservationSpaceSpec | Reward):
            return space
        try:
            return look_up(self.spaces, space, self.KIND)
        except InputError as error:
            raise UnknownName(str(error)) from None

    def __getattr__(self, name: str) -> Callable[[], Any]:
        """`env.observation.Ir()` is `env.observation["Ir"]`."""
        if name not in vars(self).get("spaces", ()):
            raise AttributeError(f"there is no {self.KIND} {name!r}.")
        return partial(self.__getitem__, name)


class Observations(_ByName, ObservationView):
    KIND = "observation"

    def __init__(self, env: PassEnv, spaces: Mapping[str, ObservationSpaceSpec] | None = None) -> None:
        self.spaces = dict(spaces or _describe_observations(env))
        self._env = env
        self._sources = list(env.OBSERVATIONS.values())

    def __getitem__(self, name: str) -> Any:
        return self.compute(self.spaces[name])

    def compute(self, spec: ObservationSpaceSpec) -> Any:
        # A derived space has the index of its base, and translates the base's value.
        return spec.translate(self.evaluate(self._sources[spec.index].compute))

    def compute_all(self, specs: list[ObservationSpaceSpec]) -> list[Any]:
        """In one request to the back end."""
        values = self.evaluate(combine({spec.id: self._sources[spec.index] for spec in specs}).compute)
        return [spec.translate(values[spec.id]) for spec in specs]

    def evaluate(self, function: Callable[[PassEnv], Any]) -> Any:
        """An observation or score of the current state, which fails as CompilerGym's do."""
        try:
            self._env.require_reset()
            return function(self._env)
        except ResetNeeded:
            raise NoEpisode from None
        except EvaluationError as error:
            raise FailedEvaluation(str(error)) from error


def _describe_observations(env: PassEnv) -> dict[str, ObservationSpaceSpec]:
    specs = {}
    for name, ours in env.observation.spaces.items():
        space, blank = convert_space(ours, name)
        specs[name] = ObservationSpaceSpec(
            id=name,
            index=list(env.OBSERVATIONS).index(name),
            space=space,
            translate=_unchanged,
            to_string=str,
            deterministic=True,
            platform_dependent=False,
            default_value=blank,
        )
    return specs


def _unchanged(value: Any) -> Any:
    return value


class Rewards(_ByName, RewardView):
    KIND = "reward"

    def __init__(self, rewards: Iterable[Reward], observations: Observations) -> None:
        super().__init__([], observations)
        self.spaces = {reward.name: reward for reward in rewards}


class ScoreReward(Reward):
    """The rise in one of our scores since it was last paid or read."""

    def __init__(self, name: str, score: Score, on_failure: float) -> None:
        super().__init__(name, default_negates_returns=True, deterministic=True, platform_dependent=False)
        self._score, self._on_failure = score, on_failure
        self._paid = 0.0

    def reset(self, benchmark: object, observation_view: Observations) -> None:
        self._paid = 0.0

    def update(self, actions: object, observations: object, observation_view: Observations) -> float:
        score = observation_view.evaluate(self._score)
        rise, self._paid = score - self._paid, score
        return rise

    def reward_on_error(self, episode_reward: float) -> float:
        """Takes back a gain, but not a loss: a failure must never pay."""
        return min(self._on_failure - episode_reward, 0.0) + 0.0

    def __deepcopy__(self, memo: object) -> ScoreReward:
        """All that changes is one number, and `fork` should be quick."""
        return copy.copy(self)
