"""Maps a design to the cells of a Lattice ECP5 with Yosys."""

import json
import re
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from hls_service.cache import build_once, cache_folder
from hls_service.errors import ToolError
from hls_service.hls.results import Area
from hls_service.hls.verilog.results import Design
from hls_service.hls.verilog.tools import find_native_or_yowasp, run_tool

Json = dict[str, Any]

BLOCK_RAM_BITS = 18 * 1024

# Wide LUTs are built from up to eight LUT4s, which Yosys spends freely to save a level of logic. The steps from
# `check` on only rename things, which is slow in a large design.
_SYNTHESISE = "synth_ecp5 -nowidelut -top {top} -run :check; blackbox =A:whitebox; write_json netlist.json"
_SHARED_UNIT = re.compile(r"^\s*(hls_\w+)(?: #\((.*)\))? ([a-z]+\d+) \($", re.MULTILINE)
_PARAMETER = re.compile(r"\.(\w+)\((\d+)\)")
_LATCH = re.compile(r"^Latch inferred for signal `(.*?)'", re.MULTILINE)


class Yosys(NamedTuple):
    program: str
    version: str


class Instance(NamedTuple):
    name: str
    module: str
    parameters: dict[str, str]


class Mapped(NamedTuple):
    """Modules, as in Yosys's JSON."""

    top: Json  # everything but the shared units, flattened
    units: dict[str, Json]
    library: dict[str, Json]  # the device's cells


@cache
def find_yosys() -> Yosys:
    if not (program := find_native_or_yowasp("yosys")):
        raise ToolError(
            "synthesis needs Yosys. Run `sudo apt-get install yosys`, or `pip install '.[fpga]'` in hls-gym's folder."
        )
    return Yosys(program, next(iter(re.findall(r"Yosys (\S+)", run_tool([program, "-V"]))), "unknown"))


def shared_units(design: Design) -> list[Instance]:
    found = _SHARED_UNIT.findall(design.files[f"{design.top}.v"])
    return [Instance(name, module, dict(_PARAMETER.findall(parameters))) for module, parameters, name in found]


def map_design(design: Design) -> Mapped:
    """The shared units would take most of the time, so each is mapped on its own, once on a machine."""
    files, instances = {name: text for name, text in design.files.items() if "/" not in name}, shared_units(design)
    modules, units = _map(files, design.top, "".join(f"; blackbox {design.top}/{it.name} %M" for it in instances)), {}
    for instance in instances:
        if cell := modules[design.top]["cells"].get(instance.name):  # unless nothing needs its result
            cell["type"], cell["parameters"] = f"unit${instance.name}", {}
            units[cell["type"]] = map_unit(design, instance)
    return Mapped(modules.pop(design.top), units, modules)


def map_unit(design: Design, unit: Instance) -> Json:
    names = [f"{unit.module}.v"]
    for name in names:  # which grows
        mentioned = {f"{word}.v" for word in re.findall(r"hls_\w+", design.files[name])}
        names += sorted((mentioned & design.files.keys()) - set(names))
    files = {name: design.files[name] for name in names}
    settings = "".join(f" -chparam {key} {value}" for key, value in unit.parameters.items())

    def build() -> bytes:
        return json.dumps(_map(files, unit.module, settings)[unit.module]).encode()

    inputs = (find_yosys().version, _SYNTHESISE, settings, *files.values())
    return json.loads(build_once(cache_folder("yosys", map(str.encode, inputs)) / "unit.json", build))


def area_of(*modules: Json) -> Area:
    """Of their own cells. A carry cell takes two LUTs."""
    cells = Counter(cell["type"] for module in modules for cell in module["cells"].values())
    luts, blocks = cells["LUT4"] + 2 * cells["CCU2C"], cells["DP16KD"] + cells["PDPW16KD"]
    return Area(luts, cells["TRELLIS_FF"], cells["MULT18X18D"], BLOCK_RAM_BITS * blocks)


def _map(files: dict[str, str], top: str, after_hierarchy: str) -> Json:
    sources = " ".join(name for name in files if name.endswith(".v"))
    script = f"read_verilog -defer {sources}; hierarchy -top {top}{after_hierarchy}; {_SYNTHESISE.format(top=top)}"
    with tempfile.TemporaryDirectory(prefix="hls-gym-") as name:
        folder = Path(name)
        for file, text in {**files, "script.ys": script}.items():
            (folder / file).write_text(text)
        run_tool([find_yosys().program, "-q", "-l", "yosys.log", "-s", "script.ys"], folder)
        if latches := _LATCH.findall((folder / "yosys.log").read_text(errors="replace")):
            signal = latches[0].replace("\\", "")
            raise ToolError(f"Yosys inferred a latch for {signal}. Our Verilog should have none: please report this.")
        return json.loads((folder / "netlist.json").read_bytes())["modules"]
