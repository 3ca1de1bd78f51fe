"""Runs a design's testbench in Verilator."""

import os
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from hls_service.cache import build_once, cache_folder, digest
from hls_service.errors import Miscompile, ToolError
from hls_service.hls.verilog.results import TESTBENCH, Design
from hls_service.hls.verilog.tools import run_tool

HOW_TO_INSTALL = "Run `sudo apt-get install verilator g++`."

_VERILATOR = (
    *("--cc", "--main", "--timing", "--top-module", "testbench", "--Mdir", "model", "-O3"),
    *("-Wno-fatal", "-Wno-lint", "-Wno-style", "--x-assign", "fast", "--x-initial", "fast", "--output-split", "0"),
    *("--unroll-count", "4096", "--unroll-stmts", "200", "--max-num-width", "1048576"),
    "-fno-dfg",  # with this optimiser, Verilator 5.006 gets some circuits wrong that Icarus runs right
)
_CXX = ("-std=gnu++20", "-fcoroutines", "-w", "-DVL_TIME_CONTEXT")
_LIBRARY = ("verilated.cpp", "verilated_timing.cpp", "verilated_threads.cpp")
_WORTH_OPTIMISING = 400_000  # cycles; for fewer, g++ would take longer than it saves
_CALL = re.compile(r"^call (\d+) (-?\d+)$", re.MULTILINE)


class Simulation(NamedTuple):
    cycles: int
    call_cycles: list[int]
    output: str
    exit_code: int


class Verilator(NamedTuple):
    program: str
    version: str
    headers: Path
    compiler: str


@cache
def find_verilator() -> Verilator:
    program, compiler = shutil.which("verilator"), shutil.which(os.environ.get("CXX", "g++"))
    if not (program and compiler):
        raise ToolError(f"simulation needs Verilator 5 and g++. {HOW_TO_INSTALL}")
    version = next(iter(re.findall(r"\d+\.\d+", run_tool([program, "--version"]))), "0.0")
    if float(version) < 5:
        raise ToolError(f"simulation needs Verilator 5, and {program} is {version}. {HOW_TO_INSTALL}")
    return Verilator(
        program, version, Path(run_tool([program, "--getenv", "VERILATOR_ROOT"]).strip(), "include"), compiler
    )


def write_design(design: Design, folder: Path) -> None:
    """Into a scratch folder."""
    for name, text in design.files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def simulate(design: Design) -> Simulation:
    """Raises `Miscompile` if the testbench finds a wrong result."""
    known = _results(digest(text.encode() for text in design.files.values()))
    if not known:
        known.append(_simulate(design))
    return known[0]


@lru_cache(256)
def _results(_digest: str) -> list[Simulation]:
    return []


def _simulate(design: Design) -> Simulation:
    verilator = find_verilator()
    with tempfile.TemporaryDirectory(prefix="hls-gym-") as name, ThreadPoolExecutor(1) as background:
        folder, library = Path(name), background.submit(_library, verilator)
        write_design(design, folder)
        run_tool([verilator.program, *_VERILATOR, TESTBENCH, *design.sources], folder)
        # One translation unit, so that Verilator's headers are read once.
        parts = sorted(path.name for path in (folder / "model").glob("*.cpp"))
        (folder / "model/all.cc").write_text("".join(f'#include "{part}"\n' for part in parts))
        level = "-O1" if design.cycles > _WORTH_OPTIMISING else "-O0"
        headers = ["-include", str(library.result() / f"headers{level}.h"), f"-I{verilator.headers}"]
        objects = [str(library.result() / "library.o"), "-pthread"]
        run_tool([verilator.compiler, *_CXX, level, *headers, "model/all.cc", *objects, "-o", "simulation"], folder)
        report = run_tool(["./simulation", "+log"], folder)
        output = bytes.fromhex((folder / "output.log").read_text())
    if not re.search(r"^PASS", report, re.MULTILINE):
        problems = (line for line in report.splitlines() if line and not line.startswith(("call ", "- ")))
        raise Miscompile(f"the circuit does not behave as the program does. {' '.join(problems)}")
    calls = [(int(cycles), int(result)) for cycles, result in _CALL.findall(report)]
    each = [cycles for cycles, _ in calls]
    return Simulation(sum(each), each, output.decode(errors="replace"), calls[-1][1])


def _library(verilator: Verilator) -> Path:
    """A folder with Verilator's own code and its headers, compiled once."""
    folder = cache_folder(
        "verilator", map(os.fsencode, (*map(str, verilator), run_tool([verilator.compiler, "-v"]), *_CXX))
    )
    command = [verilator.compiler, *_CXX, f"-I{verilator.headers}", f"-I{verilator.headers / 'vltstd'}"]

    def build() -> bytes:
        for level in ("-O0", "-O1"):
            (folder / f"headers{level}.h").write_text('#include "verilated.h"\n#include "verilated_timing.h"\n')
            run_tool([*command, level, "-x", "c++-header", f"headers{level}.h"], folder)
        (folder / "library.cc").write_text("".join(f'#include "{name}"\n' for name in _LIBRARY))
        run_tool([*command, "-O1", "-c", "library.cc"], folder)
        return b""

    build_once(folder / "ready", build)
    return folder
