"""Rebuilds the shipped policies: `python -m hls_gym.shrink.training FOLDER`. docs/size-environment.md has the rest."""

from __future__ import annotations

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import click

from hls_gym.benchmarks import Benchmark, make_benchmark
from hls_gym.envs.size import ENVIRONMENT
from hls_gym.envs.strategy import Strategy
from hls_gym.files import write_files
from hls_gym.learning import train
from hls_gym.progress import LOG_SECONDS, status_bar
from hls_gym.shrink.shrinker import LEARNT
from hls_service.cpu.measurement import measure
from hls_service.cpu.program import Program
from hls_service.cpu.targets import AARCH64, TARGETS, X86, Target
from hls_service.errors import HlsGymError

EPISODES = 67  # of 15 steps, which makes the paper's 1,005 an iteration
# The paper gives the rate and the network. The rest suits a run of minutes, where its own took 16 hours.
DOUBLE_DQN = {
    **{"lr": 1e-4, "hidden": 64, "n_step": 1, "gamma": 0.9, "batch": 128, "updates": 500, "memory": 50_000},
    **{"target_network_update_freq": 250, "final_epsilon": 0.1},
}
# IR2Vec cannot see a choice in the code generator, so these policies also see which actions they have taken.
_BEYOND = {"passes": "beyond-oz", "start": "Oz", "strategy": Strategy(("Ir2Vec", "ActionHistogram"))}
POLICIES: dict[str, dict[str, Any]] = {
    **{target: {**_BEYOND, "target": target} for target in TARGETS},
    **{space: {"passes": space, "target": X86.name} for space in ("manual", "odg")},
}
ITERATIONS = {**dict.fromkeys(POLICIES, 8), "odg": 4}  # its steps take twice as long
FILES_OF_A_PACKAGE, CODE_BYTES = 18, range(200, 2500)  # larger files teach no more, and take longer


def training_files(folder: Path) -> list[Benchmark]:
    """Some from each package that is unpacked in the folder."""
    packages = sorted(path for path in folder.iterdir() if path.is_dir())
    return [benchmark for package in packages for benchmark in islice(_usable(package), FILES_OF_A_PACKAGE)]


def _usable(package: Path) -> Iterator[Benchmark]:
    """Those that compile for both targets without being configured, in a fixed random order."""
    files = [
        file
        for file in sorted(package.rglob("[!.]*.c"))
        if ".pc" not in file.parts and 1000 < file.stat().st_size < 30_000
    ]
    random.Random(0).shuffle(files)
    for file in files:
        benchmark = make_benchmark(file, [package, *sorted(package.glob("**/include"))], "_GNU_SOURCE")
        try:
            if _code_bytes(benchmark, AARCH64) in CODE_BYTES and _code_bytes(benchmark, X86):
                yield benchmark
        except HlsGymError:
            continue


def _code_bytes(benchmark: Benchmark, target: Target) -> int:
    return measure(Program(benchmark.source, target).object_at_oz(benchmark.source.files[0])).code


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--policy", "names", multiple=True, default=list(POLICIES), type=click.Choice(list(POLICIES)))
@click.option("--iterations", type=click.IntRange(1), help="[default: 8, or 4 for odg]")
@click.option("-j", "--jobs", type=int, help="Worker processes.  [default: one a core]")
@click.option("-o", "--output", default=LEARNT, type=Path, metavar="DIR")
def main(folder: Path, names: tuple[str, ...], iterations: int | None, jobs: int | None, output: Path) -> None:
    """Train on the source packages that are unpacked in FOLDER."""
    files = training_files(folder)
    click.echo(f"Training on {len(files)} files.")
    for name in names:
        length = iterations or ITERATIONS[name]
        with status_bar(name, LOG_SECONDS) as show:
            result = train(
                files,
                agent="dqn",
                environment=ENVIRONMENT,
                episodes=EPISODES,
                iterations=length,
                jobs=jobs,
                agent_settings={**DOUBLE_DQN, "exploration": max(3 * length // 4, 1)},
                on_progress=lambda done, run: show(done, f"{run.last.mean_reward:.2%} of the bytes saved"),
                **POLICIES[name],
            )
        assert result.policy
        write_files({output / f"{name}.npz": result.policy.to_bytes()})
        click.echo(f"{name}: {result.run.last.evaluations:,} steps in {result.run.last.seconds:,.0f} seconds.")


if __name__ == "__main__":
    main()
