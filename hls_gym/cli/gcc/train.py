"""`hls-gym gcc train`."""

from pathlib import Path

import click

from hls_gym.cli.options import compiler_options, gcc_option
from hls_gym.cli.printing import print_table
from hls_gym.files import write_files
from hls_gym.search.results import check_folder
from hls_service.gcc.toolchain import find_gcc
from hls_service.hls.source import Source


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@gcc_option
@compiler_options
@click.option("--trials", default=80, type=click.IntRange(1), show_default=True, help="For each function and goal.")
@click.option("--seed", default=0, show_default=True, help="Seed of the search.")
@click.option("-o", "--output", required=True, type=Path, metavar="FILE", help="For the model, as JSON.")
def train(
    files: tuple[str, ...],
    compiler: str,
    include_dirs: tuple[str, ...],
    defines: tuple[str, ...],
    output: Path,
    **options: int,
) -> None:
    """Train the model that proposes each function's first orders.

    Each FILE is C or C++, or a dataset such as kernels-v0. Nothing is linked or run.
    """
    from hls_gym.benchmarks import Datasets
    from hls_gym.gcc.training import Training

    datasets = Datasets()
    parts = (
        [f for b in datasets[name].benchmarks() for f in b.source.files] if name in datasets else [Path(name)]
        for name in files
    )
    source = Source(tuple(file for part in parts for file in part), tuple(map(Path, include_dirs)), defines)
    check_folder(output.parent, source.files, [output.name])
    proposer, scores = Training(find_gcc(compiler), source, **options).train()
    write_files({output: proposer.to_bytes()})
    header = ("saved on files left out", "first proposal", "best on average", "best proposal", "search")
    print_table(header, ([str(goal), *(f"{share:.1%}" for share in score)] for goal, score in scores.items()))
