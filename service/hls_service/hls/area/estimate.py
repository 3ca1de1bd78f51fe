"""Weighs a circuit's parts, with the figures that perf/area.py has taken from Yosys."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hls_service.hls.area.layout import lay_out
from hls_service.hls.area.needs import find_needs
from hls_service.hls.area.parts import PARTS, PORTS, WEIGHED, count_parts
from hls_service.hls.area.signals import find_signals
from hls_service.hls.area.sketch import blank_sketch
from hls_service.hls.results import Area
from hls_service.hls.schedule import Schedule
from hls_service.jit import Array
from hls_service.llvm.ir import IR, Op

WEIGHTS = Path(__file__).with_name("weights.json")

_UNIT_WIDTHS = (8, 16, 32, 64)


class Parts(NamedTuple):
    weighed: Array  # how many there are of each of `WEIGHED`
    registers: int
    dsps: int
    memory_bits: int
    units: list[int]  # as `timing.shared_unit` numbers them


def estimate_area(ir: IR, live: Array, top: int, schedule: Schedule) -> Area:
    return whole_area(find_parts(ir, live, top, schedule))


def find_parts(ir: IR, live: Array, top: int, schedule: Schedule) -> Parts:
    sketch, totals = blank_sketch(ir, live, top, schedule), np.zeros(1, PARTS)
    units = np.empty(len(live), np.int64)
    lay_out(sketch)
    find_signals(sketch, ir.blocks)
    find_needs(sketch, ir.blocks)
    totals["states"] = states = schedule.states.sum()
    count_parts(sketch, ir.blocks, np.zeros(2, PORTS), units, totals)
    counts = totals.view(np.int64)
    registers, dsps, unit_count = counts[len(WEIGHED) :].tolist()
    memory_bits = 8 * int(sketch.memory["bytes"][0])
    return Parts(counts[: len(WEIGHED)], registers + int(states), dsps, memory_bits, units[:unit_count].tolist())


def whole_area(parts: Parts) -> Area:
    return Area(*map(sum, zip(own_area(parts), *map(_unit_area, parts.units), strict=True)))


def own_area(parts: Parts) -> Area:
    """Without the shared units. The weights are whole numbers, so that every machine gets the same sum."""
    return Area(-(-int(parts.weighed @ _lut_weights()) // 1000), parts.registers, parts.dsps, parts.memory_bits)


@cache
def _lut_weights() -> Array:
    weights = json.loads(WEIGHTS.read_bytes())["luts_per_thousand"]
    return np.array([weights[name] for name in WEIGHED], np.int64)


@cache
def _unit_area(unit: int) -> Area:
    """Only dividers come in widths that are not listed. They grow with the square."""
    listed, name, width = json.loads(WEIGHTS.read_bytes())["units"], Op(unit & 0xFF).name.lower(), unit >> 8
    nearest = min((it for it in _UNIT_WIDTHS if f"{name}{it}" in listed), key=lambda it: max(it / width, width / it))
    luts, registers, dsps = (figure * width**2 // nearest**2 for figure in listed[f"{name}{nearest}"])
    return Area(luts, registers, dsps, 0)
