"""`hls-gym leaderboard`."""

import sys
from pathlib import Path

import click

from hls_gym.files import write_files


@click.group()
def leaderboard() -> None:
    """Check leaderboard results, and make their tables."""


@leaderboard.command()
@click.argument("paths", nargs=-1, required=True, metavar="CSV|DIR...")
def validate(paths: tuple[str, ...]) -> None:
    """Replay each row, and reject those that are false."""
    from hls_gym.leaderboard.validation import validate_all

    verdicts = validate_all(map(Path, paths))
    for verdict in verdicts:
        name = click.format_filename(verdict.path)
        for fault in verdict.faults:
            click.echo(f"{name}: {fault}")
        if not verdict.faults:
            rows = verdict.submission.rows
            click.echo(
                f"{name}: all {len(rows):,} rows are true. They cover {len({r.benchmark for r in rows}):,} programs."
            )
    if any(verdict.faults for verdict in verdicts):
        sys.exit(1)


@leaderboard.command()
@click.argument("folder", metavar="DIR")
def table(folder: str) -> None:
    """Validate the results on one dataset, and rank them in DIR/README.md."""
    from hls_gym.leaderboard.table import table_file

    path, text = table_file(Path(folder))
    write_files({path: text.encode()})
    click.echo(text, nl=False)
