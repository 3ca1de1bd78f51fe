"""Counts the parts of a circuit, as `verilog/` builds them and synthesis trims them. Most are counted in bits."""

from hls_service.hls import timing
from hls_service.hls.area.layout import moved_bits
from hls_service.hls.area.masks import all_bits, count, downwards, length, mixed, upwards, width_of, wires
from hls_service.hls.area.needs import needed_by_logic, needed_of
from hls_service.hls.area.signals import address_terms, constant_amount, is_cast, operation_name, step_of
from hls_service.hls.area.sketch import Sketch, first_seen, input_name, input_of, place_of, reads_a_copy, varying
from hls_service.hls.calls import Role
from hls_service.jit import Array, Row, entry, jit, table
from hls_service.llvm.ir import Op, Predicate, low_bits, operand

# The parts that take LUTs. weights.json says how many each.
WEIGHED = (
    *("states", "branches", "requests"),
    *("adder", "third_addend", "partial_product", "logic", "chained_logic", "shifter", "select", "select_constant"),
    *("equality", "equality_constant", "order", "order_constant", "float_compare"),
    *("request_first", "request_further", "request_constant", "phi_second", "phi_further", "phi_constant"),
    *("read_rotator", "write_rotator", "row_choice", "block_choice"),
)
PARTS = table(*WEIGHED, "registers", "dsps", "units")
PORTS = table("read", "written", "address")  # the bits that each port of the memory uses

_MAX_WIRING = 4  # casts and shifts in a row that we look through
_DSP_BITS = 18
_BLOCK_RAM_ROWS = 1 << 14  # at most
_UNIT, _REGISTER, _OPERATION, _ONCE, _TWICE, _CONSTANT, _PARTIAL_SUM = range(-8, -1)  # kinds of key


@entry
def count_parts(s: Sketch, blocks: Array, ports: Array, units: Array, totals: Array) -> None:
    """Lists the shared units in `units`."""
    parts = totals[0]
    for index in s.order:
        value, slot, signal = s.values[index], s.slots[index], s.signals[index]
        _count_registers(s, index, parts)
        if value.block < 0:
            continue
        if value.op == Op.PHI or value.op == Op.RET or value.op == Op.CALL or slot.unit:
            _count_multiplexers(s, blocks, index, parts)
        elif value.op <= Op.UNREACHABLE:
            _count_branch(s, value, parts)
        elif signal.needed:
            _count_operation(s, index, parts)
        if slot.unit == timing.MEMORY:
            _note_access(s, index, ports[signal.port])
        elif slot.unit and signal.needed and first_seen(s.seen, mixed(_UNIT, slot.unit), 1):
            units[parts.units] = slot.unit
            parts.units += 1
    for port in ports:
        _count_port(s.memory[0], port, parts)


@jit
def _count_registers(s: Sketch, index: int, parts: Row) -> None:
    value, signal = s.values[index], s.signals[index]
    if 0 <= index - s.functions[s.top].first < s.functions[s.top].arguments:
        return  # whoever starts the circuit holds these
    is_register = value.op == Op.PHI or value.op == Op.ARGUMENT or value.op == Op.FUNCTION
    if is_register or (s.slots[index].latency and signal.lasts):
        name, mask = signal.name, signal.needed & varying(signal) & ~signal.copies
    elif signal.held:
        name, mask = _origin(s, index, signal.held & ~signal.copies)
        name = mixed(name, place_of(s, index))
    else:
        return
    parts.registers += wires(value, first_seen(s.seen, mixed(_REGISTER, name), mask))


@jit
def _origin(s: Sketch, index: int, mask: int) -> tuple[int, int]:
    """The signal that some bits are wired to, and which of its bits they are. Registers of one wire are merged."""
    name = s.signals[index].name
    for _ in range(_MAX_WIRING):
        value = s.values[index]
        if not (is_cast(value.op) or (Op.SHL <= value.op <= Op.OR and not varying(input_of(s, value, 1)))):
            break
        name, mask = input_name(s, index, 0), needed_by_logic(s, value, 0, mask) & varying(input_of(s, value, 0))
        if reads_a_copy(s, index, 0):
            break
        index = operand(s.operands, value, 0)
    return name, mask


