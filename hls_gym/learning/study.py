"""`study`: many runs side by side, each in a folder of its own, so that any of them can be resumed or added later."""

import contextlib
import itertools
import os
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from pathlib import Path
from typing import Any

from hls_gym.benchmarks.options import PathLike
from hls_gym.envs.strategy import STRATEGIES, StrategyLike, find_strategy
from hls_gym.extras import require
from hls_gym.files import write_files
from hls_gym.learning import summary
from hls_gym.learning.comparison import Comparison
from hls_gym.learning.folder import RUN, RunFolder, require_same
from hls_gym.learning.plan import DEFAULT_EPISODES, Benchmarks, Plan, prepare
from hls_gym.learning.runs import Run, load_run
from hls_gym.learning.trainer import Budget, Checkpoint, Trainer
from hls_gym.pools import Pool, open_pool
from hls_gym.search.baselines import SEARCHES
from hls_service.cache import digest
from hls_service.errors import InputError, ToolError
from hls_service.session import Session

REPORT = "report.html"
MAX_RUNS = 100_000
_TURN_SECONDS = 10.0  # how long a process or node trains before it hands back a checkpoint


def study(
    benchmarks: Benchmarks,
    folder: PathLike,
    strategies: Iterable[StrategyLike] = STRATEGIES,
    agents: Iterable[str] = ("ppo",),
    seeds: Sequence[int] = (0,),
    *,
    iterations: int | None = None,
    evaluations: int | None = None,
    episodes: int = DEFAULT_EPISODES,
    agent_settings: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    ray_address: str | None = None,
    on_progress: Callable[[float, int], None] = lambda done, total: None,
    **env_settings: Any,
) -> list[Run]:
    """Trains every agent with every strategy and seed on each program alone. A search takes only the first strategy."""
    budget = Budget(iterations, evaluations)
    rules = list(map(find_strategy, [strategies] if isinstance(strategies, str) else strategies))
    methods = [
        (agent, strategy)
        for agent in ([agents] if isinstance(agents, str) else agents)
        for strategy in (rules[:1] if agent in SEARCHES else rules)
    ]
    with contextlib.closing(Session()):  # keeps the compiler's workers from one environment to the next
        programs = prepare(benchmarks, **env_settings).one_by_one()
        if not 0 < len(programs) * len(methods) * len(seeds) <= MAX_RUNS:
            raise InputError(f"a study has from 1 to {MAX_RUNS:,} runs.")
        every_plan = (
            Plan(program, strategy, agent, seed, episodes, None if agent in SEARCHES else agent_settings)
            for seed, program, (agent, strategy) in itertools.product(seeds, programs, methods)
        )
        plans = list({_run_folder(plan, Path(folder)): plan for plan in every_plan}.values())
        _check_comparable(plans, Path(folder))
        with open_pool(jobs, ray_address, processes=True) as pool:
            finished = dict(_run_all(plans, Path(folder), budget, pool, on_progress))
    return [finished[plan] for plan in plans]


def load_study(folder: PathLike) -> list[Run]:
    """Every run in the folder, whichever command put it there."""
    return [load_run(path) for path in _run_files(Path(folder))]


def check_report(folder: Path) -> None:
    """Refuse, before any time is spent, what would stop `write_report`."""
    require("learn", "a study's report", "matplotlib")
    for name in (REPORT, summary.FILE_NAME):
        if os.path.lexists(folder / name) and not _run_files(folder):
            raise InputError(f"{folder} holds no study, and its {name} would be overwritten. Choose another with -o.")


def write_report(folder: PathLike) -> Comparison:
    """Writes report.html, and the results.json that the recommender can go by."""
    check_report(folder := Path(folder))
    from hls_gym.learning.report import report

    comparison = Comparison(load_study(folder))
    texts = {REPORT: report(comparison), summary.FILE_NAME: summary.summarise(comparison)}
    write_files({folder / name: text.encode(errors="replace") for name, text in texts.items()})
    return comparison


