"""The look-up of whatever a user may name a benchmark, or many of them, by."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from hls_gym.benchmarks.benchmark import Benchmark, PathLike, make_benchmark
from hls_gym.benchmarks.csmith import SEEDS
from hls_gym.benchmarks.dataset import Dataset
from hls_gym.benchmarks.datasets import SCHEMES, Datasets
from hls_service.errors import InputError

BenchmarkLike = Benchmark | PathLike


def is_uri(name: str) -> bool:
    """Like `kernels-v0/fir`, a URI may leave out `benchmark://`, unless a file has that path."""
    return "://" in name or (not os.path.isfile(name) and name.partition("/")[0] in Datasets())


def find_benchmark(name: BenchmarkLike) -> Benchmark:
    """The benchmark for a URI or a path."""
    if isinstance(name, Benchmark):
        return name
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"a benchmark is a URI or a path, not {name!r}. For several files, use `make_benchmark`.")
    if not isinstance(name, str) or not is_uri(name):
        if not os.path.exists(name):
            raise InputError(f"{name}: no such file. A bundled benchmark is named like kernels-v0/fir.")
        return make_benchmark(name)
    if "://" in name and not name.startswith((*SCHEMES, "file://")):
        raise InputError(f"{name}: a benchmark's URI starts with {', '.join(SCHEMES)} or file://.")
    return Datasets().benchmark(name)


def find_benchmarks(names: BenchmarkLike | Iterable[BenchmarkLike | Dataset]) -> Sequence[Benchmark]:
    """The usable benchmarks of a dataset, or of a list of benchmarks and datasets, to draw from."""
    entries = [names] if isinstance(names, str | os.PathLike | Benchmark | Dataset) else names
    parts = list(map(_usable, entries))
    if not parts:
        raise InputError("the list of benchmarks is empty.")
    if any(len(part) == SEEDS for part in parts):
        return parts[0] if len(parts) == 1 else _InTurn(parts)
    return [benchmark for part in parts for benchmark in part]


def _usable(entry: BenchmarkLike | Dataset) -> Sequence[Benchmark]:
    if isinstance(entry, str) and entry in Datasets():
        entry = Datasets()[entry]
    return entry.usable() if isinstance(entry, Dataset) else [find_benchmark(entry)]


class _InTurn(Sequence[Benchmark]):
    """Gives each part an equal share, because an endless one would otherwise crowd out the rest."""

    def __init__(self, parts: Sequence[Sequence[Benchmark]]) -> None:
        self._parts = parts

    def __len__(self) -> int:
        return len(self._parts) * SEEDS

    def __getitem__(self, index: Any) -> Any:
        position, turn = divmod(range(len(self))[index], len(self._parts))
        return self._parts[turn][position % len(self._parts[turn])]
