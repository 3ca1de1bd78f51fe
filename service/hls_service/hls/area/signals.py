"""Works forwards to find the bits that are constant, and the signals that are the same.

It should see what Yosys sees, and no more: a counter that never passes 10 still has all its bits.
"""

from hls_service.hls import timing
from hls_service.hls.area.masks import all_bits, downwards, length, mixed, shifted_down, upwards, width_of
from hls_service.hls.area.sketch import Sketch, input_name, input_of, place_of, result_of, varying
from hls_service.hls.calls import Role
from hls_service.jit import Array, Row, entry, jit
from hls_service.llvm.ir import Op, low_bits, operand, signed

_ROUNDS = 2  # the second takes what the first has learnt round loops and through calls
_SOME_CONSTANT = 0x5555555555555555  # for one that we do not work out


@entry
def find_signals(s: Sketch, blocks: Array) -> None:
    for index in s.order:
        _assume_nothing(s, index)
    for _ in range(_ROUNDS):
        for index in s.order:
            if s.values[index].block >= 0 and s.values[index].op != Op.ALLOCA:
                _follow(s, blocks, index)
        for index in s.order:
            signal = s.signals[index]
            if signal.given_ones | signal.given_zeros:
                signal.may, signal.must = signal.may & signal.given_ones, signal.may & ~signal.given_zeros
                signal.given_ones = signal.given_zeros = 0


@jit
def is_cast(op: int) -> bool:
    return Op.TRUNC <= op <= Op.SEXT or Op.PTRTOINT <= op <= Op.BITCAST or op == Op.FREEZE


@jit
def constant_amount(s: Sketch, value: Row) -> int:
    """By how many places a shift, or a multiplication or division by a power of two, moves its bits. Or -1."""
    amount = input_of(s, value, 1)
    if varying(amount):
        return -1
    if Op.SHL <= value.op <= Op.ASHR:
        return amount.must & 63
    return length(amount.must) - 1 if amount.must & (amount.must - 1) == 0 else -1


@jit
def _assume_nothing(s: Sketch, index: int) -> None:
    value, signal = s.values[index], s.signals[index]
    signal.name, signal.lasts = mixed(index, 0), value.block < 0 or value.op == Op.PHI or value.op == Op.ALLOCA
    if value.op == Op.FUNCTION:
        signal.may = -1
    elif value.block < 0 and value.op == Op.GEP:
        signal.may = signal.must = _constant_offset(s, value)
    elif value.op == Op.SCALAR:
        signal.may = signal.must = value.detail
    elif value.op == Op.WORDS or (value.block < 0 and value.op < Op.ARGUMENT):
        signal.may = signal.must = _SOME_CONSTANT & all_bits(value)
    elif value.op == Op.ARGUMENT or (value.block >= 0 and value.op != Op.ALLOCA):
        signal.may = all_bits(value)


@jit
def _follow(s: Sketch, blocks: Array, index: int) -> None:
    value, slot, signal = s.values[index], s.slots[index], s.signals[index]
    if value.op == Op.RET and value.count:
        _give(result_of(s, blocks[value.block].function), input_of(s, value, 0))
    elif slot.role == Role.REAL:
        callee, result = s.functions[value.detail], result_of(s, value.detail)
        for position in range(min(value.count - 1, callee.arguments)):
            _give(s.signals[callee.first + position], input_of(s, value, position))
        signal.name, signal.may, signal.must = result.name, result.may & all_bits(value), result.must
    elif slot.unit:
        signal.name = mixed(-slot.unit, signal.port)  # all who use a unit or a port read the same wires
    elif value.op == Op.PHI:
        _choose(s, index, 0)
    elif value.op > Op.UNREACHABLE and value.op != Op.CALL:
        _compute(s, index)
        _name(s, index)


@jit
def _give(receiver: Row, given: Row) -> None:
    receiver.given_ones |= given.may
    receiver.given_zeros |= ~given.must


@jit
def _choose(s: Sketch, index: int, first: int) -> None:
    value, signal = s.values[index], s.signals[index]
    may, must = 0, all_bits(value)
    for position in range(first, value.count):
        if operand(s.operands, value, position) != index:
            may, must = may | input_of(s, value, position).may, must & input_of(s, value, position).must
    signal.may, signal.must = may, must & may


