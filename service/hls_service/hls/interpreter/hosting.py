"""What a program on a computer has and a circuit lacks: input, a heap, recursion and function pointers.

A call that needs one of these is assembled as if it were `abort`. So it leaves the interpreter's loop, which knows
nothing of this file, and the run goes on once the call has been served.
"""

from collections.abc import Callable
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple, cast

import numba
import numpy as np
from numpy import uint64

from hls_service.hls.interpreter.bytecode import ADDRESS_MASK, PAGE_BITS, Stop
from hls_service.hls.interpreter.execute import execute
from hls_service.hls.interpreter.layout import FUNCTION_ADDRESSES
from hls_service.hls.interpreter.machine import Machine, as_pointer
from hls_service.jit import Array, Row, entry, int64, jit, table
from hls_service.primitives import copy_bytes


class Need(IntEnum):
    NONE = 0  # the call does abort the run
    CALL = 1  # of the function in register `a`, which may be running already
    RETURN = 2  # from such a call
    READ = 3  # a byte of input, or -1
    UNPRINT = 4  # take back the last byte of output
    ALLOCATE = 5
    FREE = 6  # gives the size that the block had
    SIZE = 7
    PUSH = 8  # an array of variable length
    MARK = 9
    RELEASE = 10  # what was pushed since a mark
    GARBAGE = 11  # the contents of a variable that has no value yet
    SPOIL = 12  # fill a variable with those


HEAP, STACK = 0, 1
DEAD = -1  # the size of an object that has been freed

REQUEST = table("need", "width", "is_pointer")  # of each instruction; the last two describe its result
# A function's registers, and its rows of SLOT: first its parameters, then its variables that are in memory.
CALLEE = table("entry", "first", "end", "first_slot", "first_variable", "end_slot")
SLOT = table("register", "is_pointer", "size")
# A range of objects, with the pages and bytes that they may take. The `next` one already has its address and place.
ARENA = table("first", "next", "end", "end_page", "end_place")
PROGRESS = table("read", "saved")  # bytes of input, and words of `frames`


class Host(NamedTuple):
    requests: Array
    callees: Array
    slots: Array
    arenas: Array
    frames: Array  # for each call in progress: the callee's earlier registers, its number, the call, and a mark
    registers: Array  # as every run starts
    progress: Array


def runner(m: Machine, h: Host) -> Callable[[bytes, int, int], Stop]:
    """`_run`, without numba's look at the types of its arguments, which takes longer than a small program does."""
    return partial(cast(Any, _run).compile(tuple(map(numba.typeof, (m, h, b"", 0, 0)))), m, h)


@entry
def _run(m: Machine, h: Host, text: bytes, fuel: int, filler: int) -> int:
    """Run from the start, with `text` as the input. The caller has cleared the program's own memory."""
    status, progress = m.status[0], h.progress[0]
    status.pc = status.depth = status.printed = status.exit_code = progress.read = progress.saved = 0
    status.fuel, status.filler = fuel, filler
    copy_bytes(int64(m.registers.ctypes.data), int64(h.registers.ctypes.data), 8 * len(h.registers))
    for arena in h.arenas:
        _release(m, arena, arena.first)
    while True:
        stop = execute(m)
        if stop != Stop.ABORTED or not _serve(m, h, text):
            return stop
        status.pc += 1


@jit
def _serve(m: Machine, h: Host, text: bytes) -> bool:
    """False if the request is at fault."""
    status, progress = m.status[0], h.progress[0]
    i, need = m.code[status.pc], h.requests[status.pc].need
    argument, result = int64(m.registers[m.code[status.pc + 1].a]) if i.b else 0, 0
    if need == Need.NONE:
        return False
    if need == Need.CALL:
        return _call(m, h, i)
    if need == Need.RETURN:
        _return(m, h, i)
        return True
    if need == Need.READ:
        result = int64(text[progress.read]) if progress.read < len(text) else -1
        progress.read += 1
    elif need == Need.UNPRINT:
        status.printed = max(status.printed - 1, 0)
        result = int64(m.output[status.printed])
    elif need == Need.ALLOCATE or need == Need.PUSH:
        result = _allocate(m, h.arenas[HEAP if need == Need.ALLOCATE else STACK], argument)
        if not result:
            return False
    elif need == Need.FREE or need == Need.SIZE:
        number, heap = argument >> 32, h.arenas[HEAP]
        if not heap.first <= number < heap.next:
            return False
        block = m.objects[number]
        if block.address != argument & ADDRESS_MASK or block.size == DEAD:
            return False
        result = block.size
        if need == Need.FREE:
            block.size = block.writable = DEAD
    elif need == Need.MARK:
        result = h.arenas[STACK].next
    elif need == Need.RELEASE:
        _release(m, h.arenas[STACK], argument & ADDRESS_MASK)
    elif need == Need.GARBAGE:
        result = status.filler * 0x0101010101010101
    else:
        _spoil(m, m.objects[as_pointer(m, uint64(argument)) >> uint64(32)])
    m.registers[i.to] = as_pointer(m, uint64(result)) if h.requests[status.pc].is_pointer else uint64(result) & i.k
    return True


