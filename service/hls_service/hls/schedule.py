"""Gives every instruction a state within its block, as LegUp 4.0 does (docs/timing-model.md).

No graph of constraints is built. Each sweep takes the instructions in an order in which whatever one
must wait for comes first, and works out its state from theirs.
"""

from typing import NamedTuple

import numpy as np

from hls_service.hls import timing
from hls_service.hls.alias import Aliases, analyse_pointers, fixed_word, may_alias
from hls_service.hls.calls import Role, prints, role_of
from hls_service.hls.operators import OPERATORS
from hls_service.jit import Array, Row, entry, jit, table
from hls_service.llvm.ir import IR, Op, operand

# `chain` is the delay of the longest combinational path that ends (or, going backwards, starts) here.
_SLOT = table("latency", "delay", "unit", "role", "start", "late", "chain", "bucket")
# The memory operations that a sweep has passed. `bound` is the most that any up to this one could ask.
# Those at a fixed address are also linked in buckets, and need only look at their own and at _ANYWHERE. That keeps
# the long blocks that unrolling makes from taking quadratic time.
_PASSED = table("index", "bound", "previous", "bucket_bound")
_ANYWHERE = 0
_UNIT = table("unit", "free", "next_free")


class Schedule(NamedTuple):
    slots: Array  # for each value
    states: Array  # for each block; 0 in a function that is never called


class _Sweep(NamedTuple):
    values: Array
    operands: Array
    aliases: Aliases
    slots: Array
    passed: Array
    buckets: Array
    units: Array
    period: int


def schedule(ir: IR, roles: Array, live: Array, clock_ns: float) -> Schedule:
    count = len(ir.values)
    result = Schedule(np.zeros(count, _SLOT), np.zeros(len(ir.blocks), np.int64))
    scratch = np.empty(count, _PASSED), np.empty(count, np.int64), np.empty(count, _UNIT)
    aliases = analyse_pointers(ir, roles)
    sweep = _Sweep(ir.values, ir.operands, aliases, result.slots, *scratch, round(1000 * clock_ns))
    urgency = np.arange(count) << 32
    _schedule_freely(ir, roles, live, OPERATORS, sweep, np.arange(count), urgency)
    _share_units(ir.blocks, live, sweep, np.argsort(urgency, kind="stable"), result.states)
    return result


@entry
def _schedule_freely(
    ir: IR, roles: Array, live: Array, operators: Array, s: _Sweep, program_order: Array, urgency: Array
) -> None:
    """Schedule as if units were unlimited, and leave sort keys that order each block by latest start."""
    for block in ir.blocks:
        if not live[block.first]:
            continue
        for index in range(block.first, block.end):
            value, slot = ir.values[index], s.slots[index]
            slot.role, slot.latency = role_of(roles, value), timing.latency(ir, roles, value)
            if value.op == Op.LOAD or value.op == Op.STORE:
                word = fixed_word(ir.values, ir.operands, s.aliases, value)
                slot.bucket = 1 + word % (len(s.buckets) - 1) if word >= 0 else _ANYWHERE
            if slot.latency:
                slot.unit = timing.shared_unit(ir, value)
            else:
                slot.delay = timing.delay(ir, operators, value, s.period)
        _as_late_as_possible(s, block, _as_soon_as_possible(s, block, program_order, False))
        for index in range(block.first, block.end):
            urgency[index] = block.first << 32 | s.slots[index].late


@entry
def _share_units(blocks: Array, live: Array, s: _Sweep, by_urgency: Array, states: Array) -> None:
    for number, block in enumerate(blocks):
        if live[block.first]:
            states[number] = _as_soon_as_possible(s, block, by_urgency, True) + 1
            for index in range(block.first, block.end):
                states[number] += s.slots[index].role == Role.REAL


@jit
def _as_soon_as_possible(s: _Sweep, block: Row, order: Array, units_are_limited: bool) -> int:
    """Returns the cycle in which the block's last result is ready."""
    finish = passed = units = 0
    for rank in range(block.first, block.end):
        index = order[rank]
        value, slot = s.values[index], s.slots[index]
        start = chain = 0
        for position in range(value.count):
            used = operand(s.operands, value, position)
            if _waits_for(value, s.values[used]):
                ready = s.slots[used].start + s.slots[used].latency
                if ready >= start:
                    start, chain = ready, max(s.slots[used].chain, chain if ready == start else 0)
        if not slot.latency and chain + slot.delay > s.period:
            start, chain = start + 1, 0
        if _is_ordered(value, slot):
            ready = _memory_bound(s, index, passed, start, True)
            start, chain = ready, chain if ready == start else 0
        if units_are_limited and slot.unit:
            start, units = _take_unit(s.units, units, slot.unit, start)
        slot.start, slot.chain = start, 0 if slot.latency else chain + slot.delay
        if _is_ordered(value, slot):
            passed = _pass(s, passed, index, start + slot.latency)
        finish = max(finish, start + slot.latency)
    return finish


