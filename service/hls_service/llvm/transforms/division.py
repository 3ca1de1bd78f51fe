"""Divides by a constant with a multiplier, in a few cycles instead of one for each bit.

LLVM does this only as it makes machine code. x // d is (x * m) >> s, where m is 2**s / d rounded up, and s is large
enough for the rounding to be lost in the shift.
"""

import numpy as np

from hls_service.llvm.analysis import possible_bits
from hls_service.llvm.builder import Builder, Value
from hls_service.llvm.ir import Kind, Op, as_signed
from hls_service.llvm.module import Module
from hls_service.llvm.walk import walk


def divide_by_multiplying(module: Module) -> None:
    ir = walk(module)
    values = ir.values
    found = np.flatnonzero(np.isin(values["op"], (Op.UDIV, Op.SDIV, Op.UREM, Op.SREM)) & (values["block"] >= 0))
    possible = possible_bits(ir) if len(found) else found
    for op, kind, width, first, *_, ref in values[found].tolist():
        builder, is_signed = Builder(module, ref), op in (Op.SDIV, Op.SREM)
        dividend, divisor = builder.operands(ref, 2)
        if kind != Kind.INTEGER or not divisor.constant:
            continue
        number = as_signed(divisor.constant, width) if is_signed else divisor.constant
        bits = (int(possible[ir.operands["value"][first]]) % (1 << width)).bit_length()
        is_power = abs(number).bit_count() == 1
        if abs(number) < 2 or (bits > 32 and not is_power) or number == -(1 << (width - 1)):
            continue
        x = dividend.frozen()
        quotient = _signed(x, abs(number)) if is_signed and bits == width else _unsigned(x, abs(number), bits)
        quotient = -quotient if number < 0 else quotient
        builder.replace(quotient if op in (Op.UDIV, Op.SDIV) else x - quotient * divisor)


def _magic(divisor: int, largest: int) -> tuple[int, int]:
    shift = 0
    while (-(1 << shift) % divisor) * largest >= 1 << shift:
        shift += 1
    return -(-(1 << shift) // divisor), shift


def _unsigned(x: Value, divisor: int, bits: int) -> Value:
    if divisor.bit_count() == 1:
        return x >> divisor.bit_length() - 1
    if divisor >> bits:
        return x.like(0)
    factor, shift = _magic(divisor, (1 << bits) - 1)
    wide = x.resize(32 if factor << bits < 1 << 32 and shift < 32 else 64)
    if factor << bits < 1 << 64:
        return (wide * factor >> shift).resize(x.bits)
    return ((wide * (factor - (1 << 32)) >> 32) + wide >> shift - 32).resize(x.bits)  # the factor has 33 bits


def _signed(x: Value, divisor: int) -> Value:
    """A shift rounds down, so a negative number needs a nudge towards zero."""
    sign = x.binary(Op.ASHR, x.bits - 1)
    if divisor.bit_count() == 1:
        return (x + (sign & divisor - 1)).binary(Op.ASHR, divisor.bit_length() - 1)
    factor, shift = _magic(divisor, 1 << x.bits - 1)
    wide = x.resize(32 if factor << x.bits < 1 << 32 else 64, signed=True)
    return (wide * factor).binary(Op.ASHR, shift).resize(x.bits) - sign
