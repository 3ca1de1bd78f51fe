"""Integer arithmetic of any width, on registers seen as 32-bit limbs.

`limbs` is the whole register file, and a number is the index of its lowest limb.
"""

from hls_service.hls.interpreter.bytecode import Stop
from hls_service.jit import Array, jit
from hls_service.llvm.ir import Op, Predicate, low_bits

_LIMB = 0xFFFFFFFF
SCRATCH_NUMBERS = 3  # how many numbers of the widest width `compute` needs beyond the registers


@jit
def compute(limbs: Array, scratch: int, op: int, to: int, a: int, b: int, bits: int, result_bits: int) -> int:
    """One instruction. For a comparison, `result_bits` is the predicate."""
    count = limb_count(bits)
    if op == Op.ICMP:
        limbs[to], limbs[to + 1] = _holds(limbs, result_bits, a, b, bits), 0
        return Stop.RUNNING.value
    if op == Op.ADD or op == Op.SUB:
        _add(limbs, to, a, b, count, op == Op.SUB)
    elif op == Op.MUL:
        _multiply(limbs, to, a, b, count)
    elif Op.AND <= op <= Op.XOR:
        for limb in range(count):
            x, y = limbs[a + limb], limbs[b + limb]
            limbs[to + limb] = x & y if op == Op.AND else x | y if op == Op.OR else x ^ y
    elif Op.UDIV <= op <= Op.SREM:
        if bit_length(limbs, b, count) == 0:
            return Stop.DIVISION_BY_ZERO.value
        _divide(limbs, scratch, op, to, a, b, bits)
    else:  # a shift, or a change of width
        amount = 0
        if Op.SHL <= op <= Op.ASHR:
            amount = bits if bit_length(limbs, b, count) > 31 else min(limbs[b] + 0, bits)
        fill = (op == Op.ASHR or op == Op.SEXT) and bit(limbs, a, bits - 1) == 1
        _fill(limbs, to, limb_count(result_bits), fill)
        kept = min(bits, result_bits) - amount
        copy_bits(limbs, to, amount if op == Op.SHL else 0, a, 0 if op == Op.SHL else amount, kept)
    trim(limbs, to, result_bits)
    return Stop.RUNNING.value


@jit
def limb_count(bits: int) -> int:
    return (bits + 63) // 64 * 2


@jit
def bit(limbs: Array, number: int, position: int) -> int:
    return limbs[number + (position >> 5)] >> (position & 31) & 1


@jit
def bit_length(limbs: Array, number: int, count: int) -> int:
    while count and limbs[number + count - 1] == 0:
        count -= 1
    length = 32 * count
    while length and not bit(limbs, number, length - 1):
        length -= 1
    return length


@jit
def copy_bits(limbs: Array, to: int, to_bit: int, source: int, from_bit: int, count: int) -> None:
    while count > 0:
        run = min(count, 32 - (to_bit & 31), 32 - (from_bit & 31))
        mask, limb = low_bits(run), to + (to_bit >> 5)
        piece = limbs[source + (from_bit >> 5)] >> (from_bit & 31) & mask
        limbs[limb] = limbs[limb] & ~(mask << (to_bit & 31)) | piece << (to_bit & 31)
        count, to_bit, from_bit = count - run, to_bit + run, from_bit + run


@jit
def trim(limbs: Array, number: int, bits: int) -> None:
    """Clear what lies beyond a number's width in its last register."""
    for limb in range(bits >> 5, limb_count(bits)):
        limbs[number + limb] &= low_bits(max(bits - 32 * limb, 0))


@jit
def _fill(limbs: Array, number: int, count: int, ones: bool) -> None:
    for limb in range(count):
        limbs[number + limb] = _LIMB if ones else 0


@jit
def copy_negated(limbs: Array, to: int, source: int, bits: int, negate: bool) -> None:
    carry = 1 if negate else 0
    for limb in range(limb_count(bits)):
        carry += limbs[source + limb] ^ (_LIMB if negate else 0)
        limbs[to + limb], carry = carry & _LIMB, carry >> 32
    trim(limbs, to, bits)


@jit
def _add(limbs: Array, to: int, a: int, b: int, count: int, subtract: bool) -> None:
    carry = 1 if subtract else 0
    for limb in range(count):
        carry += limbs[a + limb] + (limbs[b + limb] ^ (_LIMB if subtract else 0))
        limbs[to + limb], carry = carry & _LIMB, carry >> 32


@jit
def _multiply(limbs: Array, to: int, a: int, b: int, count: int) -> None:
    _fill(limbs, to, count, False)
    for row in range(count):
        carry = 0
        for column in range(count - row):
            product = limbs[a + row] * limbs[b + column]  # unsigned, so it fits
            carry += limbs[to + row + column] + (product & _LIMB)
            limbs[to + row + column], carry = carry & _LIMB, (carry >> 32) + (product >> 32 & _LIMB)


@jit
def _order(limbs: Array, a: int, b: int, count: int) -> int:
    """Negative, zero or positive, as a is below, equal to or above b."""
    for limb in range(count - 1, -1, -1):
        if limbs[a + limb] != limbs[b + limb]:
            return -1 if limbs[a + limb] < limbs[b + limb] else 1
    return 0


@jit
def _holds(limbs: Array, predicate: int, a: int, b: int, bits: int) -> bool:
    order = _order(limbs, a, b, limb_count(bits))
    if predicate <= Predicate.NE:
        return (order == 0) == (predicate == Predicate.EQ)
    if predicate >= Predicate.SLT and bit(limbs, a, bits - 1) != bit(limbs, b, bits - 1):
        order = -order
    return order < 0 or (order == 0 and (predicate == Predicate.ULE or predicate == Predicate.SLE))


@jit
def _divide(limbs: Array, scratch: int, op: int, to: int, a: int, b: int, bits: int) -> None:
    """Long division of the magnitudes, a bit at a time."""
    count = limb_count(bits) + 2  # with room for the remainder to double
    quotient, divisor, remainder = scratch, scratch + count, scratch + 2 * count
    is_signed = op == Op.SDIV or op == Op.SREM
    a_negative = is_signed and bit(limbs, a, bits - 1) == 1
    b_negative = is_signed and bit(limbs, b, bits - 1) == 1
    _fill(limbs, scratch, SCRATCH_NUMBERS * count, False)
    copy_negated(limbs, quotient, a, bits, a_negative)  # the dividend, until its bits are replaced
    copy_negated(limbs, divisor, b, bits, b_negative)
    for position in range(bit_length(limbs, quotient, count) - 1, -1, -1):
        _add(limbs, remainder, remainder, remainder, count, False)
        limbs[remainder] |= bit(limbs, quotient, position)
        fits = _order(limbs, remainder, divisor, count) >= 0
        if fits:
            _add(limbs, remainder, remainder, divisor, count, True)
        limbs[quotient + (position >> 5)] ^= (bit(limbs, quotient, position) ^ fits) << (position & 31)
    if op == Op.UDIV or op == Op.SDIV:
        copy_negated(limbs, to, quotient, bits, a_negative != b_negative)
    else:
        copy_negated(limbs, to, remainder, bits, a_negative)
