"""`hls-gym study`."""

import json
from pathlib import Path
from typing import Any

import click

from hls_gym.benchmarks import Benchmark
from hls_gym.cli.learning_options import AGENTS, learning_options
from hls_gym.cli.options import json_option
from hls_gym.cli.printing import print_table, resumable
from hls_gym.envs.strategy import STRATEGIES, Strategy, find_strategy
from hls_gym.progress import LOG_SECONDS, status_bar


@click.command()
@click.option("--strategy", "strategies", multiple=True, metavar="NAME", help="Repeat it.  [default: the paper's ten]")
@click.option("--agent", "agents", multiple=True, type=AGENTS, help="Repeat it.  [default: ppo]")
@click.option("--seeds", default=1, type=click.IntRange(1, 1000), show_default=True, help="Runs of each kind.")
@learning_options
@click.option("-o", "--output", default="study", metavar="DIR", show_default=True, help="Folder of the study.")
@json_option
def study(
    benchmarks: list[Benchmark | str],
    strategies: tuple[str, ...],
    changed: Strategy,
    agents: tuple[str, ...],
    seeds: int,
    output: str,
    as_json: bool,
    **settings: Any,
) -> None:
    """Train with each strategy and seed on each program, and write a report on all runs in the folder.

    The same command resumes a study that was stopped. Another one adds to it.
    """
    from hls_gym import learning
    from hls_gym.learning.comparison import TABLE_ONE
    from hls_gym.learning.study import REPORT, check_report

    folder = Path(output)
    names = [name for text in strategies for name in text.split(",")] or STRATEGIES
    check_report(folder)
    with resumable(), status_bar(log_seconds=LOG_SECONDS) as show:
        learning.study(
            benchmarks,
            folder,
            [find_strategy(name) | changed for name in names],
            agents or ("ppo",),
            range(seeds),
            on_progress=lambda done, total: show(done / total, f"{done:,.1f} of {total:,} runs"),
            **settings,
        )
        show(1, "writing the report")
        comparison = learning.write_report(folder)
    if as_json:
        figures = {uri: {name: m.as_json() for name, m in found.items()} for uri, found in comparison.metrics.items()}
        click.echo(json.dumps({"metrics": figures, "report": str(folder / REPORT)}))
        return
    print_table(("best strategy", *(comparison.meanings[metric].title for metric in TABLE_ONE)), comparison.table_one())
    click.echo(f"Wrote {click.format_filename(folder / REPORT)}")