@jit
def _as_late_as_possible(s: _Sweep, block: Row, finish: int) -> None:
    for index in range(block.first, block.end):
        s.slots[index].late, s.slots[index].chain = finish - s.slots[index].latency, 0
    passed = 0
    for index in range(block.end - 1, block.first - 1, -1):
        value, slot = s.values[index], s.slots[index]
        late, chain = slot.late, slot.chain
        if not slot.latency and chain + slot.delay > s.period:
            late, chain = late - 1, 0
        before = late
        if slot.start == 0 and index != block.end - 1 and not _has_data_operand(s, value):
            late = 0
        if _is_ordered(value, slot):
            # Time runs backwards in this sweep, so its bounds are negated.
            late = -_memory_bound(s, index, passed, -(late + slot.latency), False) - slot.latency
            passed = _pass(s, passed, index, -late)
        slot.late = late
        chain = 0 if slot.latency else slot.delay + (chain if late == before else 0)
        for position in range(value.count):
            used = operand(s.operands, value, position)
            source = s.slots[used]
            if _waits_for(value, s.values[used]) and late - source.latency <= source.late:
                source.chain = max(chain, source.chain if late - source.latency == source.late else 0)
                source.late = late - source.latency


@jit
def _waits_for(value: Row, used: Row) -> bool:
    return used.block == value.block and used.op != Op.ALLOCA and value.op != Op.PHI and value.op != Op.ALLOCA


@jit
def _has_data_operand(s: _Sweep, value: Row) -> bool:
    found = False
    for position in range(value.count):
        found |= _waits_for(value, s.values[operand(s.operands, value, position)])
    return found


@jit
def _is_ordered(value: Row, slot: Row) -> bool:
    return value.op == Op.LOAD or value.op == Op.STORE or slot.role == Role.REAL or prints(slot.role)


@jit
def _pass(s: _Sweep, count: int, index: int, bound: int) -> int:
    row, bucket = s.passed[count], s.slots[index].bucket
    row.previous = _latest(s, count, bucket)
    row.index, s.buckets[bucket] = index, count
    row.bound = max(bound, s.passed[count - 1].bound) if count else bound
    row.bucket_bound = max(bound, s.passed[row.previous].bucket_bound) if row.previous >= 0 else bound
    return count + 1


@jit
def _latest(s: _Sweep, count: int, bucket: int) -> int:
    """-1 if this sweep has passed none. What an earlier sweep left does not check out, so it needs no clearing."""
    position = s.buckets[bucket]
    return position if 0 <= position < count and s.slots[s.passed[position].index].bucket == bucket else -1


@jit
def _memory_bound(s: _Sweep, index: int, count: int, bound: int, forwards: bool) -> int:
    """Raise `bound` to what the memory operations passed so far ask of this one."""
    own = s.slots[index].bucket
    for bucket in (own, _ANYWHERE):
        position = _latest(s, count, bucket) if own != _ANYWHERE else count - 1
        while position >= 0:
            row = s.passed[position]
            if (row.bound if own == _ANYWHERE else row.bucket_bound) <= bound:
                break
            other = row.index
            asked = s.slots[other].start + s.slots[other].latency if forwards else -s.slots[other].late
            if asked > bound and (other < index) == forwards and _keep_order(s, min(index, other), max(index, other)):
                bound = asked
            position = position - 1 if own == _ANYWHERE else row.previous
        if own == _ANYWHERE:
            break
    return bound


@jit
def _keep_order(s: _Sweep, earlier: int, later: int) -> bool:
    first, second = s.values[earlier], s.values[later]
    if second.op == Op.CALL or first.op == Op.CALL:
        return second.op == Op.CALL or s.slots[earlier].role == Role.REAL
    both_load = first.op == Op.LOAD and second.op == Op.LOAD
    return not both_load and may_alias(s.values, s.operands, s.aliases, first, second)


@jit
def _take_unit(units: Array, count: int, wanted: int, start: int) -> tuple[int, int]:
    """Delay `start` until a unit is free. Returns it, and how many kinds of unit the block has used."""
    position = 0
    while position < count and units[position].unit != wanted:
        position += 1
    unit = units[position]
    if position == count:
        unit.unit, unit.free, unit.next_free = wanted, 0, 0
    start = max(start, unit.free)
    # The two memory ports take turns.
    unit.free, unit.next_free = unit.next_free if wanted == timing.MEMORY else start + 1, start + 1
    return start, max(count, position + 1)