@jit
def _count_branch(s: Sketch, value: Row, parts: Row) -> None:
    if value.count > 1:
        parts.branches += value.count - 1
        if value.op == Op.SWITCH:
            parts.equality_constant += count(varying(input_of(s, value, 0))) + 4 * (value.count - 1)


@jit
def _count_multiplexers(s: Sketch, blocks: Array, index: int, parts: Row) -> None:
    """Each input is gated by its states and joined to the others by `or`. Equal inputs share a gate."""
    value, slot, function = s.values[index], s.slots[index], blocks[s.values[index].block].function
    is_request = value.op != Op.PHI and value.op != Op.RET
    for position in range(value.count - (value.op == Op.CALL)):
        used, needed = operand(s.operands, value, position), needed_of(s, blocks, index, position)
        if used == index or not needed:
            continue
        source, target = s.signals[used], _target(s, index, position, function)
        name = mixed(input_name(s, index, position), function) if varying(source) else source.must
        fresh = first_seen(s.seen, mixed(target, name), needed & source.may)
        first = first_seen(s.seen, mixed(_ONCE, target), fresh & ~source.must)
        further = fresh & ~source.must & ~first
        if is_request:
            parts.requests += slot.role != Role.MARKER
            parts.request_first += wires(s.values[used], first)
            parts.request_further += wires(s.values[used], further)
            parts.request_constant += count(fresh & source.must)
        else:
            second = first_seen(s.seen, mixed(_TWICE, target), further)
            parts.phi_second += wires(s.values[used], second)
            parts.phi_further += wires(s.values[used], further & ~second)
            constant = needed & all_bits(s.values[used]) & ~varying(source)
            parts.phi_constant += count(first_seen(s.seen, mixed(_CONSTANT, target), constant))


@jit
def _target(s: Sketch, index: int, position: int, function: int) -> int:
    """A name for the multiplexer that an operand goes into."""
    value, slot = s.values[index], s.slots[index]
    if value.op == Op.PHI:
        return mixed(Op.PHI, index)
    if value.op == Op.RET:
        return mixed(Op.RET, function)
    if value.op == Op.CALL:
        return mixed(mixed(Op.CALL, value.detail), position)
    return mixed(s.signals[index].name, value.count - position if slot.unit == timing.MEMORY else position)


@jit
def _count_operation(s: Sketch, index: int, parts: Row) -> None:
    value, needed = s.values[index], s.signals[index].needed
    op, a, b = value.op, input_of(s, value, 0), input_of(s, value, value.count - 1)
    has_carry = op == Op.ADD or op == Op.SUB or op == Op.MUL or op == Op.GEP
    key = mixed(_OPERATION, operation_name(s, index))
    mask = first_seen(s.seen, key, downwards(needed) if has_carry else needed)
    if not mask:
        return
    if op == Op.ADD or op == Op.SUB:
        chain = wires(value, mask & upwards(b.may) & (upwards(a.may) if op == Op.ADD else -1))
        parts.adder += chain
        parts.third_addend += chain * _is_chained(s, index, Op.ADD, Op.SUB)
    elif op == Op.GEP:
        terms, _, twice = address_terms(s, value)
        adders = max(terms - max(_terms_added_before(s, index), 1), 0)
        parts.adder += count(mask & twice) * adders
        parts.third_addend += count(mask & twice) * max(adders - 1, 0)
    elif op == Op.MUL and constant_amount(s, value) < 0:
        _count_multiplier(value, a.may, b.may, mask, parts)
    elif Op.AND <= op <= Op.XOR:
        gates = wires(value, mask & varying(a) & varying(b))
        if _is_chained(s, index, Op.AND, Op.XOR):
            parts.chained_logic += gates
        else:
            parts.logic += gates
    elif Op.SHL <= op <= Op.ASHR and constant_amount(s, value) < 0:
        stages = count(varying(b) & downwards(width_of(value) - 1)) if varying(a) else 2
        parts.shifter += stages * (wires(value, mask) + wires(value, varying(a))) // 2
    elif op == Op.SELECT:
        both = mask & varying(input_of(s, value, 1)) & varying(b)
        parts.select += wires(value, both)
        parts.select_constant += wires(value, mask & ~both & (varying(input_of(s, value, 1)) | varying(b)))
    elif op == Op.ICMP:
        _count_comparison(s, value, parts)
    elif op == Op.FCMP:
        parts.float_compare += s.values[operand(s.operands, value, 0)].bits
    elif op == Op.EXTRACTELEMENT or op == Op.INSERTELEMENT:
        parts.select += s.values[operand(s.operands, value, 0)].bits * (varying(b) != 0)


