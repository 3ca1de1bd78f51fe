"""Splits a loop's area by what unrolling would do to each part."""

import numpy as np

from hls_service.hls.area.estimate import Parts, own_area
from hls_service.hls.area.layout import lay_out
from hls_service.hls.area.needs import find_needs
from hls_service.hls.area.parts import PARTS, PORTS, WEIGHED, count_parts
from hls_service.hls.area.signals import find_signals
from hls_service.hls.area.sketch import blank_sketch
from hls_service.hls.circuit import Circuit
from hls_service.hls.loop_facts.body import Body
from hls_service.hls.loop_facts.results import Logic
from hls_service.hls.results import LUTS_PER_DSP, Area
from hls_service.llvm.ir import Op


class Scales:
    """Weighs some of a circuit's values, as the area estimate weighs them all."""

    def __init__(self, circuit: Circuit) -> None:
        self._blocks = circuit.ir.blocks
        self._sketch = sketch = blank_sketch(circuit.ir, circuit.live, circuit.top, circuit.schedule)
        lay_out(sketch)
        find_signals(sketch, self._blocks)
        find_needs(sketch, self._blocks)
        self.address_bits = int(sketch.memory["address_bits"][0]).bit_count()
        sketch.memory["bytes"] = 0  # which leaves out the ports, as no copy of a loop adds one

    def weigh(self, values: list[int]) -> Area:
        order, totals = np.array(values, np.int64), np.zeros(1, PARTS)
        keys = 3 * len(order) + 3 * int(self._sketch.values["count"][order].sum()) + 1
        part = self._sketch._replace(order=order, seen=np.zeros(keys, self._sketch.seen.dtype))
        count_parts(part, self._blocks, np.zeros(2, PORTS), np.empty(len(order), np.int64), totals)
        # A copy is never the first to ask a port or unit.
        totals["request_further"] += totals["request_first"]
        totals["request_first"] = 0
        weighed = totals.view(np.int64)[: len(WEIGHED)]
        return own_area(Parts(weighed, int(totals["registers"][0]), int(totals["dsps"][0]), 0, []))


def split_logic(body: Body, scales: Scales) -> Logic:
    parts: dict[str, list[int]] = {name: [] for name in Logic._fields[:-1]}
    shared: set[int] = set()
    for value in body.values:
        parts[name := _part_of(body, value, shared)].append(value)
        if name == "shared":
            shared.add(value)
    parts["inner"] = body.inner_values
    areas = [scales.weigh(values) if values else Area(0, 0, 0, 0) for values in parts.values()]
    return Logic._make([*(area.logic for area in areas), LUTS_PER_DSP * sum(area.dsps for area in areas)])


def _part_of(body: Body, value: int, shared: set[int]) -> str:
    node = body.nodes[value]
    if value in body.steps or value == body.last_test or value in map(body.nexts.get, body.steps):
        return "control"
    if value in body.nexts:
        return "phis"
    if value in body.known:
        return "table_reads" if node.op == Op.LOAD else "known"
    if body.becomes_wiring(value, body.known):
        return "wiring"
    if node.op in (Op.LOAD, Op.STORE):
        return "known_accesses" if node.operands[-1] in body.known else "accesses"
    if body.is_affine(body.nodes.linear(value)):
        return "indices"
    return "shared" if _is_fed_directly(body, value, shared) else "data"


def _is_fed_directly(body: Body, value: int, shared: set[int]) -> bool:
    slots, node = body.circuit.schedule.slots, body.nodes[value]

    def is_direct(used: int) -> bool:
        slot = slots[used]
        is_fresh = body.nodes[used].block == node.block and slot["start"] + slot["latency"] == slots["start"][value]
        return is_fresh and bool(slot["unit"] or (used in shared and not slot["latency"]))

    return not slots["unit"][value] and all(body.is_invariant(it) or is_direct(it) for it in node.operands)
