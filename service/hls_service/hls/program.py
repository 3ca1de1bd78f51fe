"""A user's program, compiled and ready to send to a worker."""

from __future__ import annotations

import hashlib
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

from hls_service.errors import InputError
from hls_service.hls.own_routines import own_routines
from hls_service.hls.target import HEADERS, clang_flags
from hls_service.llvm.clang import Unit, compile_file, is_ir, unoptimised_flags
from hls_service.llvm.toolchain import find_toolchain

if TYPE_CHECKING:
    from hls_service import worker
    from hls_service.hls.evaluator import Evaluator

DEFAULT_CLOCK_NS = 5.0
MIN_CLOCK_NS, MAX_CLOCK_NS = 0.1, 1000.0


@dataclass(frozen=True)
class Source:
    """The files of one program, with its `-I` folders and `-D` definitions."""

    files: tuple[Path, ...]
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()

    @property
    def flags(self) -> list[str]:
        return [
            *(f"-I{folder.absolute()}" for folder in self.include_dirs),
            *(f"--define-macro={d}" for d in self.defines),
        ]


class CompiledSource(ABC):
    """A source after clang, with the clock period to schedule it for. `key` identifies all of it."""

    def __init__(self, source: Source, clock_ns: float = DEFAULT_CLOCK_NS) -> None:
        if not source.files:
            raise InputError("a program needs at least one file.")
        check_defines(source.defines)
        self.clock_ns = check_clock(clock_ns)
        self.units = self._compile(source)
        settings = os.fsencode(f"{self.clock_ns!r} {self.installation()}")
        self.key = hashlib.sha256(settings + b"".join(u.ir for u in self.units)).hexdigest()
        self._inputs = list(map(str, _own_inputs(self.units)))
        self._stamps = stamps_of(self._inputs)

    @abstractmethod
    def _compile(self, source: Source) -> list[Unit]: ...

    @abstractmethod
    def load(self) -> worker.Evaluator:
        """Called in the worker."""

    @staticmethod
    @abstractmethod
    def installation() -> Path:
        """Where this back end's tools are. Raises `ToolError` if they are missing."""

    def is_current(self) -> bool:
        """Whether the files and their headers are still as they were compiled."""
        return stamps_of(self._inputs) == self._stamps


class Program(CompiledSource):
    """For the built-in back end."""

    def _compile(self, source: Source) -> list[Unit]:
        flags = [*clang_flags(), *unoptimised_flags(), *source.flags]
        units = [compile_file(file, flags) for file in source.files]
        if own := own_routines(path for path in _own_inputs(units) if not is_ir(path)):
            return [compile_file(file, [*flags, *(f"-fno-builtin-{name}" for name in own)]) for file in source.files]
        return units

    @staticmethod
    def installation() -> Path:
        return find_toolchain().prefix

    def load(self) -> Evaluator:
        from hls_service.hls.evaluator import Evaluator

        return Evaluator(self)


def _own_inputs(units: list[Unit]) -> list[Path]:
    """The user's files, without our headers and clang's."""
    ours = (HEADERS, find_toolchain().prefix / "lib" / "clang")
    return [path for unit in units for path in unit.inputs if not any(map(path.is_relative_to, ours))]


def check_defines(defines: Iterable[str]) -> None:
    for define in defines:
        if not re.match(r"[A-Za-z_]\w*($|[=(])", define):
            raise InputError(f"-D {define!r} is not a macro. Write NAME or NAME=VALUE.")


def check_clock(clock_ns: float) -> float:
    if not isinstance(clock_ns, Real) or not MIN_CLOCK_NS <= clock_ns <= MAX_CLOCK_NS:
        raise InputError(f"the clock period must be {MIN_CLOCK_NS} to {MAX_CLOCK_NS:g} ns, not {clock_ns!r}.")
    return float(clock_ns)


def stamps_of(paths: Iterable[str]) -> list[tuple[int, int]] | None:
    try:
        return [(status.st_ctime_ns, status.st_size) for status in map(os.stat, paths)]
    except OSError:
        return None
