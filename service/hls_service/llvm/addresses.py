"""Splits each pointer into `base + offset + sum(scale * variable)`, exactly, modulo a power of two."""

import numpy as np

from hls_service.jit import Array, Row, entry, jit, table
from hls_service.llvm.analysis import possible_bits
from hls_service.llvm.ir import IR, NO_SIGNED_WRAP, NO_UNSIGNED_WRAP, Kind, Op, low_bits, operand, signed

_MAX_TERMS = 8
_MAX_STEPS = 256  # back through one address's arithmetic

# `terms` is how many there are. `stride` is the `or` of the scales that had no room.
_ADDRESS = table("base", "offset", "terms", "stride")
# `variable` is a value's number times 4, plus the wrap flag that tells how the value is extended.
_TERM = table("variable", "scale")


def split_addresses(ir: IR, bits: int) -> tuple[Array, Array]:
    """The address and the terms of each value that is a pointer, modulo 2**bits."""
    addresses, terms = np.empty(len(ir.values), _ADDRESS), np.empty((len(ir.values), _MAX_TERMS), _TERM)
    _split_all(ir, possible_bits(ir), bits, addresses, terms)
    return addresses, terms


@entry
def _split_all(ir: IR, possible: Array, bits: int, addresses: Array, terms: Array) -> None:
    for index in range(len(ir.values)):
        if ir.values[index].kind == Kind.POINTER:
            _split_address(ir, possible, bits, index, addresses[index], terms[index])


@jit
def _split_address(ir: IR, possible: Array, bits: int, pointer: int, address: Row, terms: Array) -> None:
    address.offset = address.terms = address.stride = 0
    for _ in range(_MAX_STEPS):
        value = ir.values[pointer]
        if value.op != Op.GEP and value.op != Op.BITCAST and value.op != Op.ADDRSPACECAST:
            break
        address.offset += value.detail
        for position in range(1, value.count):
            index = ir.operands[value.first + position]
            _add_index(ir, possible, bits, index.value, index.extra & low_bits(bits), address, terms)
        address.offset &= low_bits(bits)
        pointer = operand(ir.operands, value, 0)
    address.base = pointer


@jit
def _add_index(ir: IR, possible: Array, bits: int, index: int, scale: int, address: Row, terms: Array) -> None:
    """Look through the index's arithmetic. Under an extension, only where it cannot wrap."""
    must_have = NO_SIGNED_WRAP if ir.values[index].bits < bits else 0
    for _ in range(_MAX_STEPS):
        value = ir.values[index]
        if value.op == Op.SCALAR:
            address.offset += scale * _extended(value, must_have, bits)
            return
        if value.op == Op.ZEXT or (value.op == Op.SEXT and must_have != NO_UNSIGNED_WRAP):
            if ir.values[operand(ir.operands, value, 0)].bits < bits:
                must_have = NO_UNSIGNED_WRAP if value.op == Op.ZEXT else NO_SIGNED_WRAP
        elif not _is_linear(ir, possible, value, must_have):
            break
        else:
            constant = _extended(ir.values[operand(ir.operands, value, 1)], must_have, bits)
            if value.op == Op.ADD or value.op == Op.OR:
                address.offset = (address.offset + scale * constant) & low_bits(bits)
            else:
                scale = (scale * constant if value.op == Op.MUL else scale << constant) & low_bits(bits)
        index = operand(ir.operands, value, 0)
    _add_term(address, terms, 4 * index + must_have, scale, bits)


@jit
def _extended(constant: Row, must_have: int, bits: int) -> int:
    number = constant.detail if must_have == NO_UNSIGNED_WRAP else signed(constant.detail, constant.bits)
    return signed(number, bits)


@jit
def _is_linear(ir: IR, possible: Array, value: Row, must_have: int) -> bool:
    op = value.op
    if op != Op.ADD and op != Op.MUL and op != Op.SHL and op != Op.OR:
        return False
    constant = ir.values[operand(ir.operands, value, 1)]
    if constant.op != Op.SCALAR or (op == Op.SHL and not 0 <= constant.detail < min(value.bits, 32) - 1):
        return False
    if op == Op.OR:
        return value.flags != 0 or possible[operand(ir.operands, value, 0)] & constant.detail == 0
    return value.flags & must_have == must_have


@jit
def _add_term(address: Row, terms: Array, variable: int, scale: int, bits: int) -> None:
    for position in range(address.terms):
        if terms[position].variable == variable:
            terms[position].scale = (terms[position].scale + scale) & low_bits(bits)
            return
    if address.terms == _MAX_TERMS:
        address.stride |= scale
    else:
        terms[address.terms].variable, terms[address.terms].scale = variable, scale
        address.terms += 1
