"""A user's program, compiled and ready to send to a worker."""

from __future__ import annotations

import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hls_service.errors import InputError
from hls_service.hls.compiling import compile_all, own_inputs
from hls_service.hls.pragmas import is_unmodelled
from hls_service.hls.source import Source, check_defines
from hls_service.hls.target import clang_flags
from hls_service.hls.testbench.job import Kernel, run_testbench
from hls_service.llvm.clang import Unit, unoptimised_flags
from hls_service.llvm.toolchain import find_toolchain
from hls_service.service import Service, shared_service

if TYPE_CHECKING:
    from hls_service import worker
    from hls_service.hls.evaluator import Evaluator

DEFAULT_CLOCK_NS = 5.0
MIN_CLOCK_NS, MAX_CLOCK_NS = 0.1, 1000.0


class CompiledSource(ABC):
    """A source after clang, with the clock period to schedule it for. `key` identifies all of it."""

    kernel: Kernel | None = None  # if there is a testbench
    unmodelled: tuple[str, ...] = ()  # the pragmas that ask for hardware which we do not build

    def __init__(self, source: Source, clock_ns: float | None = None, service: Service | None = None) -> None:
        """The clock is by default the project's, or 5 ns. A testbench runs in a worker of `service`."""
        if not source.files:
            raise InputError("a program needs at least one file.")
        if source.tb_args and not (source.has_testbench or source.project):
            raise InputError("only a testbench takes arguments. Name the function that it tests with --top.")
        if source.project and not source.top:
            raise InputError(f"{source.origin} names no top function. Name it with --top.")
        check_defines(source.defines)
        self.clock_ns = clock_for(source, clock_ns)
        self.warnings = list(source.project.warnings if source.project else ())
        self.units = self._compile(source, service)
        key = hashlib.sha256(os.fsencode(f"{self.clock_ns!r} {self.installation()}"))
        for unit in self.units:
            key.update(unit.ir)
        for table in self.kernel.recording[:2] if self.kernel else ():
            key.update(table.tobytes())
        self.key = key.hexdigest()
        self._inputs = list(map(str, own_inputs(self.units)))
        self._stamps = stamps_of(self._inputs)

    @abstractmethod
    def _compile(self, source: Source, service: Service | None) -> list[Unit]: ...

    @abstractmethod
    def load(self) -> worker.Evaluator:
        """Called in the worker."""

    @staticmethod
    @abstractmethod
    def installation() -> Path:
        """Where this back end's tools are. Raises `ToolError` if they are missing."""

    def is_current(self) -> bool:
        """Whether the files, their headers and the testbench's data are still as they were."""
        return stamps_of(self._inputs) == self._stamps

    def facts(self, call_cycles: Sequence[int]) -> dict[str, Any]:
        """What the JSON of a result says besides its cost."""
        calls = {"top": self.kernel.name, "call_cycles": list(call_cycles)} if self.kernel else {}
        caveat = {"not_modelled": list(self.unmodelled), "note": self.caveat} if self.unmodelled else {}
        return {"clock_ns": self.clock_ns, **calls, **caveat}

    @property
    def caveat(self) -> str | None:
        """To be said beside any result."""
        asked = ", ".join(self.unmodelled)
        text = f"The source asks for {asked}, which we do not model, so this is no comparison with the vendor's design."
        return text if asked else None


class Program(CompiledSource):
    """For the built-in back end."""

    is_for_vitis = False

    def _compile(self, source: Source, service: Service | None) -> list[Unit]:
        if source.has_testbench:
            with shared_service() as shared:
                self.kernel, parts = run_testbench(source, service or shared)
            self.warnings += self.kernel.warnings
            self._note_pragmas(source, (part.pragmas for part in parts))
            units = [unit for part in parts for unit in part[:2] if isinstance(unit, Unit)]
            return [Unit(source.origin.name, self.kernel.bitcode, (*own_inputs(units), *self.kernel.data))]
        flags = [*clang_flags(), *unoptimised_flags()]
        compiled = compile_all([(file, [*flags, *source.listed(file).flags, *source.flags]) for file in source.files])
        self.is_for_vitis = any(it.is_for_vitis for it in compiled)
        self._note_pragmas(source, (it.pragmas for it in compiled))
        return [it.unit for it in compiled]

    def _note_pragmas(self, source: Source, pragmas: Iterable[Iterable[str]]) -> None:
        asked = [(name, False) for names in pragmas for name in names]
        asked += [(it.name, it.has("off")) for it in (source.project.directives if source.project else ())]
        self.unmodelled = tuple(sorted({name for name, is_off in asked if is_unmodelled(name, is_off)}))

    @staticmethod
    def installation() -> Path:
        return find_toolchain().prefix

    def load(self) -> Evaluator:
        from hls_service.hls.evaluator import Evaluator

        return Evaluator(self)


def clock_for(source: Source, clock_ns: float | None) -> float:
    if clock_ns is None:
        clock_ns = (source.project and source.project.clock_ns) or DEFAULT_CLOCK_NS
    return check_clock(clock_ns)


def check_clock(clock_ns: float) -> float:
    if not isinstance(clock_ns, Real) or not MIN_CLOCK_NS <= clock_ns <= MAX_CLOCK_NS:
        raise InputError(f"the clock period must be {MIN_CLOCK_NS} to {MAX_CLOCK_NS:g} ns, not {clock_ns!r}.")
    return float(clock_ns)


def stamps_of(paths: Iterable[str]) -> list[tuple[int, int]] | None:
    try:
        return [(status.st_ctime_ns, status.st_size) for status in map(os.stat, paths)]
    except OSError:
        return None