def _check_comparable(plans: Sequence[Plan], folder: Path) -> None:
    """A report must not set runs side by side that differ in more than their method."""
    if earlier := next(iter(_run_files(folder)), None):
        theirs, ours = load_run(earlier).settings, plans[0].new_run().settings
        for name in ("environment", "episodes", "reward", "passes", *plans[0].programs.conditions):
            if theirs.get(name) != ours[name]:
                raise InputError(
                    f"in {folder}, {name} is {theirs.get(name)}, not {ours[name]}. Choose another with -o."
                )
    for path, plan in {_run_folder(plan, folder).parent: plan for plan in plans}.items():
        sibling = next(iter(_run_files(path, f"*/{RUN}")), None)
        if sibling and load_run(sibling).programs != plan.new_run().programs:
            raise InputError(f"{plan.benchmarks[0]} has changed since {folder} was begun. Choose another with -o.")


def _run_files(folder: Path, pattern: str = f"runs/*/*/{RUN}") -> list[Path]:
    return sorted(folder.glob(pattern)) if os.path.isdir(folder) else []


def _run_all(
    plans: Sequence[Plan], folder: Path, budget: Budget, pool: Pool, on_progress: Callable[[float, int], None]
) -> Iterator[tuple[Plan, Run]]:
    """Yields each run once it has spent the budget."""
    earlier = {plan: _earlier_run(plan, folder) for plan in plans}
    waiting = deque(plan for plan, run in earlier.items() if not budget.is_spent(run))
    yield from ((plan, run) for plan, run in earlier.items() if budget.is_spent(run))
    shares = {plan: budget.share_spent(run) for plan, run in earlier.items()}
    turns: dict[Future[Checkpoint], Plan] = {}
    stores: dict[Plan, tuple[RunFolder, contextlib.ExitStack]] = {}
    with contextlib.ExitStack() as all_stores:
        while waiting or turns:
            while waiting and len(turns) < pool.size:
                plan, stack = waiting.popleft(), all_stores.enter_context(contextlib.ExitStack())
                stores[plan] = stack.enter_context(RunFolder.open(_run_folder(plan, folder))), stack
                turns[pool.submit(_take_turn, plan, stores[plan][0].load(plan.new_run()), budget)] = plan
            on_progress(sum(shares.values()), len(plans))
            for turn in wait(turns, return_when=FIRST_COMPLETED).done:
                plan, checkpoint = turns.pop(turn), _outcome(turn)
                stores[plan][0].save(checkpoint)
                shares[plan] = budget.share_spent(checkpoint.run)
                if not budget.is_spent(checkpoint.run):
                    turns[pool.submit(_take_turn, plan, checkpoint, budget)] = plan
                else:
                    stores.pop(plan)[1].close()
                    yield plan, checkpoint.run


def _take_turn(plan: Plan, checkpoint: Checkpoint | None, budget: Budget) -> Checkpoint:
    with open_pool(1) as pool, contextlib.closing(Trainer(plan, pool, checkpoint)) as trainer:
        end = time.monotonic() + _TURN_SECONDS
        while time.monotonic() < end and not budget.is_spent(trainer.run):
            trainer.iterate()
        return trainer.checkpoint()


def _outcome(turn: Future[Checkpoint]) -> Checkpoint:
    try:
        return turn.result()
    except BrokenExecutor:
        raise ToolError("a training process was killed, perhaps for its memory. Run this again to resume.") from None


def _earlier_run(plan: Plan, folder: Path) -> Run:
    path, new = _run_folder(plan, folder), plan.new_run()
    if not os.path.exists(path / RUN):
        return new
    require_same(path, run := load_run(path / RUN), new)
    return run


def _run_folder(plan: Plan, folder: Path) -> Path:
    uri = plan.benchmarks[0].uri
    readable = re.sub(r"[^\w-]+", "-", uri.partition("?")[0].rpartition("/")[2])[:40]
    program = f"{readable}-{digest([uri.encode()])[:8]}"
    return folder / "runs" / program / f"{plan.strategy.name}-{plan.agent}-seed{plan.seed}"
