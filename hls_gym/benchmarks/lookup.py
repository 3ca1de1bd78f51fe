"""The look-up of whatever a user may name a benchmark, or many of them, by."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from hls_gym.benchmarks.benchmark import Benchmark, make_benchmark
from hls_gym.benchmarks.csmith import SEEDS
from hls_gym.benchmarks.dataset import Dataset
from hls_gym.benchmarks.datasets import SCHEMES, Datasets
from hls_gym.benchmarks.options import NO_OPTIONS, Options, PathLike
from hls_service.errors import InputError
from hls_service.projects.reading import project_file_in

BenchmarkLike = Benchmark | PathLike


def is_uri(name: str) -> bool:
    """Like `kernels-v0/fir`, a URI may leave out `benchmark://`, unless a file has that path."""
    return "://" in name or (
        not os.path.isfile(name) and not _is_project(name) and name.partition("/")[0] in Datasets()
    )


def _is_project(name: str) -> bool:
    return os.path.isdir(name) and project_file_in(name) is not None


def find_benchmark(name: BenchmarkLike, options: Options = NO_OPTIONS) -> Benchmark:
    """The benchmark for a URI, or for the path of a file or a project."""
    if isinstance(name, Benchmark):
        return name.with_options(options) if options else name
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"a benchmark is a URI or a path, not {name!r}. For several files, use `make_benchmark`.")
    if not isinstance(name, str) or not is_uri(name):
        if not os.path.exists(name):
            raise InputError(f"{name}: no such file. A bundled benchmark is named like kernels-v0/fir.")
        return make_benchmark(name, **vars(options))
    if "://" in name and not name.startswith((*SCHEMES, "file://")):
        raise InputError(f"{name}: a benchmark's URI starts with {', '.join(SCHEMES)} or file://.")
    return Datasets().benchmark(name).with_options(options)


def find_benchmarks(
    names: BenchmarkLike | Iterable[BenchmarkLike | Dataset], options: Options = NO_OPTIONS, with_data: bool = True
) -> Sequence[Benchmark]:
    """The usable benchmarks of a dataset, or of a list of benchmarks and datasets, to draw from.

    Unless `with_data`, a dataset's projects are left out: their testbenches need their files and arguments.
    """
    entries = [names] if isinstance(names, str | os.PathLike | Benchmark | Dataset) else names
    parts = [_usable(entry, options, with_data) for entry in entries]
    if not parts:
        raise InputError("the list of benchmarks is empty.")
    if any(len(part) == SEEDS for part in parts):
        return parts[0] if len(parts) == 1 else _InTurn(parts)
    return [benchmark for part in parts for benchmark in part]


def _usable(entry: BenchmarkLike | Dataset, options: Options, with_data: bool) -> Sequence[Benchmark]:
    if isinstance(entry, str) and entry in Datasets():
        entry = Datasets()[entry]
    if not isinstance(entry, Dataset):
        return [find_benchmark(entry, options)]
    usable = entry.usable(options)
    if with_data or len(usable) == SEEDS:
        return usable
    if plain := [benchmark for benchmark in usable if not benchmark.source.project]:
        return plain
    raise InputError(f"{entry.short_name} has only HLS projects, which this environment cannot run.")


class _InTurn(Sequence[Benchmark]):
    """Gives each part an equal share, because an endless one would otherwise crowd out the rest."""

    def __init__(self, parts: Sequence[Sequence[Benchmark]]) -> None:
        self._parts = parts

    def __len__(self) -> int:
        return len(self._parts) * SEEDS

    def __getitem__(self, index: Any) -> Any:
        position, turn = divmod(range(len(self))[index], len(self._parts))
        return self._parts[turn][position % len(self._parts[turn])]
