"""Our benchmarks and datasets as CompilerGym's, and back."""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from compiler_gym import datasets
from compiler_gym.errors import ValidationError
from compiler_gym.service.proto import Benchmark as BenchmarkMessage

from hls_gym import benchmarks
from hls_gym.compiler_gym.errors import UnknownName
from hls_service.errors import EvaluationError, InputError


class Benchmark(datasets.Benchmark):
    """One of ours, with a parsed URI and with validation."""

    def __init__(self, ours: benchmarks.Benchmark) -> None:
        super().__init__(BenchmarkMessage(uri=ours.uri), [_check_behaviour])
        self.ours = ours

    @property
    def sources(self) -> list[datasets.BenchmarkSource]:
        files = [datasets.BenchmarkSource(file.name, file.read_bytes()) for file in self.ours.source.files]
        return [*files, *super().sources]

    def ivalidate(self, env: Any) -> Iterator[ValidationError]:
        # CompilerGym would wait for its thread pool here, which `validate_states` may have filled with our callers.
        for callback in self.validation_callbacks():
            yield from callback(env) or ()


def _check_behaviour(env: Any) -> Iterator[ValidationError]:
    """Every score comes from a run that is compared with the unoptimised program's."""
    ours = env.unwrapped.pass_env
    try:
        env.observation.evaluate(ours.REWARDS[ours.reward_space])
    except EvaluationError as error:
        yield ValidationError(type=error.error_type, data={"details": str(error)})


class Collection:
    """A dataset, or all of them. It has the calls of ours, and translates what goes in and comes out."""

    def __init__(self, ours: Any) -> None:
        self.ours = ours

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = getattr(self.ours, name)
        return partial(_call, value) if callable(value) else to_theirs(value)

    def __getitem__(self, name: Any) -> Any:
        return _call(self.ours.__getitem__, name)

    def __contains__(self, name: Any) -> bool:
        return to_ours(name) in self.ours

    def __iter__(self) -> Iterator[Any]:
        return to_theirs(iter(self.ours))

    def __len__(self) -> int:
        return len(self.ours)

    def __bool__(self) -> bool:
        return bool(self.ours)

    def __eq__(self, other: object) -> bool:
        return self.ours == to_ours(other)

    def __hash__(self) -> int:
        return hash(self.ours)

    def __repr__(self) -> str:
        return repr(self.ours)


def find_benchmark(name: Any) -> Benchmark:
    """The benchmark for a URI, a path, or a benchmark of either kind."""
    return name if isinstance(name, Benchmark) else _call(benchmarks.find_benchmark, name)


def preprocessor_options(copt: Sequence[str]) -> dict[str, Any]:
    """The keywords of our `make_benchmark` for the compiler flags that CompilerGym's takes."""
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    parser.add_argument("-I", dest="include_dirs", action="append", default=argparse.SUPPRESS)
    parser.add_argument("-D", dest="defines", action="append", default=argparse.SUPPRESS)
    try:
        options, others = parser.parse_known_args([str(flag) for flag in copt])
    except argparse.ArgumentError as error:
        raise InputError(f"`copt`: {error}.") from None
    if others:
        raise InputError(f"`copt` takes only -I and -D, not {others[0]!r}. The environment chooses the other flags.")
    return vars(options)


def to_ours(value: Any) -> Any:
    if isinstance(value, Benchmark | Collection):
        return value.ours
    if isinstance(value, datasets.Benchmark | datasets.BenchmarkUri):
        return str(value)
    if isinstance(value, list | tuple | Iterator):
        return [to_ours(item) for item in value]
    return value


def to_theirs(value: Any) -> Any:
    if isinstance(value, benchmarks.Benchmark):
        return Benchmark(value)
    if isinstance(value, benchmarks.Dataset | benchmarks.Datasets):
        return Collection(value)
    return map(to_theirs, value) if isinstance(value, Iterator) else value


def _call(function: Any, *arguments: Any, with_deprecated: bool = False, **keywords: Any) -> Any:
    """No dataset of ours is deprecated."""
    try:
        return to_theirs(function(*to_ours(arguments), **{key: to_ours(value) for key, value in keywords.items()}))
    except InputError as error:
        raise UnknownName(str(error)) from None
