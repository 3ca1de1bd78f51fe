"""All that decides a run's outcome, checked, and with the programs compiled so that it can be sent anywhere."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hls_gym.benchmarks import Benchmark, BenchmarkLike, Dataset, find_benchmarks
from hls_gym.benchmarks.csmith import SEEDS
from hls_gym.benchmarks.options import NO_OPTIONS, Options, make_options
from hls_gym.envs import DEFAULT_ENVIRONMENT, make_env
from hls_gym.envs.base import PassEnv
from hls_gym.envs.strategy import Strategy, StrategyLike, find_strategy
from hls_gym.learning.agents import agent_settings, part_that_matters, strategy_for
from hls_gym.learning.runs import Reference, Run
from hls_gym.policies.inputs import Inputs
from hls_gym.progress import say
from hls_service.cache import digest
from hls_service.errors import EvaluationError, InputError
from hls_service.hls.program import DEFAULT_CLOCK_NS, clock_for

DEFAULT_EPISODES = 10
GENERATED_PROGRAMS = 100  # taken from an endless dataset
MAX_EPISODES, MAX_LENGTH, MAX_SEED = 10_000, 1000, 2**32 - 1
Benchmarks = BenchmarkLike | Dataset | Iterable[BenchmarkLike | Dataset]


@dataclass(frozen=True)
class Programs:
    """Benchmarks that are compiled and measured for one environment. A file that is edited later changes nothing."""

    environment: str
    env_settings: Mapping[str, Any]
    rules: Strategy  # the keywords among them that change every strategy
    conditions: Mapping[str, Any]
    references: Mapping[Benchmark, Reference]
    patience: Mapping[Benchmark, float | None]

    def one_by_one(self) -> list[Programs]:
        return [replace(self, references={benchmark: found}) for benchmark, found in self.references.items()]


def list_benchmarks(
    names: Benchmarks, most: int | None = None, options: Options = NO_OPTIONS, environment: str = DEFAULT_ENVIRONMENT
) -> list[Benchmark]:
    """Each once, and at most so many of each dataset."""
    entries: Any = [names] if isinstance(names, str | Dataset) or not isinstance(names, Iterable) else names
    parts = [find_benchmarks([entry], options, environment == DEFAULT_ENVIRONMENT) for entry in entries]
    if not parts:
        raise InputError("the list of benchmarks is empty.")
    ends = [most or (GENERATED_PROGRAMS if len(part) == SEEDS else None) for part in parts]
    return list(dict.fromkeys(benchmark for part, end in zip(parts, ends, strict=True) for benchmark in part[:end]))


def prepare(benchmarks: Benchmarks, environment: str = DEFAULT_ENVIRONMENT, **env_settings: Any) -> Programs:
    """`env_settings` are keywords of `gymnasium.make`."""
    if refused := env_settings.keys() & {"benchmark", "vocabulary"}:
        raise InputError(f"training takes no `{min(refused)}`.")
    rules = Strategy(**{name: env_settings.pop(name) for name in vars(Strategy()) if name in env_settings})
    options = make_options(**{name: env_settings.pop(name) for name in vars(NO_OPTIONS) if name in env_settings})
    listed = list_benchmarks(benchmarks, None, options, environment)
    if env_settings.get("clock_ns") is None and len({clock_for(it.source, None) for it in listed}) > 1:
        say(f"warning: the programs have different clocks, and a run has one: {DEFAULT_CLOCK_NS:g} ns.")
        env_settings["clock_ns"] = DEFAULT_CLOCK_NS
    references, patience = {}, {}
    with make_env(environment, **env_settings) as env:
        for benchmark in listed:
            try:
                env.reset(benchmark)
                costs = env.observation[env.COST], env.observation[env.BASELINE_COST]
            except EvaluationError as error:
                raise InputError(f"cannot use {benchmark}, which -{env.BASELINE} breaks: {error}") from None
            if not all(costs):
                raise InputError(f"cannot use {benchmark}, which has no {env.COST_UNIT} to save.")
            features = env.observation[env.FEATURES].tolist()
            patience[benchmark] = env.patience()
            files = digest(file.read_bytes() for file in benchmark.source.files)
            references[replace(benchmark, compiled=env.session.program)] = Reference(*costs, files, features)
        settings = {"reward_space": env.TRAINING_REWARD, **env_settings}
        return Programs(environment, settings, rules, env.conditions, references, patience)


class Plan:
    def __init__(
        self,
        programs: Programs,
        strategy: StrategyLike = "base",
        agent: str = "ppo",
        seed: int = 0,
        episodes: int = DEFAULT_EPISODES,
        changes: Mapping[str, Any] | None = None,
    ) -> None:
        for name, number, low, high in (("the seed", seed, 0, MAX_SEED), ("episodes", episodes, 1, MAX_EPISODES)):
            if not (isinstance(number, int) and low <= number <= high):
                raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {number!r}.")
        self.programs, self.agent, self.seed, self.episodes = programs, agent, seed, episodes
        self.environment = programs.environment
        self.benchmarks: Sequence[Benchmark] = list(programs.references)
        self.strategy = part_that_matters(agent, find_strategy(strategy) | programs.rules)
        self.agent_settings = agent_settings(agent, changes or {})
        if max(self.strategy.episode_length or 0, self.strategy.passes_per_step or 0) > MAX_LENGTH:
            raise InputError(f"training needs an episode of 1 to {MAX_LENGTH:,} passes.")
        with self.make_env() as env:
            Inputs(env)
            self._passes = env.passes.names

    def make_env(self) -> PassEnv:
        strategy = strategy_for(self.agent, self.strategy)
        timeout = max(self.programs.patience[benchmark] or 0 for benchmark in self.benchmarks) or None
        settings = {"timeout": timeout, **self.programs.env_settings}
        return make_env(self.environment, benchmark=self.benchmarks[0], strategy=strategy, **settings)

    def new_run(self) -> Run:
        settings = {
            "environment": self.environment,
            "strategy": self.strategy.name,
            "agent": self.agent,
            "seed": self.seed,
            "episodes": self.episodes,
            "reward": self.programs.env_settings["reward_space"],
            "passes": " ".join(self._passes),
            **self.agent_settings,
            **self.programs.conditions,
        }
        return Run(settings, {benchmark.uri: found for benchmark, found in self.programs.references.items()})