@jit
def _terms_added_before(s: Sketch, index: int) -> int:
    """A GEP adds from the left, so those into one row of an array share the sum for that row."""
    gep, name, terms = s.values[index], _PARTIAL_SUM, 0
    for position in range(gep.count):
        if varying(input_of(s, gep, position)):
            name = mixed(mixed(name, input_name(s, index, position)), step_of(s, gep, position))
            terms += 0 if first_seen(s.seen, name, 1) else count(step_of(s, gep, position) & all_bits(gep))
    return terms


@jit
def _is_chained(s: Sketch, index: int, first_op: int, last_op: int) -> bool:
    """Whether an operand comes straight from an operation of the same family, so that synthesis joins the two."""
    for position in range(2):
        source = s.values[operand(s.operands, s.values[index], position)]
        is_related = first_op <= source.op <= last_op and source.op != Op.FADD and source.uses == 1
        if is_related and not reads_a_copy(s, index, position):
            return True
    return False


@jit
def _count_comparison(s: Sketch, value: Row, parts: Row) -> None:
    a, b = input_of(s, value, 0), input_of(s, value, 1)
    compared, with_constant = s.values[operand(s.operands, value, 0)], not (varying(a) and varying(b))
    if value.detail <= Predicate.NE:
        bits = wires(compared, varying(a) & ~a.copies | varying(b) & ~b.copies)
        parts.equality += bits * (not with_constant)
        parts.equality_constant += bits * with_constant
    else:
        bits = wires(compared, downwards(a.may | b.may))
        parts.order += bits * (not with_constant)
        parts.order_constant += bits * with_constant


@jit
def _count_multiplier(value: Row, a: int, b: int, needed: int, parts: Row) -> None:
    """A DSP for each pair of pieces of the operands whose product reaches a needed bit, and adders to join them."""
    a_bits, b_bits = wires(value, downwards(a) & upwards(a)), wires(value, downwards(b) & upwards(b))
    top = wires(value, needed & upwards((a & -a) * (b & -b)))
    for a_from in range(0, a_bits, _DSP_BITS):
        for b_from in range(0, min(b_bits, top - a_from), _DSP_BITS):
            parts.dsps += min(a_bits - a_from, b_bits - b_from) > 1
            if a_from or b_from:
                parts.partial_product += min(top - a_from - b_from, 2 * _DSP_BITS)


@jit
def _note_access(s: Sketch, index: int, port: Row) -> None:
    access = s.values[index]
    port.address |= input_of(s, access, access.count - 1).may
    if access.op == Op.LOAD:
        port.read = max(port.read, wires(access, downwards(s.signals[index].needed)))
    else:
        port.written = max(port.written, moved_bits(s, access))


@jit
def _count_port(memory: Row, port: Row, parts: Row) -> None:
    if not (port.address and memory.bytes):
        return
    rows, bits = memory.size // memory.width, 8 * memory.width
    lanes = low_bits(length(memory.width - 1)) & -memory.grain
    stages = count(port.address & lanes)
    parts.registers += port.read + stages
    parts.select += port.read * memory.has_outside
    for stage in range(stages):
        parts.read_rotator += min(port.read << stage, bits)
        parts.write_rotator += bits * (port.written > 0)
    if stages and memory.is_unaligned:
        parts.row_choice += memory.width // memory.grain * length(rows)
    parts.block_choice += bits * (rows // _BLOCK_RAM_ROWS)
