"""A first estimate of the circuit's size, from the operator table and the schedule (docs/timing-model.md)."""

import numpy as np

from hls_service.hls import timing
from hls_service.hls.calls import Role
from hls_service.hls.operators import OPERATORS, figures
from hls_service.hls.results import Area
from hls_service.hls.schedule import Schedule
from hls_service.jit import Array, Row, entry, jit, table
from hls_service.llvm.ir import IR, Op, Predicate, operand

_TOTALS = table(*Area._fields)
_POINTER_BITS = 32


def estimate_area(ir: IR, live: Array, schedule: Schedule) -> Area:
    states = int(schedule.states.sum())
    totals = np.array([(states, states, 0, 0)], _TOTALS)  # a one-hot state machine
    count = len(ir.values)
    _add_up(ir, live, schedule.slots, OPERATORS, np.zeros(count, np.bool_), np.empty(count, np.int64), totals)
    return Area(*totals[0].item())


@entry
def _add_up(ir: IR, live: Array, slots: Array, operators: Array, held: Array, units: Array, totals: Array) -> None:
    total, unit_count = totals[0], 0
    for index, value in enumerate(ir.values):
        if not live[index]:
            continue
        slot = slots[index]
        if value.op == Op.GLOBAL or value.op == Op.ALLOCA:
            total.memory_bits += 8 * value.detail
        elif value.block >= 0:
            _mark_held_operands(ir, slots, index, held)
            inputs = _multiplexed_bits(ir, value, slot)
            total.luts += figures(operators, Op.SELECT, 0, 64).luts * inputs // 64
            position = 0
            while position < unit_count and units[position] != slot.unit:
                position += 1
            if slot.unit == timing.NO_UNIT or position == unit_count:
                units[position], unit_count = slot.unit, max(unit_count, position + 1)
                _add_operator(ir, operators, value, slot, total)
    for index, value in enumerate(ir.values):
        if held[index]:
            total.registers += value.bits


@jit
def _mark_held_operands(ir: IR, slots: Array, index: int, held: Array) -> None:
    """A value needs a register if it is used in any state but the one that makes it."""
    value = ir.values[index]
    for position in range(value.count):
        used = operand(ir.operands, value, position)
        source = ir.values[used]
        if source.op == Op.ARGUMENT or source.op == Op.PHI:
            held[used] = True
        elif source.block >= 0 and source.op != Op.ALLOCA and value.op != Op.PHI:
            held[used] |= source.block != value.block or slots[index].start > slots[used].start


@jit
def _multiplexed_bits(ir: IR, value: Row, slot: Row) -> int:
    """How many wires this instruction adds to the inputs of something that it shares."""
    if value.op == Op.PHI:
        return value.bits * (value.count - 1)
    bits = 0
    if slot.unit != timing.NO_UNIT or slot.role == Role.REAL:
        for position in range(value.count - (value.op == Op.CALL)):
            bits += ir.values[operand(ir.operands, value, position)].bits
    return bits


@jit
def _add_operator(ir: IR, operators: Array, value: Row, slot: Row, total: Row) -> None:
    op = value.op
    if op == Op.SWITCH:
        bits = ir.values[operand(ir.operands, value, 0)].bits
        total.luts += (value.count - 1) * figures(operators, Op.ICMP, Predicate.EQ, bits).luts
    elif op == Op.GEP:
        for position in range(1, value.count):
            index = ir.operands[value.first + position]
            if not timing.is_constant(ir.values[index.value]):
                adders = 1 if index.extra & (index.extra - 1) == 0 else 2
                total.luts += adders * figures(operators, Op.ADD, 0, _POINTER_BITS).luts
    elif not _is_free(ir, value, slot):
        bits = timing.unit_width(ir, value)
        row = figures(operators, timing.unit_op(op), value.detail, bits)
        # Other widths are scaled from the nearest in the table: by the square if the logic is an array.
        listed = 8 << ((bits > 8) + (bits > 16) + (bits > 32))
        power = 2 if op == Op.MUL or timing.is_division(op) else 1
        total.luts += -(-row.luts * bits**power // listed**power)
        total.dsps += -(-row.dsps * bits**power // listed**power)


@jit
def _is_free(ir: IR, value: Row, slot: Row) -> bool:
    if value.op == Op.MUL or value.op == Op.UDIV or value.op == Op.UREM:
        return timing.by_power_of_two(ir, value)
    return slot.latency == 0 and timing.is_wiring(ir, value)
