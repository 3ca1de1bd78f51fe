"""Facts about the flat IR that several later stages need."""

import numpy as np

from hls_service.jit import Array, Row, entry, jit
from hls_service.llvm.ir import IR, Kind, Op, low_bits, operand


@entry
def function_number(ir: IR, ref: int) -> int:
    """-1 unless the function is defined in this module."""
    for number, function in enumerate(ir.functions):
        if ir.values[function.value].ref == ref and function.first_block < function.end_block:
            return number
    return -1


def live_values(ir: IR, root: int) -> Array:
    """Which values the function numbered `root` can come to use. A function counts only if it is called."""
    live = np.zeros(len(ir.values), np.bool_)
    _mark_live(ir, root, live, np.empty(len(ir.values), np.int64))
    return live


@entry
def _mark_live(ir: IR, root: int, live: Array, pending: Array) -> None:
    pending[0], depth = ir.functions[root].value, 1
    live[pending[0]] = True
    while depth:
        depth -= 1
        value = ir.values[pending[depth]]
        if value.op == Op.FUNCTION:
            function = ir.functions[value.detail]
            for index in range(function.first, function.end):
                live[index], pending[depth] = True, index
                depth += 1
        for position in range(value.count):
            used = operand(ir.operands, value, position)
            is_callee = value.op == Op.CALL and position == value.count - 1
            if not live[used] and (is_callee or ir.values[used].op != Op.FUNCTION):
                live[used], pending[depth] = True, used
                depth += 1


def possible_bits(ir: IR) -> Array:
    """For each integer of at most 64 bits, the bits that are not known to be zero."""
    possible = np.zeros(len(ir.values), np.int64)
    _grow_possible_bits(ir, possible)
    return possible


_ROUNDS_BEFORE_GIVING_UP = 4


@entry
def _grow_possible_bits(ir: IR, possible: Array) -> None:
    """Start from "always zero" and add bits until every instruction agrees with its operands."""
    rounds, changed = 0, True
    while changed:
        rounds, changed = rounds + 1, False
        for index in range(len(ir.values)):
            value = ir.values[index]
            bits = possible[index] | (_possible_result(ir, possible, value) & low_bits(value.bits))
            if bits != possible[index]:
                settled = rounds <= _ROUNDS_BEFORE_GIVING_UP
                possible[index] = bits if settled else (bits | -bits) & low_bits(value.bits)
                changed = True


@jit
def _possible_result(ir: IR, possible: Array, value: Row) -> int:
    op = value.op
    if op == Op.SCALAR:
        return value.detail
    if value.kind != Kind.INTEGER or value.bits > 64 or value.count == 0:
        return -1
    if op == Op.PHI or op == Op.SELECT or op == Op.OR or op == Op.XOR:
        union = 0
        for position in range(1 if op == Op.SELECT else 0, value.count):
            union |= _possible_operand(ir, possible, value, position)
        return union
    left = _possible_operand(ir, possible, value, 0)
    if op == Op.ZEXT or op == Op.TRUNC:
        return left
    if op == Op.SEXT:
        return left | -left
    if value.count != 2:
        return -1
    right = _possible_operand(ir, possible, value, 1)
    by_constant = ir.values[operand(ir.operands, value, 1)].op == Op.SCALAR and 0 <= right < 64
    if op == Op.AND:
        return left & right
    if op == Op.ADD or op == Op.SUB:
        return (left | right) | -(left | right)  # only the common trailing zeros are sure
    if op == Op.MUL:
        return -((left & -left & 0x7FFFFFFF or 1 << 31) * (right & -right & 0x7FFFFFFF or 1 << 31))
    if op == Op.SHL:
        return left << right if by_constant else left | -left
    if op == Op.LSHR and by_constant:
        return (left >> right) & low_bits(64 - right)
    return -1


@jit
def _possible_operand(ir: IR, possible: Array, value: Row, position: int) -> int:
    used = operand(ir.operands, value, position)
    return ir.values[used].detail if ir.values[used].op == Op.SCALAR else possible[used]
