"""Places and routes a mapped design with nextpnr, to learn how fast its clock can be."""

import json
import tempfile
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from hls_service.errors import ToolError
from hls_service.hls.results import Area
from hls_service.hls.verilog.tools import find_native_or_yowasp, run_tool
from hls_service.hls.verilog.yosys import BLOCK_RAM_BITS, Json, Mapped

DEVICE = "LFE5U-85F-8"  # the largest ECP5, in its fastest grade

_CAPACITY = Area(luts=83_640, registers=83_640, dsps=156, memory_bits=208 * BLOCK_RAM_BITS)
_RESOURCES = ("LUTs", "registers", "DSPs", "bits of block RAM")
# Out of context, ports get no pins, so there may be any number of them. The frequency is one that we rarely reach,
# which keeps the placer working on the longest paths.
_OPTIONS = ("--85k", "--speed", "8", "--out-of-context", "--freq", "200", "--timing-allow-fail", "--quiet")
_CELLS = {"P": "(DSP)", "FCO": "(carry)", "F": "(LUT)", "DOA": "(RAM)", "DOB": "(RAM)"}


class Timing(NamedTuple):
    mhz: float
    critical_path: list[str]  # the signals and the kinds of cell along it


def find_nextpnr() -> str:
    if not (program := find_native_or_yowasp("nextpnr-ecp5")):
        raise ToolError("place and route needs nextpnr-ecp5. In hls-gym's folder, run `pip install '.[fpga]'`.")
    return program


def require_room(area: Area) -> None:
    for name, needed, there in zip(_RESOURCES, area, _CAPACITY, strict=True):
        if needed > there:
            raise ToolError(
                f"the circuit needs {needed:,} {name}, and the largest ECP5 has {there:,}. "
                "Use smaller arrays, or passes that unroll and inline less."
            )


def place_and_route(mapped: Mapped, seed: int) -> Timing:
    command = [find_nextpnr(), *_OPTIONS, "--seed", str(seed), "--json", "netlist.json", "--report", "report.json"]
    units = {name: {**unit, "attributes": {}} for name, unit in mapped.units.items()}  # they are no longer tops
    with tempfile.TemporaryDirectory(prefix="hls-gym-") as name:
        folder = Path(name)
        (folder / "netlist.json").write_text(json.dumps({"modules": {**mapped.library, **units, "top": mapped.top}}))
        run_tool(command, folder)
        return _timing(json.loads((folder / "report.json").read_bytes()))


def _timing(report: Json) -> Timing:
    if not report["fmax"]:
        raise ToolError("the circuit has no path from one register to another, so nothing limits its clock.")
    paths = (it["path"] for it in report["critical_paths"] if it["from"] == it["to"] != "<async>")
    stages = [name for name, _ in groupby(filter(None, map(_stage, next(paths, []))))]
    return Timing(min(clock["achieved"] for clock in report["fmax"].values()), stages)


def _stage(step: Json) -> str | None:
    """A signal that has kept its name, or the kind of cell, by the port that the path leaves it at."""
    if "net" in step:
        return None if "$" in step["net"] else step["net"].partition("[")[0]
    return _CELLS.get(step["to"]["port"].rstrip("0123456789")) if step["type"] != "setup" else None
