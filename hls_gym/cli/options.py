"""The arguments and options that several commands share."""

import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from hls_gym.benchmarks import find_benchmark, is_uri
from hls_gym.benchmarks.benchmark import joined, source_at
from hls_gym.benchmarks.options import Options, make_options
from hls_service.backends import BACKENDS, DEFAULT_BACKEND
from hls_service.gcc.toolchain import DEFAULT_COMPILER
from hls_service.hls.program import DEFAULT_CLOCK_NS
from hls_service.hls.source import Source

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
passes_option = click.option(
    "--passes", default="", metavar='"A B C"', help="Run these passes first. O3 is one of them."
)
gcc_option = click.option(
    "--cc", "compiler", default=DEFAULT_COMPILER, show_default=True, metavar="GCC", help="The compiler."
)


def compiler_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds -I and -D."""
    include = click.option("-I", "include_dirs", multiple=True, metavar="DIR", help="Look for headers here.")
    define = click.option("-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="Define a macro.")
    return include(define(command))


def source_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds -I, -D, --top and --tb-args, which reach the command as `options`."""

    @compiler_options
    @click.option("--top", metavar="NAME", help="The function that becomes hardware, or a pattern. The rest tests it.")
    @click.option("--tb-args", metavar='"A B"', help="The testbench's arguments.")
    @functools.wraps(command)
    def with_options(**settings: Any) -> None:
        options = make_options(**{name: settings.pop(name) for name in vars(Options())})
        command(options=options, **settings)

    return with_options


def backend_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --clock-ns and --backend."""
    clock = click.option(
        "--clock-ns", type=float, help=f"The clock period.  [default: the project's, or {DEFAULT_CLOCK_NS:g}]"
    )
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
    """Adds FILE..., --clock-ns, --backend and `source_options`. The command gets the program as `source`."""

    @click.argument("files", nargs=-1, required=True, metavar="FILE...")
    @source_options
    @backend_options
    @functools.wraps(command)
    def with_source(files: tuple[str, ...], options: Options, **settings: Any) -> None:
        command(source=source_of(files, options), **settings)

    return with_source


def source_of(names: Iterable[str], options: Options) -> Source:
    """One program from files, benchmarks and a project."""
    parts = (find_benchmark(name).source if is_uri(name) else source_at(Path(name), options) for name in names)
    return options.over(joined(parts))
