"""IEEE arithmetic on bit patterns, and conversions from and to integers of any width.

A float is computed as a double and then rounded. For + - * / that gives the same as computing in float.
"""

import math

import numpy as np

from hls_service.hls.interpreter import wide
from hls_service.jit import Array, int64, jit
from hls_service.llvm.ir import Op, Ordering, low_bits
from hls_service.primitives import reinterpret


@jit
def unpack(pattern: np.uint64, bits: int) -> float:
    if bits == 32:
        return np.float64(reinterpret(np.uint32(pattern), np.float32))
    return reinterpret(pattern, np.float64)


@jit
def _pack(number: float, bits: int) -> np.uint64:
    if bits == 32:
        return np.uint64(reinterpret(np.float32(number), np.uint32))
    return reinterpret(number, np.uint64)


@jit
def compute(op: int, a: np.uint64, b: np.uint64, bits: int, result_bits: int) -> np.uint64:
    """Arithmetic, a change of precision, or a comparison, for which `result_bits` is the predicate."""
    x, y = unpack(a, bits), unpack(b, bits)
    if op == Op.FCMP:
        if x < y or x > y:
            ordering = Ordering.LESS.value if x < y else Ordering.GREATER.value
        else:
            ordering = Ordering.EQUAL.value if x == y else Ordering.UNORDERED.value
        return np.uint64(result_bits & ordering != 0)
    if op == Op.FADD:
        x += y
    elif op == Op.FSUB:
        x -= y
    elif op == Op.FMUL:
        x *= y
    elif op == Op.FDIV:
        x /= y
    return _pack(x, result_bits)


@jit
def convert(
    registers: Array, limbs: Array, scratch: int, op: int, to: int, a: int, bits: int, result_bits: int
) -> None:
    """`to`, `a` and `scratch` are registers."""
    if op == Op.FPTOUI or op == Op.FPTOSI:
        _to_integer(registers, limbs, scratch, to, unpack(registers[a], bits), result_bits)
        return
    negative = op == Op.SITOFP and wide.bit(limbs, 2 * a, bits - 1) == 1
    wide.copy_negated(limbs, 2 * scratch, 2 * a, bits, negative)
    dropped = max(wide.bit_length(limbs, 2 * scratch, wide.limb_count(bits)) - 64, 0) if bits > 64 else 0
    registers[to] = registers[scratch]
    if dropped:
        wide.copy_bits(limbs, 2 * to, 0, 2 * scratch, dropped, 64)
        for position in range(dropped):  # one sticky bit keeps the rounding right
            limbs[2 * to] |= wide.bit(limbs, 2 * scratch, position)
    rounded = np.float64(np.float32(registers[to])) if result_bits == 32 else np.float64(registers[to])
    registers[to] = _pack((-rounded if negative else rounded) * 2.0**dropped, result_bits)


@jit
def _to_integer(registers: Array, limbs: Array, scratch: int, to: int, number: float, bits: int) -> None:
    """Out of range, the IR promises nothing, and this wraps."""
    if bits <= 64 and abs(number) < 2.0**63:
        registers[to] = int64(number) & low_bits(bits)
        return
    pattern = reinterpret(np.trunc(number) if math.isfinite(number) else 0.0, np.int64)
    exponent = (pattern >> 52 & 0x7FF) - 1075
    registers[scratch] = (pattern & low_bits(52) | 1 << 52) >> min(max(-exponent, 0), 63)
    for register in range((bits + 63) // 64):
        registers[to + register] = 0
    shift = max(exponent, 0)
    wide.copy_bits(limbs, 2 * to, shift, 2 * scratch, 0, min(53, bits - shift))
    wide.copy_negated(limbs, 2 * to, 2 * to, bits, number < 0)
