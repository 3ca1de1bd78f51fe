"""What the commands that drive a user's build parse and print alike."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from hls_gym.cli.options import compiler_options
from hls_gym.search.results import check_folder, unused_folder
from hls_service.errors import InputError
from hls_service.hls.source import Source


def build_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --build and --run, and FILE... with -I and -D, which reach the command as `source`."""

    @click.argument("files", nargs=-1, metavar="[FILE]...", type=Path)
    @click.option("--build", metavar="CMD", help="Your build command, such as make. It runs in a copy of this folder.")
    @click.option("--run", metavar="CMD", help="Runs the program on a typical input.  [default for FILE: the program]")
    @compiler_options
    @functools.wraps(command)
    def with_source(
        files: tuple[Path, ...], include_dirs: tuple[str, ...], defines: tuple[str, ...], **settings: Any
    ) -> None:
        if (include_dirs or defines) and not files:
            raise InputError("-I and -D are for source files. A --build has its own.")
        command(source=Source(files, tuple(map(Path, include_dirs)), defines) if files else None, **settings)

    return with_source


def results_folder(
    output: Path | None, stem: str, kind: str, always: Sequence[str], others: Sequence[str] = ()
) -> Callable[[], Path]:
    """Checks it now. Its name is settled later, as another command may take a default one in the meantime."""
    from hls_gym.builds.results import check_folder_is_ours

    def folder() -> Path:
        return output or unused_folder(stem, kind)

    check_folder(folder(), ())
    check_folder_is_ours(folder(), always, others)
    return folder


def timing_cell(timed: Mapping[str, float] | None) -> str:
    return f"{timed['median']:+.1%} ±{(timed['high'] - timed['low']) / 2:.1%}" if timed else ""
