"""`hls-gym portfolio`."""

from pathlib import Path

import click

from hls_gym.cli.printing import chatter_aside
from hls_gym.search.results import check_folder

_SHIPPED_PROGRAMS = ("kernels-v0", *(f"generator://csmith-v0/{seed}" for seed in (0, 2, 4, 5)))


@click.command()
@click.argument("benchmarks", nargs=-1, metavar="[BENCHMARK]...")
@click.option("-o", "--output", required=True, metavar="DIR", help="Folder for the two files.")
@click.option("--evaluations", default=120, type=click.IntRange(1), show_default=True, help="Of each program's search.")
@click.option("--iterations", default=150, type=click.IntRange(1), show_default=True, help="Of the policy's training.")
@click.option("-j", "--jobs", type=click.IntRange(1), help="Worker processes.  [default: one a core]")
def portfolio(benchmarks: tuple[str, ...], output: str, evaluations: int, iterations: int, jobs: int | None) -> None:
    """Learn the pass lists and the policy that `tune` starts from.

    With no benchmark, it learns from what the shipped ones were made of: the bundled kernels and Csmith programs.
    """
    from hls_gym.learning.portfolio import learn_starts

    check_folder(Path(output), ())
    with chatter_aside():
        gain = learn_starts(benchmarks or _SHIPPED_PROGRAMS, Path(output), evaluations, iterations, jobs)
    click.echo(f"The portfolio makes these programs {gain:.2f}x as fast as -O3. Wrote {click.format_filename(output)}")
