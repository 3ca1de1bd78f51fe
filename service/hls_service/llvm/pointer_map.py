"""A hash table from LLVM's pointers to numbers, for compiled code."""

import numpy as np

from hls_service.jit import Array, jit, table

_SLOT = table("key", "number")
MISSING = -1


def pointer_map(capacity: int) -> Array:
    """An empty table. The caller must keep to the capacity."""
    return np.zeros(1 << (capacity * 3 // 2).bit_length(), _SLOT)


@jit
def _position(slots: Array, key: int) -> int:
    mask = len(slots) - 1
    position = (((key >> 4) & 0xFFFFFFFF) * 0x61C88647 >> 12) & mask
    while slots[position].key != key and slots[position].key != 0:
        position = (position + 1) & mask
    return position


@jit
def insert(slots: Array, key: int, number: int) -> None:
    slot = slots[_position(slots, key)]
    slot.key = key
    slot.number = number


@jit
def lookup(slots: Array, key: int) -> int:
    slot = slots[_position(slots, key)]
    return slot.number if slot.key else MISSING
