"""`submit`, which gives a leaderboard script its command line."""

import contextlib
import os
import sys
from pathlib import Path
from typing import Any

import click

from hls_gym.benchmarks.options import make_options
from hls_gym.envs import DEFAULT_ENVIRONMENT
from hls_gym.envs.strategy import StrategyLike, find_strategy
from hls_gym.leaderboard import results, running
from hls_gym.leaderboard.judge import Judge
from hls_gym.leaderboard.results import About, Submission
from hls_gym.leaderboard.running import PolicyFunction
from hls_gym.learning.plan import list_benchmarks
from hls_service.errors import HlsGymError, InputError
from hls_service.hls.program import DEFAULT_CLOCK_NS

DEFAULT_EVALUATIONS = 300


def submit(
    method: StrategyLike | PolicyFunction,
    agent: str = "ppo",
    environment: str = DEFAULT_ENVIRONMENT,
    **env_settings: Any,
) -> None:
    """Run a strategy with an agent, or a `policy(env)` function, as the script's arguments say.

    The script's name and the first line of its docstring go into the table. `env_settings` are for `gymnasium.make`.
    """
    if refused := env_settings.keys() & {
        "benchmark",
        "benchmarks",
        "backend",
        "compiler",
        "target",
        "flags",
        "top",
        "tb_args",
    }:
        sys.exit(f"error: `submit` takes no `{min(refused)}`.")
    script = Path(sys.argv[0])
    clock = float(env_settings.get("clock_ns", DEFAULT_CLOCK_NS)) if environment == DEFAULT_ENVIRONMENT else None
    description = (getattr(sys.modules["__main__"], "__doc__", None) or "").strip().partition("\n")[0]

    @click.command(help=description, context_settings={"help_option_names": ["-h", "--help"]})
    @click.option("--dataset", default="kernels-v0", show_default=True, help="Any that `hls-gym datasets list` shows.")
    @click.option("--top", metavar="PATTERN", hidden=clock is None, help="The function to optimise in each program.")
    @click.option("--programs", type=click.IntRange(1), help="Take only the first so many.")
    @click.option("-n", "--runs", default=1, type=click.IntRange(1, 1000), show_default=True, help="On each program.")
    @click.option("--evaluations", default=DEFAULT_EVALUATIONS, show_default=True, help="An agent's budget for a run.")
    @click.option(
        "--clock-ns", type=float, default=clock, show_default=True, hidden=clock is None, help="The clock period."
    )
    @click.option("-j", "--jobs", type=int, help="An agent's processes.  [default: one a core]")
    @click.option("--study", metavar="DIR", help="Keep an agent's runs in this study, and use those that it has.")
    @click.option("-o", "--output", metavar="CSV", help="[default: results/DATASET/NAME.csv, beside the script]")
    @click.option("--resume/--overwrite", default=None, help="What to do if the CSV exists.")
    def command(
        dataset: str,
        top: str | None,
        programs: int | None,
        runs: int,
        evaluations: int,
        clock_ns: float | None,
        jobs: int | None,
        study: str | None,
        output: str | None,
        resume: bool | None,
    ) -> None:
        path = Path(output or script.parent / "results" / Path(dataset).name / f"{script.stem}.csv")
        benchmarks = list_benchmarks(dataset, programs, make_options(top=top), environment)
        clocked = {} if clock_ns is None else {"clock_ns": clock_ns}
        with contextlib.closing(Judge(environment, **clocked)) as judge:
            uris, budget = [benchmark.uri for benchmark in benchmarks], None if callable(method) else evaluations
            submission = _start(path, About(description, environment, judge.env.conditions, uris, runs, budget), resume)
            turns = running.missing_turns(submission, benchmarks, runs)
            settings = {**env_settings, "environment": environment, **clocked}
            if callable(method):
                answers = running.play_policy(method, turns, **{"reward_space": judge.env.RANKING_REWARD, **settings})
            else:
                strategy = find_strategy(method)
                answers = running.train_agent(strategy, agent, turns, evaluations, study, jobs=jobs, **settings)
            running.record(path, submission, answers, judge)
        click.echo(f"{click.format_filename(path)} has its {len(submission.rows):,} rows.")

    try:
        command.main(prog_name=script.name)
    except HlsGymError as error:
        sys.exit(f"error: {error}")


def _start(path: Path, about: About, resume: bool | None) -> Submission:
    if path.suffix != ".csv":
        raise InputError(f"the name of {path} must end in .csv.")
    existing = [file for file in (path, path.with_suffix(".json")) if os.path.lexists(file)]
    if not existing or resume is False:
        return Submission(about)
    if resume is None:
        raise InputError(f"{existing[0]} exists. Give --resume to complete it, or --overwrite to start again.")
    earlier = results.load(path)
    if earlier.about != about:
        raise InputError(f"{path} was made with other settings, so it cannot be resumed. Give --overwrite, or -o.")
    return earlier
