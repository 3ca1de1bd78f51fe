"""Runs a submission on its benchmarks, and records each row as it comes."""

import contextlib
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hls_gym.benchmarks import Benchmark
from hls_gym.envs import make_env
from hls_gym.envs.base import PassEnv
from hls_gym.envs.strategy import Strategy
from hls_gym.leaderboard import results
from hls_gym.leaderboard.judge import Judge
from hls_gym.leaderboard.results import Submission
from hls_gym.learning import study
from hls_gym.progress import LOG_SECONDS, say, status_bar, tracked
from hls_service.errors import EvaluationError, InputError

PolicyFunction = Callable[[PassEnv], object]
Turn = tuple[Benchmark, int]  # a benchmark, and which of its runs this is


class Answer(NamedTuple):
    benchmark: Benchmark
    passes: Sequence[str]
    seconds: float


def missing_turns(submission: Submission, benchmarks: Sequence[Benchmark], runs: int) -> list[Turn]:
    done = Counter(row.benchmark for row in submission.rows)
    return [(benchmark, run) for benchmark in benchmarks for run in range(done[benchmark.uri], runs)]


def record(path: Path, submission: Submission, answers: Iterator[Answer], judge: Judge) -> None:
    for benchmark, passes, seconds in answers:
        try:
            row = judge.judge(benchmark, passes, seconds).row
        except EvaluationError as error:
            say(f"warning: {benchmark}: {error} It counts as unoptimised.")
            row = judge.judge(benchmark, (), seconds).row
        submission.rows.append(row)
        results.save(path, submission)


def play_policy(policy: PolicyFunction, turns: Sequence[Turn], **env_settings: Any) -> Iterator[Answer]:
    """The answer is the state that the policy leaves its environment in."""
    for benchmark, run in tracked("running", turns):
        with make_env(benchmark=benchmark, **env_settings) as env:
            env.reset(seed=run)
            env.action_space.seed(run)
            start = time.perf_counter()
            policy(env)
            if env.benchmark != benchmark:
                raise InputError(f"the policy was given {benchmark}, but left its environment on {env.benchmark}.")
            yield Answer(benchmark, env.spelled_passes(), time.perf_counter() - start)


def train_agent(
    strategy: Strategy, agent: str, turns: Sequence[Turn], evaluations: int, folder: str | None, **settings: Any
) -> Iterator[Answer]:
    """The answer is the best episode within the budget. A run in `folder` that went further is read up to there."""
    with contextlib.ExitStack() as stack:
        folder = folder or stack.enter_context(tempfile.TemporaryDirectory(prefix="hls-gym-"))
        show = stack.enter_context(status_bar(log_seconds=LOG_SECONDS))
        for seed in sorted({seed for _, seed in turns}):
            benchmarks = [benchmark for benchmark, wanted in turns if wanted == seed]
            runs = study(
                benchmarks,
                folder,
                [strategy],
                [agent],
                [seed],
                evaluations=evaluations,
                on_progress=lambda done, total: show(done / total, f"{done:,.1f} of {total:,} programs"),
                **settings,
            )
            for benchmark, run in zip(benchmarks, runs, strict=True):
                reached = next((point for point in run.curve if point.evaluations >= evaluations), run.last)
                yield Answer(benchmark, run.best(evaluations)[benchmark.uri].passes, reached.seconds)
