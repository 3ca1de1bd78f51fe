"""The state of a run, and the checks on its memory."""

from typing import NamedTuple

import numpy as np

from hls_service.hls.interpreter.bytecode import ADDRESS_MASK, PAGE_BITS
from hls_service.jit import Array, int64, jit, table

# `pc` and `depth` tell where the run ended; `printed` counts the bytes of output. `filler` is the
# byte that a tolerated read outside a constant finds.
STATUS = table("pc", "depth", "fuel", "printed", "exit_code", "filler")
# For each block: how often it ran, and how many real calls it made.
TALLY = table("executions", "calls")


class Machine(NamedTuple):
    code: Array
    registers: Array
    limbs: Array  # the registers again, as 32-bit halves
    scratch: int  # the first register that belongs to no value
    objects: Array
    memory: Array
    pages: Array
    stack: Array  # the CALL instructions in progress
    tallies: Array
    tolerated: Array  # the loads that may read outside a constant
    output: Array
    status: Array


@jit
def locate(pages: Array, address: np.uint64) -> np.uint64:
    """An address as a pointer into the object that it lies in or beside."""
    low = int64(address) & ADDRESS_MASK
    page = low >> PAGE_BITS
    return np.uint64(int64(pages[np.uint64(page)]) << 32 | low if page < len(pages) else low)


@jit
def place(m: Machine, pointer: np.uint64, size: int, writes: bool) -> int:
    """Where the bytes at a pointer are in this process, or 0 if they are not all in its object."""
    variable = m.objects[pointer >> np.uint64(32)]
    offset = (int64(pointer) - variable.address) & ADDRESS_MASK
    is_inside = offset + size <= (variable.writable if writes else variable.size)
    return int64(m.memory.ctypes.data) + variable.place + offset if is_inside else 0


@jit
def with_object(pages: Array, pointer: np.uint64) -> np.uint64:
    """A pointer that was made by arithmetic on null, or passed as an integer, has no object yet."""
    return pointer if pointer >> np.uint64(32) else locate(pages, pointer)


@jit
def as_pointer(m: Machine, register: np.uint64) -> np.uint64:
    """A long or a double that is taken for a pointer may name an object that does not exist."""
    return register if int64(register >> np.uint64(32)) < len(m.objects) else register & np.uint64(ADDRESS_MASK)
