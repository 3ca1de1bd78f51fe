"""`train`: one run, from its settings to its files."""

import contextlib
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hls_gym.benchmarks.options import PathLike
from hls_gym.envs.strategy import StrategyLike
from hls_gym.learning.folder import RunFolder
from hls_gym.learning.metrics import Metrics, measure
from hls_gym.learning.plan import DEFAULT_EPISODES, Benchmarks, Plan, prepare
from hls_gym.learning.runs import Run
from hls_gym.learning.trainer import Budget, Trainer
from hls_gym.policies.policy import Policy
from hls_gym.pools import open_pool
from hls_service.session import Session

SAVE_SECONDS = 5.0


@dataclass(frozen=True)
class TrainResult:
    run: Run
    policy: Policy | None  # a search has none

    @property
    def metrics(self) -> Metrics:
        return measure(self.run)


def train(
    benchmarks: Benchmarks,
    strategy: StrategyLike = "base",
    agent: str = "ppo",
    *,
    iterations: int | None = None,
    evaluations: int | None = None,
    episodes: int = DEFAULT_EPISODES,
    seed: int = 0,
    folder: PathLike | None = None,
    agent_settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    ray_address: str | None = None,
    on_progress: Callable[[float, Run], None] = lambda done, run: None,
    **env_settings: Any,
) -> TrainResult:
    """Train on a program, a dataset or a list of them. With a `folder` the run is saved there, and resumes from there.

    >>> result = train("kernels-v0/crc32", "tuple-5", iterations=3)
    >>> len(result.run.curve), result.metrics.speedup > 0
    (3, True)

    docs/learning.md explains the settings.
    """
    budget = Budget(iterations, evaluations)
    with contextlib.ExitStack() as stack:
        stack.callback(Session().close)  # keeps the compiler's workers from one environment to the next
        plan = Plan(prepare(benchmarks, **env_settings), strategy, agent, seed, episodes, agent_settings)
        pool = stack.enter_context(open_pool(jobs, ray_address))
        store = stack.enter_context(RunFolder.open(Path(folder))) if folder is not None else None
        earlier = store.load(plan.new_run()) if store else None
        trainer = stack.enter_context(contextlib.closing(Trainer(plan, pool, earlier)))
        saved = time.monotonic()
        try:
            while not budget.is_spent(trainer.run):
                trainer.iterate()
                on_progress(budget.share_spent(trainer.run), trainer.run)
                if store and time.monotonic() > saved + SAVE_SECONDS:
                    store.save(trainer.checkpoint())
                    saved = time.monotonic()
        finally:
            if store and trainer.run.curve and trainer.is_between_iterations:
                store.save(trainer.checkpoint())
        return TrainResult(trainer.run, trainer.checkpoint().policy)