@jit
def _compute(s: Sketch, index: int) -> None:
    value, signal = s.values[index], s.signals[index]
    op, a, b = value.op, input_of(s, value, 0), input_of(s, value, min(1, value.count - 1))
    may, must, copies, by = -1, 0, 0, constant_amount(s, value) if value.count == 2 else -1
    given = width_of(s.values[operand(s.operands, value, 0)])
    sign = 1 << max(given - 1, 0)
    if op == Op.SELECT:
        _choose(s, index, 1)
        return
    if max(width_of(value), given) > 64:
        return
    if is_cast(op):
        may, must, copies = a.may, a.must, a.copies
        if op == Op.SEXT:
            may, must, copies = may | -(may & sign), must | -(must & sign), copies | -sign << 1
    elif op == Op.AND:
        may, must = a.may & b.may, a.must & b.must
    elif op == Op.OR:
        may, must = a.may | b.may, a.must | b.must
    elif op == Op.XOR:
        must = (a.must ^ b.must) & ~(varying(a) | varying(b))
        may = must | varying(a) | varying(b)
    elif op == Op.ADD:
        may = _sum(a.may, b.may)
    elif op == Op.GEP:
        may, must = _address(s, value)
    elif (op == Op.SHL or op == Op.MUL) and by >= 0:
        may, must, copies = a.may << by, a.must << by, a.copies << by
    elif op == Op.MUL:
        may = low_bits(length(a.may) + length(b.may)) & upwards((a.may & -a.may) * (b.may & -b.may))
    elif op == Op.UREM:
        may = a.may & (b.must - 1)
    elif (op == Op.LSHR or op == Op.UDIV or op == Op.ASHR) and by >= 0:
        may, must, copies = shifted_down(a.may, by), shifted_down(a.must, by), shifted_down(a.copies, by)
        if op == Op.ASHR and a.may & sign:
            may, copies = may | -shifted_down(sign, by), copies | -shifted_down(sign, by) << 1
    elif op == Op.LSHR:
        may = downwards(a.may)
    signal.may, signal.must, signal.copies = may & all_bits(value), must & all_bits(value), copies


@jit
def _sum(first: int, second: int) -> int:
    if not (first and second):
        return first | second
    return (downwards(first | second) << 1 | 1) & upwards(first | second)


@jit
def _constant_offset(s: Sketch, gep: Row) -> int:
    """The sum of a GEP's constant terms."""
    offset = gep.detail
    for position in range(gep.count):
        if not varying(input_of(s, gep, position)):
            offset += step_of(s, gep, position) * _extended(s, gep, position, input_of(s, gep, position).must)
    return offset & all_bits(gep)


@jit
def step_of(s: Sketch, gep: Row, position: int) -> int:
    return s.operands[gep.first + position].extra if position else 1


@jit
def _extended(s: Sketch, gep: Row, position: int, mask: int) -> int:
    return signed(mask, width_of(s.values[operand(s.operands, gep, position)]))


@jit
def address_terms(s: Sketch, gep: Row) -> tuple[int, int, int]:
    """How many numbers a GEP adds, the bits that may be 1 in any of them, and those that may be in two."""
    once = _constant_offset(s, gep)
    terms, twice = int(once != 0), 0
    for position in range(gep.count):
        index, step = input_of(s, gep, position), step_of(s, gep, position) & all_bits(gep)
        while step and varying(index):
            term = _extended(s, gep, position, index.may) * (step & -step)
            terms, once, twice, step = terms + 1, once | term, twice | (upwards(once) & upwards(term)), step & step - 1
    return terms, once, twice


@jit
def _address(s: Sketch, gep: Row) -> tuple[int, int]:
    terms, once, twice = address_terms(s, gep)
    offset = _constant_offset(s, gep)
    if terms == int(offset != 0):
        return offset, offset
    return once | twice, 0


@jit
def _name(s: Sketch, index: int) -> None:
    value, signal = s.values[index], s.signals[index]
    if not varying(signal):
        signal.name, signal.lasts = mixed(signal.must, 1), True
    elif is_cast(value.op):
        signal.name, signal.lasts = input_name(s, index, 0), input_of(s, value, 0).lasts
    else:
        signal.name = operation_name(s, index)
        if s.slots[index].latency and s.slots[index].unit == timing.NO_UNIT:  # it has a register of its own
            signal.name, signal.lasts = mixed(signal.name, place_of(s, index)), True


@jit
def operation_name(s: Sketch, index: int) -> int:
    """Equal for instructions that do the same to the same wires, in whichever states."""
    value = s.values[index]
    name = mixed(value.op << 32 | value.bits, value.detail)
    for position in range(value.count):
        given = input_of(s, value, position)
        wire = mixed(input_name(s, index, position), given.may) if varying(given) else given.must
        name = mixed(name, wire + (step_of(s, value, position) if value.op == Op.GEP else 0))
    return name
