"""What every dataset can do, and the datasets that are read from a folder where it is."""

from __future__ import annotations

import difflib
import os
import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hls_gym.benchmarks.benchmark import Benchmark
from hls_gym.benchmarks.options import NO_OPTIONS, Options
from hls_service.errors import InputError
from hls_service.hls.source import Source

if TYPE_CHECKING:
    from numpy.random import Generator

SCHEME = "benchmark://"
_MAX_CHOICES = 30


class Dataset(ABC):
    """Benchmarks under one name, with the calls of CompilerGym's datasets."""

    scheme = SCHEME
    deprecated = False
    validatable = "Yes"  # as CompilerGym says it: every run's output is checked

    def __init__(self, short_name: str, description: str, license: str) -> None:
        self.short_name = short_name
        self.name = self.scheme + short_name
        self.description = description
        self.license = license
        self.protocol = self.scheme.removesuffix("://")
        self.references: dict[str, str] = {}
        version = short_name.rpartition("-v")[2]
        self.version = int(version) if version.isdecimal() else 0

    @property
    @abstractmethod
    def installed(self) -> bool: ...

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of benchmarks. As in CompilerGym, it is 0 if they are endless or not known yet."""

    @abstractmethod
    def benchmark(self, uri: str) -> Benchmark:
        """By URI, or by what follows the dataset's name in it."""

    @abstractmethod
    def benchmark_uris(self) -> Iterator[str]: ...

    @abstractmethod
    def usable(self, options: Options = NO_OPTIONS) -> Sequence[Benchmark]:
        """The benchmarks that hls-legup-v0 can take, with these options. It is an error if there are none."""

    def install(self) -> None:
        """Download the dataset. If it is not one that we download, say what it lacks, if anything."""
        self.benchmark_uris()

    def benchmarks(self) -> Iterator[Benchmark]:
        return map(self.benchmark, self.benchmark_uris())

    def random_benchmark(self, random_state: Generator | int | None = None) -> Benchmark:
        """One of the usable benchmarks."""
        from numpy.random import default_rng

        usable = self.usable()
        return usable[int(default_rng(random_state).integers(len(usable)))]

    def __getitem__(self, uri: str) -> Benchmark:
        return self.benchmark(uri)

    def __iter__(self) -> Iterator[Benchmark]:
        return self.benchmarks()

    def __len__(self) -> int:
        return self.size

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset | str) and self.name == str(other)

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name


class Contents(NamedTuple):
    """What was found in a folder."""

    root: Path
    programs: dict[str, Source]
    digests: dict[Path, str | None]  # of every source, and every header that one includes


class FolderDataset(Dataset):
    """A dataset of the programs in a folder."""

    @abstractmethod
    def contents(self) -> Contents:
        """Raises an `InputError` that says what to do if the dataset is not installed."""

    @property
    def size(self) -> int:
        return len(self.contents().programs) if self.installed else 0

    def benchmark(self, uri: str) -> Benchmark:
        programs = self.contents().programs
        name = str(uri).removeprefix(f"{self.name}/")
        # `gemm` will do for `linear-algebra/blas/gemm`.
        matches = [name] if name in programs else [other for other in programs if other.endswith(f"/{name}")]
        if len(matches) != 1:
            raise InputError(f"{self.name} has no benchmark {name!r}. {advice(name, matches or programs)}")
        return Benchmark(f"{self.name}/{matches[0]}", programs[matches[0]])

    def benchmark_uris(self) -> Iterator[str]:
        return (f"{self.name}/{name}" for name in self.contents().programs)

    def problems(self, options: Options = NO_OPTIONS) -> dict[str, str]:
        """Why hls-legup-v0 cannot take a program, by the name of each that it cannot."""
        from hls_gym.benchmarks.usability import find_problems

        programs = {name: options.over(source) for name, source in self.contents().programs.items()}
        return find_problems(self.contents()._replace(programs=programs))

    def usable(self, options: Options = NO_OPTIONS) -> Sequence[Benchmark]:
        problems = self.problems(options)
        if names := [name for name in self.contents().programs if name not in problems]:
            return [self.benchmark(name).with_options(options) for name in names]
        raise InputError(
            f"hls-legup-v0 can take none of the programs of {self.short_name}. "
            f"Run `{command('list', self.short_name, *options.words())}` to see why."
        )


class BundledDataset(FolderDataset):
    """A folder of our own, in which every C file is a usable program. That needs no search and no check."""

    installed = True

    def __init__(self, folder: Path, description: str) -> None:
        super().__init__(folder.name, description, "Apache-2.0")
        self.folder = folder

    @cached_property
    def _contents(self) -> Contents:
        return Contents(self.folder, {file.stem: Source((file,)) for file in sorted(self.folder.glob("*.c"))}, {})

    def contents(self) -> Contents:
        return self._contents

    def problems(self, options: Options = NO_OPTIONS) -> dict[str, str]:
        return super().problems(options) if options else {}


class ExternalDataset(FolderDataset):
    """The programs in some `subfolders` of `$setting/under`, where they came with another tool."""

    def __init__(
        self, short_name: str, description: str, license: str, *, setting: str, under: str, subfolders: Sequence[str]
    ) -> None:
        super().__init__(short_name, description, license)
        self._setting, self._under, self._subfolders = setting, under, subfolders
        self._found: dict[Path, Contents] = {}

    def _root(self) -> Path | None:
        value = os.environ.get(self._setting, "")
        root = Path(os.path.abspath(os.path.expanduser(value)), self._under)
        return root if value and all(os.path.isdir(root / name) for name in self._subfolders) else None

    @property
    def installed(self) -> bool:
        return self._root() is not None

    def contents(self) -> Contents:
        from hls_gym.benchmarks.discovery import find_programs

        if (root := self._root()) is None:
            wanted = ", ".join(str(Path(self._under, name)) for name in self._subfolders)
            raise InputError(f"{self.short_name} is missing. Set {self._setting} to the folder that holds {wanted}.")
        if root not in self._found:
            self._found[root] = find_programs(root, subfolders=self._subfolders)
        return self._found[root]

    def usable(self, options: Options = NO_OPTIONS) -> Sequence[Benchmark]:
        """All of them: they are for the tool that they came with, whatever the built-in back end makes of them."""
        return [benchmark.with_options(options) for benchmark in self]


def command(*arguments: str) -> str:
    """An `hls-gym datasets` command that can be pasted into a shell."""
    return shlex.join(["hls-gym", "datasets", *arguments])


def advice(name: str, known: Iterable[str]) -> str:
    """What to say after a name that is not among the known ones."""
    names = list(known)
    if close := difflib.get_close_matches(name, names, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(names[:_MAX_CHOICES])}{', ...' if len(names) > _MAX_CHOICES else '.'}"
