"""Estimates the clock period that a circuit reaches on an ECP5, from its slowest state (docs/synthesis.md).

The schedule cannot tell: it lets a whole chain of logic feed a multiplier or a port within one cycle.
"""

import math

import numpy as np

from hls_service.hls import timing
from hls_service.hls.schedule import Schedule
from hls_service.jit import Array, Row, entry, jit
from hls_service.llvm.ir import IR, Op, operand

# Picoseconds, with typical wires.
_REGISTERS = 1500
_SHARED_PARTS = 8300  # the memory and the units allow no less
_LOGIC, _CARRY, _CARRY_BIT, _SHIFTER, _REQUEST = 700, 1300, 15, 2000, 2500
_DSP, _DSP_ADDERS = 4000, 1500  # and the latter again for each doubling of the width
_DSP_WIRES = 850  # for each doubling of their number, as they then lie further from their logic


def estimate_period(ir: IR, live: Array, schedule: Schedule, dsps: int) -> float:
    """In nanoseconds."""
    spread = round(_DSP_WIRES * math.log2(max(dsps / 8, 1)))
    longest = _longest_path(ir, live, schedule.slots, spread, np.zeros(len(ir.values), np.int64))
    return max(_REGISTERS + longest, _SHARED_PARTS) / 1000


@entry
def _longest_path(ir: IR, live: Array, slots: Array, spread: int, arrivals: Array) -> int:
    longest = 0
    for index, value in enumerate(ir.values):
        if live[index] and value.block >= 0 and value.op != Op.PHI:
            arrival = 0
            for position in range(value.count):
                used = operand(ir.operands, value, position)
                if ir.values[used].block == value.block and slots[used].start == slots[index].start:
                    arrival = max(arrival, arrivals[used])
            arrivals[index] = arrival + _delay(ir, value, slots[index], spread)
            longest = max(longest, arrivals[index])
    return longest


@jit
def _delay(ir: IR, value: Row, slot: Row, spread: int) -> int:
    op, bits = value.op, timing.unit_width(ir, value)
    if slot.unit:
        return _REQUEST
    if op == Op.MUL and not timing.by_power_of_two(ir, value):
        return _DSP + spread + _DSP_ADDERS * (2 * (bits > 18) + (bits > 36) + (bits > 72) + (bits > 144))
    if op == Op.MUL or timing.is_division(op) or timing.is_wiring(ir, value):
        return 0
    if op == Op.ADD or op == Op.SUB or op == Op.ICMP or op == Op.FCMP or op == Op.GEP:
        return _CARRY + _CARRY_BIT * (16 if op == Op.GEP else bits)
    return _SHIFTER if Op.SHL <= op <= Op.ASHR else _LOGIC
