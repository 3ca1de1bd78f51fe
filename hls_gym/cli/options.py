"""The arguments and options that several commands share."""

import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from hls_gym.benchmarks import Benchmark, find_benchmark, is_uri, make_benchmark
from hls_service.backends import BACKENDS, DEFAULT_BACKEND
from hls_service.gcc.toolchain import DEFAULT_COMPILER
from hls_service.hls.program import DEFAULT_CLOCK_NS, Source

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
gcc_option = click.option(
    "--cc", "compiler", default=DEFAULT_COMPILER, show_default=True, metavar="GCC", help="The compiler."
)


def compiler_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds -I and -D."""
    include = click.option("-I", "include_dirs", multiple=True, metavar="DIR", help="Look for headers here.")
    define = click.option("-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="Define a macro.")
    return include(define(command))


def backend_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --clock-ns and --backend."""
    clock = click.option("--clock-ns", default=DEFAULT_CLOCK_NS, show_default=True, help="The clock period.")
    kinds = click.Choice(list(BACKENDS))
    return clock(
        click.option("--backend", default=DEFAULT_BACKEND, type=kinds, help="legup needs LEGUP_PATH.")(command)
    )


def pool_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds -j and --ray-address."""
    jobs = click.option("-j", "--jobs", type=int, help="Worker processes.  [default: one a core]")
    return jobs(
        click.option("--ray-address", metavar="HOST:PORT", help="Spread the work over this Ray cluster.")(command)
    )


def program_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds FILE..., -I, -D, --clock-ns and --backend. The first three reach the command as `source`."""

    @click.argument("files", nargs=-1, required=True, metavar="FILE...")
    @compiler_options
    @backend_options
    @functools.wraps(command)
    def with_source(
        files: tuple[str, ...], include_dirs: tuple[str, ...], defines: tuple[str, ...], **options: Any
    ) -> None:
        command(source=source_of(files, include_dirs, defines), **options)

    return with_source


def source_of(names: Iterable[str], include_dirs: Iterable[str], defines: tuple[str, ...]) -> Source:
    """One program from files and benchmarks."""
    parts = [find_benchmark(name).source if is_uri(name) else Source((Path(name),)) for name in names]
    parts.append(Source((), tuple(map(Path, include_dirs)), defines))
    return Source(
        tuple(file for part in parts for file in part.files),
        tuple(folder for part in parts for folder in part.include_dirs),
        tuple(define for part in parts for define in part.defines),
    )


def benchmark_of(source: Source) -> Benchmark:
    return make_benchmark(source.files, source.include_dirs, source.defines)
