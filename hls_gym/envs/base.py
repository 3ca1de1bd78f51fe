"""What every environment of ours has in common: episodes of passes, and the calls of CompilerGym."""

from __future__ import annotations

import math
import operator
import shlex
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

import gymnasium
import numpy as np
from gymnasium.spaces import MultiDiscrete

from hls_gym.benchmarks import Benchmark, BenchmarkLike, Datasets, find_benchmark, find_benchmarks, make_benchmark
from hls_gym.benchmarks.options import NO_OPTIONS, Options, PathLike
from hls_gym.embeddings.vocabulary import Vocabulary, load_vocabulary, shipped_vocabulary
from hls_gym.envs.info import StepInfo
from hls_gym.envs.spaces import STOP, PassSpace
from hls_gym.envs.state import EnvState, ValidationResult
from hls_gym.envs.strategy import Strategy, StrategyLike, find_strategy
from hls_gym.envs.views import Observation, ObservationView, RewardView, Score, combine, look_up
from hls_service.errors import EvaluationError, HlsGymError, InputError
from hls_service.session import Session
from hls_service.worker import Program

Self = TypeVar("Self", bound="PassEnv")
StepResult = tuple[Any, Any, bool, bool, dict[str, Any]]


class PassEnv(gymnasium.Env[Any, Any], ABC):
    """An action appends a pass. Passes run only when an observation or a reward needs their result.

    A subclass names its observations, rewards and base strategy, and says how a benchmark becomes a program. For
    CompilerGym's adapter it must offer `ActionHistogram`.
    """

    OBSERVATIONS: ClassVar[Mapping[str, Observation]]
    REWARDS: ClassVar[Mapping[str, Score]]
    DEFAULT_BENCHMARK: ClassVar[str]
    BASE_STRATEGY: ClassVar[Strategy]
    BASELINE: ClassVar[str]  # the action that is the compiler's own pipeline
    COST: ClassVar[str]  # the observation that a better order lowers
    BASELINE_COST: ClassVar[str]  # and that after the baseline
    COST_UNIT: ClassVar[str]
    FEATURES: ClassVar[str]  # the observation whose counts tell programs apart
    TRAINING_REWARD: ClassVar[str]  # the one that agents learn best from
    RANKING_REWARD: ClassVar[str]  # the leaderboard's, which is 1 for the baseline
    RANKING_MEANING: ClassVar[str]
    FAILURE_SCORE: ClassVar[float] = 0.0  # the most that an episode earns if it ruins the program
    HAS_MASK: ClassVar[bool] = False  # whether some passes may not follow others
    RUNS_TESTBENCHES: ClassVar[bool] = False

    _options: Options = NO_OPTIONS  # for every benchmark

    datasets = Datasets()
    make_benchmark = staticmethod(make_benchmark)

    def __init__(
        self,
        passes: Sequence[str],
        reward_space: str,
        strategy: StrategyLike = "base",
        benchmark: BenchmarkLike | None = None,
        benchmarks: BenchmarkLike | Iterable[BenchmarkLike] | None = None,
        timeout: float | None = None,
        vocabulary: PathLike | None = None,
        render_mode: None = None,
        **strategy_settings: Any,
    ) -> None:
        if benchmark is not None and benchmarks is not None:
            raise InputError("give `benchmark` or `benchmarks`, not both.")
        if not passes:
            raise InputError("`passes` is empty.")
        if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < 1e6):
            raise InputError(f"`timeout` must be a positive number of seconds, not {timeout!r}.")
        self._vocabulary = load_vocabulary(vocabulary) if vocabulary else None
        self.passes = PassSpace(passes)
        self._follow((self.BASE_STRATEGY | find_strategy(strategy)).changed(**strategy_settings))
        self.actions: list[int] = []
        self.histogram = np.zeros(len(passes), np.float32)
        self.episode_reward = 0.0
        self.evaluations = 0  # how often this episode's reward has been measured
        self.scores_read: dict[str, float] = {}
        self._pool = [] if benchmarks is None else find_benchmarks(benchmarks, self._options, self.RUNS_TESTBENCHES)
        self._benchmark = find_benchmark(
            benchmark or (self._pool[0] if self._pool else self.DEFAULT_BENCHMARK), self._options
        )
        self._next_benchmark: Benchmark | None = None
        self._is_reset = self._is_over = self._is_closed = False
        self._score_paid = self._started = 0.0
        self.observation_space = self.strategy.observation_space or ()
        self.reward_space = reward_space
        self.session = Session(timeout)

    def _follow(self, strategy: Strategy) -> None:
        self.strategy = strategy
        self.passes_per_step = width = strategy.passes_per_step or 1
        self.episode_length = length = strategy.episode_length and width * -(-strategy.episode_length // width)
        if not length and (strategy.rewards_per_episode or (strategy.append_baseline and not strategy.stop_action)):
            raise InputError("`rewards_per_episode` and `append_baseline` need an `episode_length`.")
        self.reward_every = strategy.reward_every or -(-(length or 1) // (strategy.rewards_per_episode or 1))
        # The number of the stop action, which follows the passes.
        self.stop = len(self.passes.names) if strategy.stop_action else None
        self.choices = PassSpace([*self.passes.names, STOP]) if strategy.stop_action else self.passes
        self.action_space: Any = self.choices if width == 1 else MultiDiscrete([int(self.choices.n)] * width)

    @abstractmethod
    def _compile(self, benchmark: Benchmark) -> Program:
        """The benchmark's program. Raises `InputError` if this environment cannot take it."""

    @property
    @abstractmethod
    def compiler_version(self) -> str: ...

    @property
    @abstractmethod
    def conditions(self) -> dict[str, Any]:
        """The versions and settings that decide a cost, for stored results to name."""

    @property
    def meaning(self) -> dict[str, Any]:
        """The settings that decide what a policy's inputs and actions mean."""
        return {"strategy": self.strategy.name, "passes": self.passes.names}

    def judged_passes(self) -> list[str]:
        """Those that a row of the leaderboard may use."""
        return [*self.passes.names, self.BASELINE]

    @abstractmethod
    def commandline(self) -> str:
        """A command that reproduces the current state."""

    @abstractmethod
    def split_passes(self, text: str) -> list[str]: ...

    def commandline_to_actions(self, commandline: str) -> list[int]:
        """Takes what `commandline` returns, or a bare list of passes."""
        if "--passes" in commandline:
            try:
                words = shlex.split(commandline)
                commandline = words[words.index("--passes") + 1]
            except (ValueError, IndexError):
                raise InputError(f"cannot find the passes in {commandline!r}.") from None
        return self.passes_to_actions(self.split_passes(commandline))

    def _valid_passes(self) -> np.ndarray[Any, Any]:
        return np.ones(len(self.passes.names), bool)

    def action_masks(self) -> np.ndarray[Any, Any]:
        """Which actions an agent should choose from now, once for each place of a tuple."""
        return np.tile(
            np.append(self._valid_passes(), [True][: self.stop is not None]).astype(bool), self.passes_per_step
        )

    # Gymnasium's interface.

    def reset(
        self, benchmark: BenchmarkLike | None = None, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode: on the given benchmark, on one drawn from `benchmarks`, or on the last one."""
        super().reset(seed=seed)
        if options:
            if unknown := options.keys() - {"benchmark"}:
                raise InputError(f"unknown option {min(unknown)!r}. `reset` takes only 'benchmark'.")
            benchmark = options["benchmark"]
        chosen = find_benchmark(benchmark, self._options) if benchmark is not None else self._next_benchmark
        if chosen is None and self._pool:
            chosen = self._pool[int(self.np_random.integers(len(self._pool)))]
        if self._is_closed:
            self.session, self._is_closed = Session(self.session.timeout), False
        self._next_benchmark, chosen = None, chosen or self._benchmark
        self.session.restart(chosen.compiled or self._compile(chosen))
        self._benchmark = chosen
        self.actions, self.scores_read, self.evaluations = [], {}, 0
        self.histogram.fill(0)
        self.episode_reward = self._score_paid = 0.0
        self._is_reset, self._is_over, self._started = True, False, time.perf_counter()
        return self.observe(), {"benchmark": self._benchmark.uri}

    def step(self, action: Any, **extras: Any) -> StepResult:
        """Append one pass, or one tuple of them. `extras` are those of `multistep`."""
        if self.passes_per_step == 1:
            return self.multistep((action,), **extras)
        passes = action.tolist() if isinstance(action, np.ndarray) else action
        if not isinstance(passes, list | tuple) or len(passes) != self.passes_per_step:
            raise InputError(f"an action is a tuple of {self.passes_per_step} passes, not {action!r}.")
        return self.multistep(passes, **extras)

    def close(self) -> None:
        self.session.close()
        self._is_reset, self._is_closed = False, True

    @property
    def observation_space(self) -> gymnasium.Space[Any]:
        """Assign a name, or a list of names, to choose what `reset` and `step` return."""
        return self._observation_space

    @observation_space.setter  # type: ignore[override]
    def observation_space(self, names: str | Sequence[str]) -> None:
        if isinstance(names, list | tuple) and names:
            observation = combine({name: look_up(self.OBSERVATIONS, name, "observation") for name in names})
        else:
            observation = look_up(self.OBSERVATIONS, names, "observation")  # type: ignore[arg-type]
        self._observation_space = observation.space(self)
        self._observation, self._observation_names = observation, names

    # CompilerGym's interface.

    def multistep(
        self,
        actions: Iterable[Any],
        observation_spaces: Sequence[str] | None = None,
        reward_spaces: Sequence[str] | None = None,
    ) -> StepResult:
        """Append several passes. With `observation_spaces` or `reward_spaces`, return lists of those."""
        if self._is_over or not self._is_reset:
            raise gymnasium.error.ResetNeeded("no episode is running. Call `reset` first.")
        for name in observation_spaces or ():
            look_up(self.OBSERVATIONS, name, "observation")
        for name in reward_spaces or ():
            look_up(self.REWARDS, name, "reward")
        session, before = self.session, self.session.actions
        self._is_over = self._append(actions) or len(self.actions) == self.episode_length
        if self._is_over and self.strategy.append_baseline:
            session.apply((self.BASELINE,))
        info = StepInfo()
        info.step = (session, session.program, before, session.actions)
        reward = 0.0
        try:
            observation = self.observe()
            if self._is_over or len(self.actions) // self.reward_every > len(before) // self.reward_every:
                self.evaluations += 1
                score = self._score(self)
                reward, self._score_paid = score - self._score_paid, score
            if observation_spaces is not None:
                observation = [self.observation[name] for name in observation_spaces]
            rewards = reward if reward_spaces is None else [self.reward[name] for name in reward_spaces]
        except EvaluationError as error:
            info.update(error_type=error.error_type, error_details=str(error))
            self._is_over = True
            reward = (
                min(0.0, self.FAILURE_SCORE - self.episode_reward) + 0.0
            )  # what the episode had gained is taken back
            observation = (
                self._observe_earlier(len(before)) if observation_spaces is None else [None] * len(observation_spaces)
            )
            rewards = reward if reward_spaces is None else [0.0] * len(reward_spaces)
        self.episode_reward += reward
        return observation, rewards, self._is_over, False, info

    @property
    def observation(self) -> ObservationView:
        return ObservationView(self)

    @property
    def reward(self) -> RewardView:
        return RewardView(self)

    @property
    def reward_space(self) -> str:
        """Assign a name to choose what `step` returns."""
        return self._reward_name

    @reward_space.setter
    def reward_space(self, name: str) -> None:
        self._score = look_up(self.REWARDS, name, "reward")
        self._reward_name = name
        if self.in_episode and self._score_paid:
            self._score_paid = self.episode_reward = self._score(self)

    @property
    def benchmark(self) -> Benchmark:
        """That of the current episode. An assignment takes effect at the next `reset`."""
        return self._benchmark if self._is_reset else self._next_benchmark or self._benchmark

    @benchmark.setter
    def benchmark(self, benchmark: BenchmarkLike) -> None:
        self._next_benchmark = find_benchmark(benchmark, self._options)

    @property
    def in_episode(self) -> bool:
        return self._is_reset and not self._is_over

    @property
    def episode_walltime(self) -> float:
        return time.perf_counter() - self._started if self._is_reset else 0.0

    @property
    def state(self) -> EnvState:
        return EnvState(self.benchmark.uri, self.commandline(), self.episode_reward, self.episode_walltime)

    def fork(self: Self) -> Self:
        """An independent environment in the same state. It shares our worker, and copies no IR yet."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.session, twin.histogram = self.session.fork(), self.histogram.copy()
        twin.actions, twin.scores_read = list(self.actions), dict(self.scores_read)
        twin._np_random = self.np_random.spawn(1)[0] if self._pool else None
        return twin

    def apply(self, state: EnvState) -> None:
        """Start an episode and bring it to this state."""
        actions = self.commandline_to_actions(state.commandline)
        self.reset(state.benchmark)
        for action in actions:
            self._replay(action)
        # A command line does not show a stop, but the reward that the stop was paid does.
        if self.stop is not None and self.in_episode and state.reward not in (None, self.episode_reward):
            self._replay(self.stop)

    def _replay(self, action: int) -> None:
        if "error_type" in (info := self.multistep((action,))[-1]):
            raise EvaluationError(info["error_details"])

    def validate(self, state: EnvState | None = None) -> ValidationResult:
        """Replay a state (by default our own) aside, and check the program's output and the reward."""
        state = state or self.state
        with self.fork() as replay:
            try:
                replay.apply(state)
                replay._score(replay)  # which runs the program
            except HlsGymError as error:
                return ValidationResult(state, (str(error),))
            except gymnasium.error.ResetNeeded:
                return ValidationResult(state, (f"an episode has only {self.episode_length} passes.",))
        if state.reward is None or math.isclose(state.reward, replay.episode_reward, rel_tol=1e-6, abs_tol=1e-9):
            return ValidationResult(state)
        return ValidationResult(state, (f"the reward is {replay.episode_reward}, not {state.reward}.",))

    # For observations, rewards and subclasses.

    def require_reset(self) -> None:
        if not self._is_reset:
            raise gymnasium.error.ResetNeeded("there is no program yet. Call `reset` first.")

    def ask(self, name: str) -> Any:
        """The back end's observation of the current state."""
        self.require_reset()
        return self.session.observe(name, self._is_over and name == "Cost")

    def ask_together(self, names: tuple[str, ...]) -> None:
        """Have several observations made in one walk of the IR, for `ask` to find."""
        self.session.observe_together(names)

    def patience(self) -> float | None:
        """The seconds that training should wait for an evaluation of this program. None is as long as `step` would."""
        return None

    @property
    def vocabulary(self) -> Vocabulary:
        """IR2Vec's."""
        return self._vocabulary or shipped_vocabulary()

    def spelled_passes(self) -> list[str]:
        """The passes so far by name, with the baseline once it has been appended."""
        appended = self.session.actions[len(self.actions) :]
        return [*(self.passes.spellings[action] for action in self.actions), *appended]

    def passes_to_actions(self, names: Sequence[str]) -> list[int]:
        """The reverse of `spelled_passes`."""
        if not (self.strategy.append_baseline and list(names[-1:]) == [self.BASELINE]):
            return [self.passes[name] for name in names]
        has_stopped = self.stop is not None and len(names) - 1 != self.episode_length
        return [*(self.passes[name] for name in names[:-1]), *([len(self.histogram)] if has_stopped else [])]

    def _append(self, actions: Iterable[Any]) -> bool:
        """Whether a stop was among them. What follows it is dropped."""
        names = self.passes.names
        numbers = [
            action if type(action) is int and 0 <= action < len(names) else self._number(action) for action in actions
        ]
        if has_stopped := self.stop in numbers:
            del numbers[numbers.index(len(names)) :]
        if self.episode_length and len(self.actions) + len(numbers) > self.episode_length:
            raise InputError(f"an episode has only {self.episode_length} passes. Raise `episode_length`.")
        for number in numbers:
            self.histogram[number] += 1
            self.session.apply((names[number],))
        self.actions += numbers
        return has_stopped

    def _number(self, action: Any) -> int:
        try:
            number = self.choices[action] if isinstance(action, str) else operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < len(self.choices.names):
            raise InputError(f"an action is a number from 0 to {len(self.choices.names) - 1}, not {action!r}.")
        return number

    def observe(self) -> Any:
        """What `reset` or `step` would return for the current state."""
        value, to_space = self._observation.compute(self), self._observation.to_space
        return to_space(value) if to_space else value

    def _observe_earlier(self, steps: int) -> Any:
        """The observation after the episode's first steps."""
        with self.fork() as earlier:
            earlier.session.restart(self.session.program)
            earlier.actions = []
            earlier.histogram.fill(0)
            at_start = earlier.observe()
            earlier._append(self.actions[:steps])
            try:
                return earlier.observe()
            except EvaluationError:  # it was already broken, but `observation_space` was another then
                return at_start

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_observation"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.observation_space = self._observation_names
