"""What the estimate knows of a circuit. Each stage fills in more of it."""

from typing import NamedTuple

import numpy as np

from hls_service.hls.area.masks import mixed
from hls_service.hls.schedule import Schedule
from hls_service.jit import Array, Row, jit, table
from hls_service.llvm.ir import IR, Op, operand

# One for each value. A function's stands for its result.
_SIGNAL = table(
    "may",  # the bits that are not always 0
    "must",  # those that are always 1
    "copies",  # those that only repeat the sign
    "given_ones",  # of an argument or result: the bits in which some call or return may give a 1
    "given_zeros",
    "name",  # a hash that is equal for signals which synthesis merges
    "lasts",  # it holds until it is computed again, and so needs no copy for later states
    "port",  # of an access
    "needed",  # the bits that can affect the circuit's outputs
    "held",  # those of them that a later state reads
)
_MEMORY = table("bytes", "size", "grain", "width", "is_unaligned", "has_outside", "address_bits")
_SEEN = table("key", "mask")


class Sketch(NamedTuple):
    values: Array
    operands: Array
    functions: Array
    slots: Array
    order: Array  # the values that are in use
    signals: Array
    last_steps: Array  # of each block
    memory: Array  # one row
    seen: Array  # a hash table, for `first_seen`
    top: int  # the outermost function


def blank_sketch(ir: IR, live: Array, top: int, schedule: Schedule) -> Sketch:
    order = np.flatnonzero(live)
    most_keys = 3 * len(order) + 3 * len(ir.operands)
    tables = np.zeros(len(live), _SIGNAL), np.zeros(len(ir.blocks), np.int64), np.zeros(1, _MEMORY)
    seen = np.zeros(most_keys, _SEEN)
    return Sketch(ir.values, ir.operands, ir.functions, schedule.slots, order, *tables, seen, top)


@jit
def first_seen(seen: Array, key: int, mask: int) -> int:
    """The bits of `mask` that have not come with this key before."""
    if not mask:
        return 0
    position = (key & 0xFFFFFFFF) * len(seen) >> 32
    while seen[position].mask and seen[position].key != key:
        position = position + 1 if position + 1 < len(seen) else 0
    fresh = mask & ~seen[position].mask
    seen[position].key = key
    seen[position].mask |= mask
    return fresh


@jit
def varying(signal: Row) -> int:
    return signal.may & ~signal.must


@jit
def input_of(s: Sketch, value: Row, position: int) -> Row:
    return s.signals[operand(s.operands, value, position)]


@jit
def result_of(s: Sketch, function: int) -> Row:
    return s.signals[s.functions[function].value]


@jit
def reads_a_copy(s: Sketch, index: int, position: int) -> bool:
    """Whether an instruction gets this operand from a register that holds it for later states."""
    value = s.values[index]
    used, block, step = operand(s.operands, value, position), value.block, s.slots[index].start
    if value.op == Op.PHI:
        block = s.operands[value.first + position].extra
    if value.op == Op.PHI or value.op <= Op.UNREACHABLE:
        step = s.last_steps[block]
    is_fresh = s.values[used].block == block and s.slots[used].start + s.slots[used].latency == step
    return not (is_fresh or s.signals[used].lasts)


@jit
def place_of(s: Sketch, index: int) -> int:
    """A number for the state in which a value is ready."""
    return s.values[index].block << 32 | s.slots[index].start + s.slots[index].latency


@jit
def input_name(s: Sketch, index: int, position: int) -> int:
    used = operand(s.operands, s.values[index], position)
    name = s.signals[used].name
    return mixed(name, place_of(s, used)) if reads_a_copy(s, index, position) else name
