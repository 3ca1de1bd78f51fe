"""`hls-gym gcc tune`."""

from __future__ import annotations

import json
import shlex
import time
from pathlib import Path
from typing import Any

import click

from hls_gym.builds.settings import DEFAULT_TIMEOUT
from hls_gym.cli.builds import build_options, results_folder, timing_cell
from hls_gym.cli.interrupts import patient, tidy_up_when_ended
from hls_gym.cli.options import json_option
from hls_gym.cli.printing import print_table, print_warnings
from hls_gym.gcc.settings import DEFAULT_SECONDS, Settings
from hls_gym.progress import LOG_SECONDS, status_bar
from hls_service.errors import InputError
from hls_service.gcc.toolchain import readable_names

_FUNCTIONS_SHOWN = 10


@click.command()
@build_options
@click.option("--until", metavar="REGEX", help="End the run at the first line of output that matches.")
@click.option("--check", metavar="CMD", help="A test for the finalists only. It passes with exit status 0.")
@click.option("--unchecked", is_flag=True, help="Accept a result that was never run.")
@click.option("--cc", "compiler", metavar="GCC", help="The compiler.  [default: the build's own, or gcc]")
@click.option("--elf", metavar="FILE", help="Measure this linked image instead of the objects.")
@click.option("--exclude", multiple=True, metavar="NAME", help="Leave these functions alone. * is a wildcard.")
@click.option("--max-slowdown", default="1%", show_default=True, metavar="SHARE", help="Against the build as it is.")
@click.option("--reorder-only", is_flag=True, help="Use none of GCC's size options.")
@click.option("--seconds", default=DEFAULT_SECONDS, show_default=True, help="Search for this long.")
@click.option("--timeout", default=DEFAULT_TIMEOUT, show_default=True, help="Seconds for the first run and --check.")
@click.option("--model", type=Path, metavar="FILE", help="Take the first candidates from what `gcc train` saved.")
@click.option("--seed", default=0, show_default=True, help="Seed of the search.")
@click.option("-j", "--jobs", type=int, help="Compilers at a time.  [default: one a core]")
@click.option("-o", "--output", metavar="DIR", type=Path, help="Folder for the results.  [default: a new NAME-tuned]")
@json_option
def tune(
    exclude: tuple[str, ...],
    max_slowdown: str,
    model: Path | None,
    output: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Search for the passes and size options that give the smallest program. Ctrl-C keeps the best so far.

    Give C or C++ files, which are built with -O2, or your own --build.
    """
    from hls_gym.gcc import report, results
    from hls_gym.gcc.project import open_project
    from hls_gym.gcc.proposer import SHIPPED, load_proposer
    from hls_gym.gcc.tuner import Tuner

    settings = Settings(
        exclude=tuple(name for names in exclude for name in names.split(",")),
        max_slowdown=_share(max_slowdown),
        **{name: value for name, value in options.items() if value is not None},
    )
    ours = (results.ORDER, results.PLUGIN), (results.LEVEL, results.SOURCES)
    folder = results_folder(output, settings.stem, "tuned", *ours)
    start, proposer = time.monotonic(), load_proposer(model or SHIPPED)
    tidy_up_when_ended()
    with status_bar(log_seconds=LOG_SECONDS) as show, open_project(settings, lambda stage: show(0, stage)) as project:
        with patient() as interrupts:
            tuner = Tuner(project, proposer, show, interrupts.have_come)
            tuner.prepare()
            interrupts.start_counting()
            tuned = tuner.tune()
        figures = {**report.summary(project, tuned), "seconds": round(time.monotonic() - start, 1)}
        figures = results.write_results(folder(), project, tuned.result, figures)
    print_warnings(project.warnings)
    if as_json:
        click.echo(json.dumps(figures))
    else:
        _print_builds(figures)
        _print_functions(figures["functions"])
        _print_verdict(figures, is_build=bool(settings.build))


def _share(text: str) -> float:
    """
    >>> _share("2.5%"), _share("0.01")
    (0.025, 0.01)
    """
    try:
        share = float(text.strip().removesuffix("%"))
    except ValueError:
        raise InputError(f"cannot read --max-slowdown {text}. Write a share, such as 1%.") from None
    if "%" not in text and share >= 1:
        raise InputError(f"--max-slowdown {text} is ambiguous. Write {text}%, or a fraction such as 0.01.")
    return share / 100 if "%" in text else share


def _change(share: float | None) -> str:
    return "" if share is None else f"{share:+.1%}"


def _print_builds(figures: dict[str, Any]) -> None:
    rows, is_linked = [], bool(figures["elf"])
    for name, build in figures["builds"].items():
        if name == figures["baseline_level"]:
            continue
        label = f"as it is ({figures['baseline_level']})" if name == "baseline" else name
        if not build:
            rows.append([label, "unavailable"])
            continue
        size = [f"{build['size']:,}", _change(build["size"] / max(figures["size_baseline"], 1) - 1)]
        speed = ["fails", ""] if build["fault"] else [_change(build["slowdown"]), timing_cell(build["timed"])]
        rows.append([label, *size, *([f"{build['ram']:,}"] * is_linked), f"{build['stack']:,}", *speed])
    print_table(("build", "flash" if is_linked else "size", "", *(["RAM"] * is_linked), "stack", "work", "time"), rows)


def _print_functions(functions: list[dict[str, Any]]) -> None:
    shown = [row for row in functions if row["size"] < row["size_baseline"]][:_FUNCTIONS_SHOWN]
    if shown:
        rows = (
            [
                f"{name} ({row['file']})",
                *(f"{row[key]:,}" for key in ("size_baseline", "size")),
                f"{row['frame'] - row['frame_baseline']:+,}",
                "" if row["share"] is None else f"{row['share']:.1%}" if row["share"] else "never",
            ]
            for row, name in zip(shown, readable_names([row["name"] for row in shown]), strict=True)
        )
        print_table(("largest gains", "before", "after", "frame", "of the run"), rows)


def _print_verdict(figures: dict[str, Any], is_build: bool) -> None:
    for setback in figures["setbacks"]:
        click.echo(f"Turned down: {setback}")
    gain = 1 - figures["size"] / max(figures["size_baseline"], 1)
    verdict = f"{gain:.1%} smaller" if gain > 0 else "Found nothing smaller that is fast enough"
    click.echo(f"{verdict}, after {figures['evaluations']:,} evaluations in {figures['seconds']:,.0f} seconds.")
    if checks := " and ".join(f"your {name}" for name in figures["checked_by"]):
        click.echo(f"It was checked by {checks} alone. Code that this does not reach is untested, and may be slower.")
        if "run" not in figures["checked_by"]:
            click.echo("Its speed was not measured, and rests on GCC's guesses. Give --run to hold it to the limit.")
        if figures["counted_by"]:
            shares = [row["share"] for row in figures["functions"] if row["size_baseline"]]
            click.echo(f"The run reached {sum(map(bool, shares)):,} of {len(shares):,} functions.")
    else:
        click.echo("It was never run, so neither its behaviour nor its speed was checked.")
    flags = f"@{click.format_filename(Path(figures['folder'], 'flags'))}"
    click.echo(f"The program is {click.format_filename(figures['binary'])}")
    click.echo(
        f"To build it yourself, add {shlex.quote(flags)} to {'your CFLAGS and CXXFLAGS' if is_build else 'gcc -O2'}"
    )
