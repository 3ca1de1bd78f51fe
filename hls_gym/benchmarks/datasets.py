"""All datasets, as `env.datasets`."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from hls_gym.benchmarks import store
from hls_gym.benchmarks.benchmark import Benchmark, benchmark_from_file_uri, split_options
from hls_gym.benchmarks.csmith import CsmithDataset
from hls_gym.benchmarks.dataset import SCHEME, BundledDataset, Dataset, ExternalDataset, FolderDataset, advice
from hls_gym.benchmarks.options import PathLike, make_options
from hls_gym.benchmarks.stored import StoredDataset, Suite, UserDataset
from hls_service.errors import InputError
from hls_service.legup import installation

if TYPE_CHECKING:
    from numpy.random import Generator

SCHEMES = (SCHEME, CsmithDataset.scheme)
_PACKAGE = Path(__file__).parents[1]
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.with_name("datasets")  # in a checkout
_SUITES = _DATA / "suites.json"
_MAX_NAME_BYTES = 80  # even if every byte is escaped, it fits a folder's name


@cache
def _built_in() -> dict[str, Dataset]:
    datasets = [
        BundledDataset(_DATA / "kernels-v0", "Small kernels that come with hls-gym"),
        CsmithDataset(),
        ExternalDataset(
            "legup-v0",
            "Three of the examples that come with LegUp",
            "LegUp's own",
            setting=installation.SETTING,
            under="examples",
            subfolders=["matrixmultiply", "dhrystone", "qsort"],
        ),
        *(Suite(**suite) for suite in json.loads(_SUITES.read_text())),
    ]
    return {dataset.short_name: dataset for dataset in datasets}


class Datasets:
    """All datasets, installed or not.

    >>> Datasets()["kernels-v0"]["fir"].uri
    'benchmark://kernels-v0/fir'
    """

    def dataset(self, name: str | Dataset) -> Dataset:
        short_name = _short_name(name)
        if short_name not in self:
            known = (dataset.short_name for dataset in self)
            raise InputError(f"there is no dataset {short_name!r}. {advice(short_name, known)}")
        return _built_in().get(short_name) or UserDataset(short_name)

    def datasets(self) -> Iterator[Dataset]:
        return map(self.dataset, dict.fromkeys([*_built_in(), *store.stored_names()]))

    def benchmark(self, uri: str) -> Benchmark:
        if str(uri).startswith("file://"):
            return benchmark_from_file_uri(str(uri))
        name, _, rest = _without_scheme(str(uri)).partition("/")
        rest, options = split_options(rest)
        return self.dataset(name).benchmark(rest).with_options(options)

    def benchmarks(self) -> Iterator[Benchmark]:
        return map(self.benchmark, self.benchmark_uris())

    def random_benchmark(self, random_state: Generator | int | None = None, weighted: bool = False) -> Benchmark:
        """A usable one, of the datasets that are installed and have an end. `weighted` favours the larger."""
        from numpy.random import default_rng

        rng = default_rng(random_state)
        datasets = [d for d in self if isinstance(d, FolderDataset) and d.size and d.size > len(d.problems())]
        datasets = [d for d in datasets for _ in range(len(d.usable()) if weighted else 1)]
        return datasets[int(rng.integers(len(datasets)))].random_benchmark(rng)

    @property
    def size(self) -> int:
        return len(self)

    def benchmark_uris(self) -> Iterator[str]:
        """Those of the datasets that are installed and have an end."""
        return (uri for dataset in self if dataset.size for uri in dataset.benchmark_uris())

    def install(
        self,
        name: str,
        mirror: PathLike | None = None,
        include_dirs: PathLike | Iterable[PathLike] = (),
        defines: str | Iterable[str] = (),
        top: str | None = None,
        tb_args: str | Iterable[str] | None = None,
    ) -> Dataset:
        """Download a public suite, from its own address or from a git repository that mirrors it."""
        dataset, options = self.dataset(name), make_options(include_dirs, defines, top, tb_args)
        if isinstance(dataset, Suite):
            dataset.install(mirror, options)
        elif mirror or options:
            raise InputError(f"{dataset.short_name} is not downloaded, so it takes no --from, -I, -D or --top.")
        else:
            dataset.install()
        return dataset

    def add(
        self,
        name: str,
        folder: PathLike,
        include_dirs: PathLike | Iterable[PathLike] = (),
        defines: str | Iterable[str] = (),
        top: str | None = None,
        tb_args: str | Iterable[str] | None = None,
    ) -> Dataset:
        """Make a dataset of a copy of the user's folder. Adding the same folder again takes a new copy."""
        name = _short_name(name)
        if name in _built_in():
            raise InputError(f"{name} is the name of a built-in dataset. Choose another.")
        if not name.isprintable() or not 0 < len(name.encode()) <= _MAX_NAME_BYTES or "/" in name or name[0] in ".-":
            raise InputError(
                f"{name!r} cannot name a dataset. "
                f"Use 1 to {_MAX_NAME_BYTES} bytes of text with no slash, and no dot or dash at the start."
            )
        dataset = UserDataset(name)
        dataset.copy(folder, make_options(include_dirs, defines, top, tb_args))
        return dataset

    def remove(self, name: str | Dataset) -> None:
        """Delete a downloaded suite, or our copy of a user's folder."""
        dataset = self.dataset(name)
        if not isinstance(dataset, StoredDataset):
            raise InputError(f"{dataset.short_name} is built in, and cannot be removed.")
        dataset.uninstall()

    __getitem__ = dataset
    __iter__ = datasets

    def __contains__(self, name: object) -> bool:
        if not isinstance(name, str | Dataset):
            return False
        return _short_name(name) in _built_in() or store.is_stored(_short_name(name))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _without_scheme(uri: str) -> str:
    return uri.partition("://")[2] if uri.startswith(SCHEMES) else uri


def _short_name(name: str | Dataset) -> str:
    return _without_scheme(str(name)).rstrip("/")
