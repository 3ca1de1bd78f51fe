"""The adapter: any `PassEnv` as a `CompilerEnv`, in this process and without gRPC."""

from __future__ import annotations

import copy
import hashlib
import importlib.metadata
import math
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

import numpy as np
from compiler_gym import CompilerEnv, CompilerEnvState, ValidationResult
from compiler_gym.spaces import Commandline, Reward
from compiler_gym.util.gym_type_hints import OptionalArgumentValue
from compiler_gym.views import ObservationSpaceSpec

from hls_gym.compiler_gym.benchmarks import Benchmark, Collection, find_benchmark, preprocessor_options, to_ours
from hls_gym.compiler_gym.errors import NoEpisode, UnknownName, UnusableProgram
from hls_gym.compiler_gym.spaces import commandline_space
from hls_gym.compiler_gym.validation import validate
from hls_gym.compiler_gym.views import Observations, Rewards, ScoreReward
from hls_gym.envs.base import PassEnv
from hls_gym.envs.strategy import find_strategy
from hls_service.errors import EvaluationError, InputError

UNCHANGED = OptionalArgumentValue.UNCHANGED
Spaces = Iterable[Any] | None  # each a space or its name
StepResult = tuple[Any, Any, bool, dict[str, Any]]


class CompilerGymEnv(CompilerEnv):
    """`pass_env` keeps the program and its actions. Observations and rewards are asked of it by CompilerGym's rules.

    Whatever else it has, such as `write_ir`, is forwarded. docs/compiler-gym.md says what differs from `llvm-v0`.
    """

    metadata: ClassVar[dict[str, Any]] = {"render.modes": ["human", "ansi"]}

    # `CompilerEnv` declares these as abstract properties. A value here makes each a plain attribute.
    action_spaces: Sequence[Commandline] = ()
    datasets: Any = None
    episode_reward: Any = None
    in_episode = False
    observation: Any = None
    observation_space_spec: ObservationSpaceSpec | None = None
    reward: Any = None
    reward_space_spec: Reward | None = None

    def __init__(
        self,
        make_pass_env: Callable[..., PassEnv],
        benchmark: Any = None,
        observation_space: str | ObservationSpaceSpec | None = None,
        reward_space: str | Reward | None = None,
        action_space: str | None = None,
        connection_settings: object = None,  # CompilerGym's commands pass these, and there is no connection
        **settings: Any,
    ) -> None:
        if settings.keys() & {"reward_every", "rewards_per_episode"}:
            raise InputError("a CompilerGym environment pays on every step. For `reward_every`, use `gymnasium.make`.")
        if "strategy" not in settings:  # CompilerGym's episodes have no end
            settings.setdefault("episode_length", None)
        elif observation_space is None and isinstance(
            name := find_strategy(settings["strategy"]).observation_space, str
        ):
            observation_space = name
        self.pass_env = ours = make_pass_env(
            benchmark=None if benchmark is None else find_benchmark(benchmark).ours,
            # With these two, its steps run no pass. Only what our caller asks for is computed.
            observation_space="ActionHistogram",
            reward_every=sys.maxsize,
            **{name: to_ours(value) for name, value in settings.items()},
        )
        self._benchmark = benchmark if isinstance(benchmark, Benchmark) else Benchmark(ours.benchmark)
        self._next_benchmark: Benchmark | None = None
        self.datasets = Collection(ours.datasets)
        self.action_spaces = [commandline_space(ours.choices)]
        self.observation = Observations(ours)
        payers = (ScoreReward(name, score, ours.FAILURE_SCORE) for name, score in ours.REWARDS.items())
        self.reward = Rewards(payers, self.observation)
        self.action_space, self.observation_space, self.reward_space = action_space, observation_space, reward_space

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "pass_env":
            raise AttributeError(name)
        return getattr(self.pass_env, name)

    # Episodes.

    def reset(
        self,
        benchmark: Any = None,
        action_space: str | None = None,
        observation_space: Any = UNCHANGED,
        reward_space: Any = UNCHANGED,
        timeout: float | None = None,
    ) -> Any:
        self.action_space = action_space
        if observation_space is not UNCHANGED:
            self.observation_space = observation_space
        if reward_space is not UNCHANGED:
            self.reward_space = reward_space
        chosen = self._next_benchmark if benchmark is None else find_benchmark(benchmark)
        self.in_episode, self._next_benchmark = False, None
        try:
            self.pass_env.reset(to_ours(chosen))
        except InputError as error:
            raise UnusableProgram(str(error)) from None
        self._benchmark = chosen or self._benchmark
        if self._benchmark.ours is not self.pass_env.benchmark:  # it drew one from `benchmarks`
            self._benchmark = Benchmark(self.pass_env.benchmark)
        self.in_episode = True
        self.reward.reset(self._benchmark, self.observation)
        self.episode_reward = None if self.reward_space_spec is None else 0.0
        return self._observe()

    def step(
        self, action: Any, observation_spaces: Spaces = None, reward_spaces: Spaces = None, **extras: Any
    ) -> StepResult:
        """Takes what `multistep` takes. Older code passes a list of actions."""
        is_list = isinstance(action, (list, tuple)) or getattr(action, "ndim", 0) > 0
        return self.multistep(action if is_list else [action], observation_spaces, reward_spaces, **extras)

    def multistep(
        self,
        actions: Iterable[Any],
        observation_spaces: Spaces = None,
        reward_spaces: Spaces = None,
        observations: Spaces = None,  # the older names of those two
        rewards: Spaces = None,
        timeout: float | None = None,
    ) -> StepResult:
        if not self.in_episode:
            raise NoEpisode
        specs = _find_all(self.observation, observations or observation_spaces)
        payers = _find_all(self.reward, rewards or reward_spaces)
        actions = list(actions)
        _, _, done, _, info = self.pass_env.multistep(actions)
        info["new_action_space"] = False
        try:
            if done and "error_type" in info:
                return self._fail(specs, payers, info)
            observation = self._observe() if specs is None else self.observation.compute_all(specs)
            reward = self._pay(lambda payer: self._earned(payer, actions), payers)
        except EvaluationError as error:
            info.update(error_type=error.error_type, error_details=str(error))
            return self._fail(specs, payers, info)
        self.in_episode = not done
        return observation, reward, done, info

    def _observe(self) -> Any:
        return None if self.observation_space_spec is None else self.observation.compute(self.observation_space_spec)

    def _earned(self, payer: Reward, actions: list[Any]) -> float:
        needed = [self.observation[name] for name in payer.observation_spaces]
        return float(payer.update(actions, needed, self.observation))

    def _pay(self, amount: Callable[[Reward], float], payers: list[Reward] | None) -> Any:
        reward = _for_spaces(amount, payers, self.reward_space_spec)
        if payers is None and reward is not None:
            self.episode_reward += reward
        return reward

    def _fail(self, specs: list[Any] | None, payers: list[Reward] | None, info: dict[str, Any]) -> StepResult:
        self.in_episode = False
        observation = _for_spaces(lambda spec: copy.copy(spec.default_value), specs, self.observation_space_spec)
        reward = self._pay(lambda payer: float(payer.reward_on_error(self.episode_reward or 0.0)), payers)
        return observation, reward, True, info

    def fork(self) -> CompilerGymEnv:
        """An independent environment in the same state. Like CompilerGym's, it starts an episode if none has begun."""
        if not self.in_episode and not self.actions:
            self.reset()
        return self._copy()

    def __deepcopy__(self, memo: object) -> CompilerGymEnv:
        return self.fork()

    def _copy(self) -> CompilerGymEnv:
        twin: CompilerGymEnv = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        twin.pass_env = self.pass_env.fork()
        twin.observation = Observations(twin.pass_env, self.observation.spaces)
        twin.reward = Rewards(map(copy.deepcopy, self.reward.spaces.values()), twin.observation)
        if self.reward_space_spec is not None:
            twin.reward_space_spec = twin.reward.spaces[self.reward_space_spec.name]
        return twin

    def close(self) -> None:
        self.in_episode = False
        self.pass_env.close()

    def seed(self, seed: int | None = None) -> list[int | None]:
        """Only the draw from `benchmarks` is random."""
        self.pass_env.np_random = np.random.default_rng(seed)
        return [seed]

    # Choosing spaces and benchmarks.

    @property
    def action_space(self) -> Commandline:
        return self.action_spaces[0]

    @action_space.setter
    def action_space(self, name: str | None) -> None:
        if name is not None and name != self.action_space.name:
            raise UnknownName(f"the only action space is {self.action_space.name!r}. `passes=` chooses its actions.")

    @property
    def observation_space(self) -> Any:
        return None if self.observation_space_spec is None else self.observation_space_spec.space

    @observation_space.setter
    def observation_space(self, space: str | ObservationSpaceSpec | None) -> None:
        if isinstance(space, list | tuple):
            raise UnknownName("CompilerGym has one `observation_space`. For more, use `step(observation_spaces=...)`.")
        self.observation_space_spec = self.observation.find(getattr(space, "id", space)) if space else None

    @property
    def reward_space(self) -> Reward | None:
        return self.reward_space_spec

    @reward_space.setter
    def reward_space(self, space: str | Reward | None) -> None:
        # By name, because a reward keeps count and may belong to another environment.
        payer = self.reward.find(getattr(space, "name", space)) if space else None
        if payer is not self.reward_space_spec:
            self.reward_space_spec = payer
            self.episode_reward = 0.0 if payer is not None and self.in_episode else None

    @property
    def reward_range(self) -> tuple[float, float]:
        return (-math.inf, math.inf) if self.reward_space_spec is None else self.reward_space_spec.range

    @property
    def benchmark(self) -> Benchmark:
        """That of the current episode. An assignment takes effect at the next `reset`."""
        return self._benchmark if self.in_episode else self._next_benchmark or self._benchmark

    @benchmark.setter
    def benchmark(self, benchmark: Any) -> None:
        self._next_benchmark = find_benchmark(benchmark)

    def make_benchmark(
        self,
        inputs: Any,
        copt: Sequence[str] | None = None,
        system_includes: bool = True,
        timeout: float | None = None,
        **options: Any,
    ) -> Benchmark:
        """Takes the arguments of `llvm-v0`'s, and the keywords of ours."""
        return Benchmark(self.pass_env.make_benchmark(inputs, **preprocessor_options(copt or ()), **options))

    # States.

    @property
    def actions(self) -> list[int]:
        return self.pass_env.actions

    @property
    def episode_walltime(self) -> float:
        return self.pass_env.episode_walltime

    @property
    def state(self) -> CompilerEnvState:
        return CompilerEnvState(
            benchmark=str(self._benchmark),
            commandline=self.commandline(),
            reward=self.episode_reward,
            walltime=self.episode_walltime,
        )

    def commandline(self, textformat: bool = False) -> str:
        return self.pass_env.commandline()

    def commandline_to_actions(self, commandline: str) -> list[int]:
        return self.pass_env.commandline_to_actions(commandline)

    def apply(self, state: CompilerEnvState) -> None:
        """Take the state's actions after those so far, or in a new episode if none is running."""
        actions = self.commandline_to_actions(state.commandline)
        if not self.in_episode:
            self.reset(state.benchmark)
        elif self.benchmark != find_benchmark(state.benchmark):
            warnings.warn(f"applying a state of {state.benchmark} to {self.benchmark}.", stacklevel=2)
        for action in actions:
            if "error_type" in (info := self.step(action)[-1]):
                raise InputError(f"{info['error_type']}: {info['error_details']}")

    def validate(self, state: CompilerEnvState | None = None) -> ValidationResult:
        """Replay a state (by default our own) aside, and check the program's output and the reward."""
        state = state or self.state
        # Our own benchmark may carry the user's validation callbacks.
        benchmark = self._benchmark if self._benchmark == state.benchmark else state.benchmark
        with self._copy() as replay:
            return validate(replay, state, benchmark)

    # Descriptions.

    @property
    def ir(self) -> str:
        return self.observation["Ir"]

    @property
    def ir_sha1(self) -> str:
        return hashlib.sha1(self.ir.encode()).hexdigest()

    def render(self, mode: str = "human") -> str | None:
        """Print the IR, or with `mode="ansi"` return the observation as text."""
        if mode == "human":
            print(self.ir)
            return None
        if mode != "ansi" or self.observation_space_spec is None:
            raise InputError("`render` takes the mode 'human', or 'ansi' once there is an `observation_space`.")
        return str(self._observe())

    @property
    def version(self) -> str:
        return importlib.metadata.version("hls-gym")

    @property
    def compiler_version(self) -> str:
        return self.pass_env.compiler_version


def _find_all(view: Observations | Rewards, spaces: Spaces) -> list[Any] | None:
    return None if spaces is None else [view.find(space) for space in spaces]


def _for_spaces(value: Callable[[Any], Any], asked: list[Any] | None, chosen: Any) -> Any:
    """A list for the spaces that a step asks for. Else the value for the chosen space, or None without one."""
    if asked is not None:
        return [value(space) for space in asked]
    return None if chosen is None else value(chosen)
