"""`hls-gym vocabulary`."""

import os
from pathlib import Path

import click

from hls_gym.benchmarks import find_benchmarks
from hls_gym.files import write_files
from hls_gym.progress import tracked
from hls_service.errors import InputError

MAX_PROGRAMS = 100_000
_SHIPPED_PROGRAMS = ("kernels-v0", *(f"generator://csmith-v0/{seed}" for seed in range(100)))


@click.command()
@click.argument("benchmarks", nargs=-1, metavar="[BENCHMARK]...")
@click.option("-o", "--output", required=True, metavar="FILE", help="The .npz file to write.")
@click.option("--width", default=300, type=click.IntRange(1, 4096), show_default=True, help="Of each vector.")
@click.option("--seed", default=0, type=click.IntRange(0), show_default=True, help="Seed of the training.")
def vocabulary(benchmarks: tuple[str, ...], output: str, width: int, seed: int) -> None:
    """Train an IR2Vec vocabulary on benchmarks, files or datasets.

    With none, it trains on what the shipped one was: the bundled kernels and 100 Csmith programs.
    """
    from hls_gym.embeddings.training import collect_triples, train

    path = Path(output)
    if path.is_dir() or not os.access(path.parent, os.W_OK) or path.suffix != ".npz":
        raise InputError(f"cannot write {path}. Name a file that ends in .npz, in a writable folder.")
    programs = find_benchmarks(benchmarks or _SHIPPED_PROGRAMS)
    if len(programs) > MAX_PROGRAMS:
        raise InputError(f"the limit is {MAX_PROGRAMS:,} programs. Of a generator, name the seeds that you want.")
    counts = collect_triples(tracked("reading", programs), seed)
    trained, accuracy = train(counts, width, seed)
    write_files({path: trained.to_bytes()})
    click.echo(f"Trained on {counts.sum():,} triples from {len(programs):,} programs.")
    click.echo(f"{accuracy:.1%} of true triples rank above a false one. Wrote {click.format_filename(path)}")