@jit
def _spoil(m: Machine, variable: Row) -> None:
    filler = np.uint8(m.status[0].filler)
    for at in range(variable.place, variable.place + variable.writable):
        m.memory[uint64(at)] = filler
    m.status[0].fuel -= max(variable.writable, 0) >> 5


@jit
def _allocate(m: Machine, arena: Row, size: int) -> int:
    """A pointer to a new object, or 0 if there is no room."""
    number = arena.next
    variable = m.objects[number]
    page, pages = (variable.address >> PAGE_BITS) - 1, (size >> PAGE_BITS) + 3
    if number + 1 == arena.end or not 0 <= size <= arena.end_place - variable.place or page + pages > arena.end_page:
        return 0
    variable.size = variable.writable = size
    for at in range(page, page + pages):
        m.pages[at] = number
    _spoil(m, variable)
    following = m.objects[number + 1]
    following.address, following.place = variable.address + (pages << PAGE_BITS), variable.place + size
    arena.next += 1
    return number << 32 | variable.address


@jit
def _release(m: Machine, arena: Row, mark: int) -> None:
    while arena.next > max(mark, arena.first):
        arena.next -= 1
        m.objects[arena.next].size = m.objects[arena.next].writable = DEAD


@jit
def _call(m: Machine, h: Host, i: Row) -> bool:
    status, progress = m.status[0], h.progress[0]
    number = (int64(m.registers[i.a]) - FUNCTION_ADDRESSES) >> 4
    if not 0 <= number < len(h.callees) or not h.callees[number].entry:
        return False
    callee = h.callees[number]
    size = callee.end - callee.first
    # Until the next call that comes here, each function can be entered once more.
    if progress.saved + size + 3 > len(h.frames) or status.depth + len(h.callees) + 1 >= len(m.stack):
        return False
    copy_bytes(h.frames.ctypes.data + 8 * progress.saved, m.registers.ctypes.data + 8 * callee.first, 8 * size)
    progress.saved = top = progress.saved + size + 3
    h.frames[top - 3], h.frames[top - 2], h.frames[top - 1] = number, status.pc, h.arenas[STACK].next
    for position in range(min(int64(i.b), callee.first_variable - callee.first_slot)):
        slot, given = h.slots[callee.first_slot + position], m.registers[m.code[status.pc + 1 + position].a]
        m.registers[slot.register] = as_pointer(m, given) if slot.is_pointer else given
    for slot in h.slots[callee.first_variable : callee.end_slot]:
        m.registers[slot.register] = pointer = _allocate(m, h.arenas[STACK], slot.size)
        if not pointer:
            return False
    # The callee returns as if the last instruction but one had called it. The last asks for RETURN.
    m.stack[status.depth] = len(m.code) - 2
    status.pc, status.depth, status.fuel = callee.entry - 1, status.depth + 1, status.fuel - (size >> 6)
    return True


@jit
def _return(m: Machine, h: Host, i: Row) -> None:
    status, progress = m.status[0], h.progress[0]
    top = progress.saved
    callee, status.pc = h.callees[h.frames[top - 3]], h.frames[top - 2]
    _release(m, h.arenas[STACK], h.frames[top - 1])
    size = callee.end - callee.first
    progress.saved = top - size - 3
    copy_bytes(m.registers.ctypes.data + 8 * callee.first, h.frames.ctypes.data + 8 * progress.saved, 8 * size)
    call, request = m.code[status.pc], h.requests[status.pc]
    for word in range(request.width):
        m.registers[call.to + word] = m.registers[i.to + word]
    first = m.registers[call.to]
    m.registers[call.to] = as_pointer(m, first) if request.is_pointer else first & call.k
