"""The training loop, for every agent and search. It touches no file, so it can run on any machine."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from hls_gym.files import reading
from hls_gym.learning.agents import make_agent
from hls_gym.learning.plan import Plan
from hls_gym.learning.runs import Point, Record, Run
from hls_gym.policies.archive import Arrays
from hls_gym.policies.episodes import Episode, play
from hls_gym.policies.policy import Policy
from hls_gym.pools import Pool
from hls_service.errors import InputError

DEFAULT_ITERATIONS = 300


@dataclass(frozen=True)
class Budget:
    """An evaluation is one measurement of the reward, so a strategy with 45 rewards spends 45 an episode."""

    iterations: int | None = None
    evaluations: int | None = None

    def __post_init__(self) -> None:
        if self.iterations is not None and self.evaluations is not None:
            raise InputError("give a number of iterations or of evaluations, not both.")
        for name, number in vars(self).items():
            if number is not None and not (isinstance(number, int) and number > 0):
                raise InputError(f"the number of {name} must be a positive whole number, not {number!r}.")

    def is_spent(self, run: Run) -> bool:
        """Iterations are always whole, so the last may go past a number of evaluations."""
        return self.share_spent(run) == 1

    def share_spent(self, run: Run) -> float:
        if self.evaluations is None:
            return min(1.0, len(run.curve) / (self.iterations or DEFAULT_ITERATIONS))
        return min(1.0, run.last.evaluations / self.evaluations)


class Checkpoint(NamedTuple):
    run: Run
    state: Arrays  # the agent's
    policy: Policy | None = None


class Trainer:
    """Every draw is seeded by its place in the run. So neither a resumption nor the pool has a say in the outcome."""

    def __init__(self, plan: Plan, pool: Pool, checkpoint: Checkpoint | None = None) -> None:
        self.plan, self.pool, self.env = plan, pool, plan.make_env()
        self.agent = make_agent(plan.agent, self.env, plan.seed, plan.agent_settings)
        self.run = checkpoint.run if checkpoint else plan.new_run()
        if checkpoint:
            with reading(Path("checkpoint.npz"), "checkpoint", RuntimeError):
                self.agent.restore(checkpoint.state)
        self.is_between_iterations = True
        self._best = {uri: record.cost for uri, record in self.run.best().items()}
        self._shared_env, self._shared_benchmarks = pool.share(self.env), list(map(pool.share, plan.benchmarks))

    def iterate(self) -> None:
        """Play an iteration's episodes, and learn from them."""
        start, iteration, seed = time.perf_counter(), len(self.run.curve), self.plan.seed
        draw = np.random.default_rng((seed, iteration))
        programs = draw.integers(len(self.plan.benchmarks), size=self.plan.episodes).tolist()
        playing = [
            self.pool.submit(play, self._shared_env, self._shared_benchmarks[program], player, (seed, iteration, n + 1))
            for n, (program, player) in enumerate(zip(programs, self.agent.players(iteration, programs), strict=True))
        ]
        episodes = [future.result() for future in playing]
        self.is_between_iterations = False
        self.agent.learn(iteration, programs, episodes)
        self._record(programs, episodes, round(self.run.last.seconds + time.perf_counter() - start, 3))
        self.is_between_iterations = True

    def _record(self, programs: list[int], episodes: list[Episode], seconds: float) -> None:
        run, last = self.run, self.run.last
        evaluations, rewards = last.evaluations, []
        for program, episode in zip(programs, episodes, strict=True):
            uri = self.plan.benchmarks[program].uri
            unoptimised = run.programs[uri].unoptimised
            cost, passes = (unoptimised, []) if episode.cost is None else (episode.cost, episode.passes)
            evaluations += max(1, episode.evaluations)
            rewards.append((unoptimised - cost) / (unoptimised if len(run.programs) > 1 else 1))
            if cost < self._best.get(uri, math.inf):
                self._best[uri] = cost
                run.records.append(Record(uri, cost, passes, evaluations, seconds))
        failures = last.failures + sum(episode.cost is None for episode in episodes)
        played = last.episodes + len(episodes)
        run.curve.append(
            Point(last.iteration + 1, played, evaluations, failures, seconds, fmean(rewards), max(rewards))
        )

    def checkpoint(self) -> Checkpoint:
        network = self.agent.network(len(self.run.curve))
        best = tuple(self.run.records[-1].passes) if len(self.run.programs) == 1 and self.run.records else ()
        policy = Policy(network, self.plan.environment, self.env.meaning, best) if network else None
        return Checkpoint(self.run, self.agent.state(), policy)

    def close(self) -> None:
        self.env.close()
