"""The client's side: compiles a project's files, and has a worker run its testbench."""

from __future__ import annotations

import contextlib
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hls_service.errors import InputError
from hls_service.hls.compiling import Compiled, compile_all, compile_design, own_text
from hls_service.hls.source import Source
from hls_service.hls.target import host_flags
from hls_service.llvm.clang import Unit, is_source, unoptimised_flags
from hls_service.service import Service

if TYPE_CHECKING:
    from hls_service.hls.testbench.recording import Recording

_SYNTHESIS = "__SYNTHESIS__"
_MAX_SPARE_FILES = 32


class Part(NamedTuple):
    """One file."""

    simulated: Unit
    synthesised: Unit | InputError | None = None  # if that is another text
    is_testbench: bool = False
    pragmas: frozenset[str] = frozenset()


class Kernel(NamedTuple):
    """A top function, with the calls that its testbench made."""

    bitcode: bytes
    symbol: str
    name: str
    recording: Recording
    output: str  # the testbench's
    data: list[Path]  # the files that it seems to read
    warnings: list[str]


class Undefined(InputError):
    """The testbench does not link."""


@dataclass(frozen=True)
class Job:
    source: Source
    parts: list[Part]
    spare: list[Part] = field(default_factory=list)  # to take from if something is undefined
    folder: Path = field(default_factory=Path.cwd)
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))

    def run(self) -> Kernel:
        """Called in the worker."""
        from hls_service.hls.testbench.record import record

        return record(self)


def run_testbench(source: Source, service: Service) -> tuple[Kernel, list[Part]]:
    service.start()
    compiled = compile_all([(path, _flags(source, path, is_simulated=True)) for path in source.files])
    job = Job(source, [_part(source, path, it) for path, it in zip(source.files, compiled, strict=True)])
    try:
        return service.run(job), job.parts
    except Undefined:
        if not (spare := _unlisted_files(source)):
            raise
    return service.run(replace(job, spare=spare)), [*job.parts, *spare]


def _flags(source: Source, path: Path, is_simulated: bool) -> list[str]:
    listed = source.listed(path)
    # Vitis lets every file find the headers that lie beside the others.
    beside = [f"-idirafter{folder}" for folder in dict.fromkeys(file.absolute().parent for file in source.files)]
    mode = listed.simulation_flags if is_simulated else [f"-D{_SYNTHESIS}"]
    names = "-fno-discard-value-names"  # a directive names a label, and a port is named after its argument
    return [*host_flags(), *unoptimised_flags(), names, *listed.flags, *mode, *source.flags, *beside]


def _part(source: Source, path: Path, compiled: Compiled) -> Part:
    listed = source.listed(path)
    differs = listed.simulation_flags or any(_SYNTHESIS.encode() in it.read_bytes() for it in own_text([compiled.unit]))
    if listed.is_testbench or not differs:
        return Part(compiled.unit, None, listed.is_testbench, compiled.pragmas)
    try:
        synthesised = compile_all([(path, _flags(source, path, is_simulated=False))])[0]
    except InputError as error:  # which does not matter if the file turns out to be the testbench
        return Part(compiled.unit, InputError(f"with {_SYNTHESIS} defined, {error}"))
    return Part(compiled.unit, synthesised.unit, False, synthesised.pragmas)


def _unlisted_files(source: Source) -> list[Part]:
    """The sources beside a project's own. Projects that are also built by a Makefile often leave some out."""
    folders = dict.fromkeys(file.path.parent for file in source.project.files) if source.project else {}
    paths = [path for folder in folders for path in sorted(folder.glob("[!.]*")) if is_source(path)]
    parts = []
    for path in [path for path in paths if path not in source.files][:_MAX_SPARE_FILES]:
        with contextlib.suppress(InputError, OSError):
            parts.append(Part(compile_design(path, _flags(source, path, is_simulated=True)).unit, None, True))
    return parts
