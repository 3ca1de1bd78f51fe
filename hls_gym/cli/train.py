"""`hls-gym train`."""

from __future__ import annotations

import json
import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hls_gym.benchmarks import Benchmark
from hls_gym.cli.learning_options import AGENTS, learning_options
from hls_gym.cli.options import json_option
from hls_gym.cli.printing import print_table, resumable
from hls_gym.envs import DEFAULT_ENVIRONMENT
from hls_gym.envs.strategy import STRATEGIES, Strategy, find_strategy
from hls_gym.progress import LOG_SECONDS, status_bar

if TYPE_CHECKING:
    from hls_gym.learning import Run, TrainResult

_APPLIED_BY = {DEFAULT_ENVIRONMENT: "tune", "gcc-reorder-v0": "gcc measure", "llvm-size-speed-v0": "shrink"}


@click.command()
@click.option("--strategy", default="base", metavar="NAME", help=f"{', '.join(STRATEGIES)}, or several joined by +.")
@click.option("--agent", default="ppo", type=AGENTS, show_default=True, help="The last three are searches.")
@click.option("--seed", default=0, show_default=True, help="Seed of the run.")
@learning_options
@click.option("-o", "--output", metavar="DIR", help="Folder of the run.  [default: runs/NAME-STRATEGY-AGENT-seedN]")
@json_option
def train(
    benchmarks: list[Benchmark | str],
    strategy: str,
    changed: Strategy,
    agent: str,
    seed: int,
    output: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Train an agent to choose passes. The same command resumes a run that was stopped.

    Each BENCHMARK is one program, as a file or a name such as kernels-v0/fir, or a dataset.
    """
    from hls_gym import learning
    from hls_gym.learning.agents import part_that_matters

    rules = part_that_matters(agent, find_strategy(strategy) | changed)
    stem = re.sub(r"[^\w-]+", "-", Path(str(benchmarks[0]).partition("?")[0]).stem)[:40]
    folder = Path(output) if output else Path("runs", f"{stem}-{rules.name}-{agent}-seed{seed}")
    with resumable(), status_bar(log_seconds=LOG_SECONDS) as show:
        result = learning.train(
            benchmarks,
            rules,
            agent,
            seed=seed,
            folder=folder,
            on_progress=lambda done, run: show(done, _status(run)),
            **settings,
        )
    if as_json:
        click.echo(json.dumps(_as_json(result, folder)))
    else:
        _print_result(result, folder)


def _status(run: Run) -> str:
    last, (baseline, unit) = run.last, run.terms
    if len(run.programs) > 1:
        return f"iteration {last.iteration:,}: {last.mean_reward:.1%} of the {unit} saved on average"
    (program,) = run.programs.values()
    mean, best = program.unoptimised - last.mean_reward, run.records[-1].cost
    return (
        f"iteration {last.iteration:,}: {mean:,.0f} {unit} on average, best {best:,} ({baseline}: {program.baseline:,})"
    )


def _as_json(result: TrainResult, folder: Path) -> dict[str, Any]:
    from hls_gym.policies.policy import FILE_NAME

    run = result.run
    baseline, unit = (term.strip("-").lower().replace(" ", "_") for term in run.terms)
    best = {
        uri: {unit: record.cost, f"{unit}_{baseline}": run.programs[uri].baseline, "passes": record.passes}
        for uri, record in run.best().items()
    }
    return {
        "iterations": run.last.iteration,
        **{name: getattr(run.last, name) for name in ("episodes", "evaluations", "failures", "seconds")},
        "metrics": result.metrics.as_json(),
        "best": best,
        "folder": str(folder),
        "policy": result.policy and str(folder / FILE_NAME),
    }


def _print_result(result: TrainResult, folder: Path) -> None:
    from hls_gym.learning.metrics import meanings_in

    run, last = result.run, result.run.last
    titles = (f"{meaning.title}: {meaning.gloss}" for meaning in meanings_in(run.terms).values())
    print_table(("metric", ""), zip(titles, result.metrics.texts(), strict=True))
    counts = f"{last.iteration:,} iterations, {last.episodes:,} episodes and {last.evaluations:,} evaluations"
    click.echo(f"{counts} in {last.seconds:,.0f} seconds.")
    if len(run.programs) == 1:
        best = run.records[-1]
        against = f"{run.terms.baseline}: {run.programs[best.benchmark].baseline:,}"
        click.echo(f"Best: {best.cost:,} {run.terms.unit} ({against}), with {' '.join(best.passes)}")
    click.echo(f"The curves are in {click.format_filename(folder)}")
    if result.policy:
        command = _APPLIED_BY[result.policy.environment]
        click.echo(
            f"Apply the policy with: hls-gym {command} FILE --policy {shlex.quote(click.format_filename(folder))}"
        )
