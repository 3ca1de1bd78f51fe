"""Tables and warnings for the terminal."""

import contextlib
import sys
from collections.abc import Iterable, Iterator, Sequence

import click

from hls_service.hls.program import CompiledSource
from hls_service.hls.results import Area, in_brief

AREA_LABELS = ("LUTs", "registers", "DSPs", "memory bits", "logic area")
_OUTPUT_LINES = 5


def area_figures(area: Area) -> list[str]:
    """In the order of `AREA_LABELS`."""
    return [f"{figure:,}" for figure in area.as_dict().values()]


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"warning: {warning}", err=True)


def print_calls(program: CompiledSource, cycles: Sequence[int]) -> None:
    """What a result stands for: the testbench's calls, and the pragmas that we ignore."""
    if program.kernel:
        calls = f"{len(cycles):,} call{'s' * (len(cycles) > 1)} of {program.kernel.name}"
        click.echo(f"Checked on the testbench's {calls}. Cycles at {program.clock_ns:g} ns: {in_brief(cycles)}.")
    print_caveat(program)


def print_caveat(program: CompiledSource) -> None:
    if program.caveat:
        click.echo(program.caveat)


def print_output(program: CompiledSource, exit_code: int, output: str) -> None:
    lines, who = output.splitlines(), "testbench" if program.kernel else "program"
    click.echo(f"The {who} exits with {exit_code}" + (" and prints:" if lines else "."))
    for line in lines[:_OUTPUT_LINES]:
        click.echo("  " + "".join(letter if letter.isprintable() else " " for letter in line[:200]))
    if len(lines) > _OUTPUT_LINES:
        click.echo(f"  ... and {len(lines) - _OUTPUT_LINES:,} more lines (see --json)")


def chatter_aside() -> contextlib.AbstractContextManager[object]:
    """Ray reports a lost node on standard output, where only the result belongs."""
    return contextlib.redirect_stdout(sys.stderr)


@contextlib.contextmanager
def resumable() -> Iterator[None]:
    try:
        with chatter_aside():
            yield
    except KeyboardInterrupt:
        click.echo("Interrupted. The same command resumes from here.", err=True)
        sys.exit(130)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A column of labels, then columns of figures. Every cell is plain text, whatever it holds."""
    from rich import box  # slow to import, and JSON does without
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, title in enumerate(header):
        table.add_column(title, justify="right" if position else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(table)
    click.echo()
