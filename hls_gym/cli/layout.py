"""`hls-gym layout`."""

from __future__ import annotations

import json
import shlex
from pathlib import Path
from typing import Any

import click

from hls_gym.builds.settings import DEFAULT_TIMEOUT
from hls_gym.cli.builds import build_options, results_folder, timing_cell
from hls_gym.cli.interrupts import tidy_up_when_ended
from hls_gym.cli.options import json_option
from hls_gym.cli.printing import print_table, print_warnings
from hls_gym.layout.settings import DEFAULT_CACHE_KB, Algorithms, Settings
from hls_gym.progress import LOG_SECONDS, status_bar


@click.command()
@build_options
@click.option("--measure", metavar="CMD", help="Count misses and time on this other input.  [default: the run]")
@click.option("--chain/--no-chain", default=True, help="Chain each function's blocks along its hottest edges.")
@click.option("--split/--no-split", default=True, help="Split functions into segments, and set unused code aside.")
@click.option("--order/--no-order", default=True, help="Place functions and segments beside their callers.")
@click.option("--cache-kb", default=DEFAULT_CACHE_KB, show_default=True, help="The cache that misses are counted in.")
@click.option("--cc", "compiler", metavar="CLANG", help="The compiler.  [default: the clang that `doctor` finds]")
@click.option("--timeout", default=DEFAULT_TIMEOUT, show_default=True, help="Seconds for the first run.")
@click.option("-o", "--output", metavar="DIR", type=Path, help="Folder for the results.  [default: a new NAME-layout]")
@json_option
def layout(chain: bool, split: bool, order: bool, output: Path | None, as_json: bool, **options: Any) -> None:
    """Place a program's code by a profile of its run, so that it misses the instruction cache less.

    Give C or C++ files, which are built with clang -O2, or your own --build. All three algorithms are on by default.
    """
    from hls_gym.layout.plan import CLUSTERS, SYMBOLS
    from hls_gym.layout.project import open_project
    from hls_gym.layout.results import try_layout, write_results

    settings = Settings(algorithms=Algorithms(chain, split, order), **options)
    folder = results_folder(output, settings.stem, "layout", (CLUSTERS, SYMBOLS))
    tidy_up_when_ended()
    with status_bar(log_seconds=LOG_SECONDS) as show, open_project(settings, show) as project:
        trial = try_layout(project, show)
        figures = write_results(folder(), project, trial)
    print_warnings(project.warnings)
    if as_json:
        click.echo(json.dumps(figures))
    else:
        _print_table(figures)
        _print_verdict(figures, settings)


def _print_table(figures: dict[str, Any]) -> None:
    before, after = figures["misses_before"], figures["misses_turned_down"] or figures["misses"]
    rows = [
        ["as it is, with clang", f"{before:,}"],
        ["laid out", f"{after:,}", f"{after / before - 1:+.1%}", timing_cell(figures["timed"])],
    ]
    print_table(("build", f"misses in {figures['cache_kb']} KB", "", "time"), rows)


def _print_verdict(figures: dict[str, Any], settings: Settings) -> None:
    reached, whole = figures["reached_bytes"], figures["function_bytes"]
    click.echo(f"The run reached {reached:,} of the {whole:,} bytes in the {figures['functions']:,} functions called.")
    if whole < settings.cache_kb << 10:
        click.echo("Those fit in the cache as they are, so there is little to gain.")
    if not figures["flags"]:
        click.echo("The layout saves no misses, so the result is the build as it is, with no flags.")
    elif figures["timed"]["low"] > 0:
        click.echo("It misses less, but it ran slower on this machine.")
    elif not settings.measure:
        click.echo("These figures are from the run that was profiled. Give --measure to try another input.")
    click.echo(f"The program is {click.format_filename(figures['binary'])}")
    if figures["flags"]:
        compiler = shlex.join([figures["compiler"], f"@{Path(figures['folder'], 'flags')}"])
        level = " -O2" if settings.source else ""
        click.echo(f"To build it yourself, compile and link with {click.format_filename(compiler)}{level}")
