"""`hls-gym repair`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hls_gym.cli.options import json_option
from hls_gym.cli.printing import print_table
from hls_service.errors import InputError
from hls_service.service import Service

if TYPE_CHECKING:
    from hls_gym.repair.session import Report

_file_argument = click.argument("file", type=Path)
_database_option = click.option(
    "--database", type=Path, metavar="FILE", help="The SQLite file.  [default: repair.sqlite, in the data folder]"
)


class _Repair(click.Group):
    """What names no subcommand is for `check`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_for_group = not args or args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if is_for_group else ["check", *args])


@click.group(cls=_Repair, subcommand_metavar="FILE | COMMAND [ARGS]...")
def repair() -> None:
    """Find the errors in a C program, and verified fixes, by comparing it with stored solutions.

    `hls-gym repair FILE [--tag NAME] [--apply] [--json]` is short for `hls-gym repair check FILE ...`.
    """


@repair.command()
@_file_argument
@click.option("--tag", metavar="NAME", help="The task.  [default: that of the nearest stored program]")
@click.option("--apply", "applies", is_flag=True, help="Write the fix into FILE, and keep a backup.")
@click.option(
    "--as", "style", type=click.Choice(["edit", "function", "macro"]), default="edit", help="How to embed the fix."
)
@click.option("--seconds", type=click.FloatRange(0), default=20.0, show_default=True, help="The longest search.")
@_database_option
@json_option
def check(
    file: Path, tag: str | None, applies: bool, style: str, seconds: float, database: Path | None, as_json: bool
) -> None:
    """Classify a program's errors, and show the fix as a diff."""
    with Service() as service:
        service.start()
        from hls_gym.repair.session import repair_program
        from hls_gym.repair.store import open_store

        with open_store(database) as store:
            report = repair_program(service, store, file, tag, applies, style, seconds)
    if report.fixed and report.style != style:
        click.echo(f"warning: this fix cannot become a {style}, so it is a plain edit.", err=True)
    if as_json:
        click.echo(json.dumps(_as_json(report)))
    else:
        _print(report)


@repair.command()
@_file_argument
@click.option("--tag", required=True, metavar="NAME", help="The task's name. Case counts.")
@click.option(
    "--input", "inputs", multiple=True, type=Path, metavar="PATH", help="A test's stdin, or a folder of them."
)
@click.option("--match", "pattern", metavar="REGEX", help="Compare only this much of the output, and not the prompts.")
@_database_option
def add(file: Path, tag: str, inputs: tuple[Path, ...], pattern: str | None, database: Path | None) -> None:
    """Store a correct program: for a new task, or as one more solution of a task."""
    with Service() as service:
        service.start()
        from hls_gym.repair.session import add_program
        from hls_gym.repair.store import open_store

        with open_store(database) as store:
            task = add_program(service, store, file, tag, inputs, pattern)
    click.echo(f"Stored under {tag!r}. Solutions: {len(task.solutions)}. Tests: {len(task.tests)}.")


@repair.command("list")
@_database_option
def list_tags(database: Path | None) -> None:
    """Show the stored tasks."""
    from hls_gym.repair.store import open_store

    with open_store(database) as store:
        print_table(("tag", "solutions", "tests"), ([str(it) for it in row] for row in store.summary()))


@repair.command()
@click.argument("tag")
@_database_option
def remove(tag: str, database: Path | None) -> None:
    """Delete a task, with its solutions and tests."""
    from hls_gym.repair.store import open_store

    with open_store(database) as store:
        if not (tag.isprintable() and store.remove(tag)):
            raise InputError(f"no program has the tag {tag!r}. See `hls-gym repair list`.")


def _as_json(report: Report) -> dict[str, Any]:
    from hls_gym.repair.applying import diff

    fixed = report.fixed
    return {
        "tag": report.tag,
        "likeness": round(report.likeness, 3),
        "errors": [error._asdict() for error in report.errors],
        "fixed_source": fixed and fixed.data.decode(errors="replace"),
        "diff": fixed and diff(report.original, fixed).decode(errors="replace"),
        "backup": report.backup and str(report.backup),
        "candidates_tried": report.tried,
        "doubt": report.doubt,
    }


def _print(report: Report) -> None:
    from hls_gym.repair.applying import diff

    name = click.format_filename(report.original.path)
    click.echo(f"Compared with {report.tag!r}, whose nearest solution is {report.likeness:.0%} alike.")
    for error in report.errors:
        click.echo(f"{name}:{error.line}: {error.kind} error: {click.format_filename(error.message)}")
    if not report.errors:
        click.echo(f"{name} passes every test.")
        if report.doubt:
            click.echo(f"But {report.doubt} If that input is valid, add it as a test with `repair add --input`.")
        elif report.likeness < 1:
            click.echo("`hls-gym repair add` with that tag would store it as one more solution.")
    elif not report.fixed:
        click.echo(f"No small fix passes every test. Candidates tried: {report.tried:,}.")
    else:
        click.echo()
        click.echo(diff(report.original, report.fixed))
        done = report.backup and f"Applied. The old text is in {click.format_filename(report.backup)}."
        click.echo(f"With this fix it compiles and passes every test. {done or '--apply writes it.'}")
