"""Runs LegUp's tools. They all write into the working directory, so each flow has a folder of its own."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hls_service.errors import CompilerCrash, InputError, Miscompile, ToolError, ending
from hls_service.legup.installation import Installation
from hls_service.llvm.passes import single_passes
from hls_service.scratch import scratch_folder

# `llc` insists on these, though it does not use them for a schedule.
_BOARD = dict.fromkeys(("BOARD_TOPS", "BOARD_UTILITIES", "BOARD_QSF_FILE_PATHS"), "")
_OLD_NAMES = {"function-attrs": "functionattrs"}


class Synthesis(NamedTuple):
    bitcode: bytes  # what was scheduled
    schedule: str  # scheduling.legup.rpt
    trace: bytes  # the program's output, with a line for each block that it ran
    exit_code: int


class Flow:
    """Each step reads the file that the one before wrote."""

    def __init__(self, legup: Installation, clock_ns: float) -> None:
        self._legup = legup
        self._temporary = tempfile.TemporaryDirectory(dir=scratch_folder())
        self._folder = Path(self._temporary.name)
        self._steps = 0
        (self._folder / "clock.tcl").write_text(f"set_parameter CLOCK_PERIOD {clock_ns:g}\n")
        self._configuration = [f"-legup-config={legup.configuration}", "-legup-config=clock.tcl"]

    def __enter__(self) -> Flow:
        return self

    def __exit__(self, *_: object) -> None:
        self._temporary.cleanup()

    def link(self, units: Sequence[bytes]) -> bytes:
        return self._read(self._step("llvm-link", *map(self._write, units))) if len(units) > 1 else units[0]

    def optimise(self, bitcode: bytes, actions: Sequence[str]) -> bytes:
        """Run passes by their LLVM 3.5 names."""
        actions = list(single_passes(actions))
        for action in actions:
            if not re.fullmatch(r"O[123sz]|[a-z][a-z\d-]+", action):
                raise InputError(f"LegUp cannot run {action!r}. Name a pass of LLVM 3.5, without parameters.")
        options = [f"-{_OLD_NAMES.get(action, action)}" for action in actions]
        return self._read(self._step("opt", *options, self._write(bitcode))) if actions else bitcode

    def synthesise(self, bitcode: bytes) -> Synthesis:
        file = self._write(bitcode)
        for passes in ("-std-link-opts", "-legup-prelto", "-std-link-opts"):
            file = self._legup_opt(passes, file)
        file = self._step("llvm-link", file, *map(str, self._legup.libraries))
        file = self._step("opt", "-internalize-public-api-list=main", "-internalize", "-globaldce", file)
        for passes in (
            "-instcombine -std-link-opts",
            "-basicaa -loop-simplify -indvars2 -loop-pipeline",
            "-instcombine",
        ):
            file = self._legup_opt(passes, file)
        self._step("llc", *self._configuration, "-march=v", file, output="design.v")
        schedule = self._read("scheduling.legup.rpt").decode(errors="replace")
        traced = self._legup_opt("-legup-track-bb", file)
        assembly = self._step("llc", "-march=x86", "-mattr=+sse2", traced, output="traced.s")
        return Synthesis(
            self._read(file), schedule, *self._run(self._step("gcc", "-m32", "-no-pie", assembly, output="traced"))
        )

    def _legup_opt(self, passes: str, file: str) -> str:
        return self._step("opt", f"-load={self._legup.plug_in}", *self._configuration, *passes.split(), file)

    def _step(self, tool: str, *arguments: str, output: str = "") -> str:
        """Returns the name of the file that the tool wrote."""
        output = output or self._new_name()
        command = [str(self._legup.tool(tool)), *arguments, "-o", output]
        try:
            done = subprocess.run(command, cwd=self._folder, env=_BOARD | dict(os.environ), capture_output=True)
        except OSError as error:
            raise ToolError(f"cannot run {command[0]}: {error.strerror}.") from None
        complaint = done.stderr.decode(errors="replace").strip()[:1000]
        if "Unknown command line argument" in complaint:
            raise InputError(f"LegUp has no such pass: {complaint}")
        if done.returncode:
            raise CompilerCrash(f"LegUp's {tool} failed ({ending(done.returncode)}). {complaint}".rstrip())
        return output

    def _run(self, executable: str) -> tuple[bytes, int]:
        with open(self._folder / "trace", "wb") as trace:  # a file, so that the worker's limit on files applies
            status = subprocess.call([self._folder / executable], cwd=self._folder, stdout=trace)
        if status == -signal.SIGXFSZ:
            raise Miscompile("the program's trace passes the limit on its size. Is a loop endless?")
        if status < 0:
            raise Miscompile(f"the program crashes ({ending(status)}). The built-in back end can tell where.")
        return self._read("trace"), status

    def _new_name(self) -> str:
        self._steps += 1
        return f"{self._steps}.bc"

    def _write(self, bitcode: bytes) -> str:
        name = self._new_name()
        (self._folder / name).write_bytes(bitcode)
        return name

    def _read(self, name: str) -> bytes:
        try:
            return (self._folder / name).read_bytes()
        except FileNotFoundError:
            raise CompilerCrash(f"LegUp did not write {name}.") from None
