"""The arguments that name a program, for every command that takes one."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from hls_gym.benchmarks import find_benchmark, is_uri
from hls_service.backends import BACKENDS, DEFAULT_BACKEND
from hls_service.hls.program import DEFAULT_CLOCK_NS, Source

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def compiler_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds -I and -D."""
    include = click.option("-I", "include_dirs", multiple=True, metavar="DIR", help="Look for headers here.")
    define = click.option("-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="Define a macro.")
    return include(define(command))


def program_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds FILE..., -I, -D, --clock-ns and --backend. The first three reach the command as `source`."""

    @click.argument("files", nargs=-1, required=True, metavar="FILE...")
    @compiler_options
    @click.option("--clock-ns", default=DEFAULT_CLOCK_NS, show_default=True, help="The clock period.")
    @click.option(
        "--backend", default=DEFAULT_BACKEND, type=click.Choice(list(BACKENDS)), help="legup needs LEGUP_PATH."
    )
    @functools.wraps(command)
    def with_source(
        files: tuple[str, ...], include_dirs: tuple[str, ...], defines: tuple[str, ...], **options: Any
    ) -> None:
        parts = [find_benchmark(name).source if is_uri(name) else Source((Path(name),)) for name in files]
        parts.append(Source((), tuple(map(Path, include_dirs)), defines))
        source = Source(
            tuple(file for part in parts for file in part.files),
            tuple(folder for part in parts for folder in part.include_dirs),
            tuple(define for part in parts for define in part.defines),
        )
        command(source=source, **options)

    return with_source
