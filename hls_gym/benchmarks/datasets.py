"""Datasets, and the look-up of whatever a user may name a benchmark by."""

import difflib
import os
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from importlib import resources
from pathlib import Path

from hls_gym.benchmarks.benchmark import Benchmark, PathLike, benchmark_from_file_uri, make_benchmark
from hls_service.errors import InputError
from hls_service.hls.program import Source

SCHEME = "benchmark://"

BenchmarkLike = Benchmark | PathLike


class Dataset:
    """A folder in which every C file is a program."""

    def __init__(self, folder: Path) -> None:
        self.name = SCHEME + folder.name
        self.folder = folder

    @cached_property
    def _by_name(self) -> dict[str, Benchmark]:
        files = sorted(self.folder.glob("*.c"))
        return {file.stem: Benchmark(f"{self.name}/{file.stem}", Source((file,))) for file in files}

    def benchmark(self, uri: str) -> Benchmark:
        """By URI, or by the last part of it."""
        name = uri.removeprefix(f"{self.name}/")
        if name not in self._by_name:
            raise InputError(f"{self.name} has no benchmark {name!r}. {_advice(name, self._by_name)}")
        return self._by_name[name]

    def benchmarks(self) -> Iterator[Benchmark]:
        return iter(self._by_name.values())

    def benchmark_uris(self) -> Iterator[str]:
        return map(str, self)

    __getitem__ = benchmark
    __iter__ = benchmarks

    def __len__(self) -> int:
        return len(self._by_name)

    def __repr__(self) -> str:
        return self.name


class Datasets:
    """All datasets, as `env.datasets`.

    >>> Datasets()["kernels-v0"]["fir"].uri
    'benchmark://kernels-v0/fir'
    """

    def dataset(self, name: str) -> Dataset:
        name = name.removeprefix(SCHEME).rstrip("/")
        if name not in _bundled():
            raise InputError(f"there is no dataset {name!r}. {_advice(name, _bundled())}")
        return _bundled()[name]

    def datasets(self) -> Iterator[Dataset]:
        return iter(_bundled().values())

    def benchmark(self, uri: str) -> Benchmark:
        return find_benchmark(uri)

    def benchmarks(self) -> Iterator[Benchmark]:
        return (benchmark for dataset in self for benchmark in dataset)

    def benchmark_uris(self) -> Iterator[str]:
        return map(str, self.benchmarks())

    __getitem__ = dataset
    __iter__ = datasets

    def __contains__(self, name: str) -> bool:
        return name.removeprefix(SCHEME).rstrip("/") in _bundled()

    def __len__(self) -> int:
        return len(_bundled())


def is_uri(name: str) -> bool:
    """Like `kernels-v0/fir`, a URI may leave out `benchmark://`, unless a file has that path."""
    return "://" in name or (name.partition("/")[0] in Datasets() and not os.path.isfile(name))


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
    if name.startswith("file://"):
        return benchmark_from_file_uri(name)
    if "://" in name.removeprefix(SCHEME):
        raise InputError(f"{name}: a benchmark's URI starts with {SCHEME} or file://.")
    dataset, _, benchmark = name.removeprefix(SCHEME).partition("/")
    return Datasets()[dataset][benchmark]


def find_benchmarks(names: BenchmarkLike | Iterable[BenchmarkLike]) -> list[Benchmark]:
    """The benchmarks of a dataset, or of a list of benchmarks and datasets."""
    found: list[Benchmark] = []
    for name in [names] if isinstance(names, str | os.PathLike | Benchmark) else names:
        if isinstance(name, str) and name in Datasets():
            found += Datasets()[name]
        else:
            found += name if isinstance(name, Dataset) else [find_benchmark(name)]
    if not found:
        raise InputError("the list of benchmarks is empty.")
    return found


@cache
def _bundled() -> dict[str, Dataset]:
    data = Path(str(resources.files("hls_gym.data")))
    return {folder.name: Dataset(folder) for folder in sorted(data.glob("*-v[0-9]*"))}


def _advice(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, list(known), n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."
