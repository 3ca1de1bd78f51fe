"""The calls that a testbench made, as the recorder logs them and the interpreter replays them.

A call is a CALL row, then what it is given, then what it must give back, then an END row. A row holds one word of 8
bytes. In memory, that is the `word` of an `object`, and `bytes` has a bit for each byte that counts. The words of the
arguments and then of the result are numbered from 0. A pointer is the offset `value` in the object `target`.
"""

from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hls_service.errors import InputError

MAX_RECORDS = 16_000_000
MAX_OBJECTS = 100_000
MAX_OBJECT_BYTES = 1 << 30
FIRST_CONSTANT = 1 << 30  # of the tags. A constant's contents are not recorded.
_NO_OBJECT = 0xFFFF_FFFF
_MARGIN = 1 << 16  # how much of a large object is kept on either side of what the kernel touches

RECORD = np.dtype(
    [("kind", "u2"), ("bytes", "u2"), ("object", "u4"), ("word", "u4"), ("target", "u4"), ("value", "u8")]
)


class Event(IntEnum):
    CALL = 0
    ARGUMENT = 1
    INPUT = 2
    RESULT = 3
    OUTPUT = 4
    END = 5  # of the kernel's own streams so far, `target` is the sum of their items' sizes and `value` their depth
    # These are only in the log. There, a word that may be a pointer has its `target`, but still its native `value`.
    OBJECT = 6  # the next object has `value` bytes, and `target` numbers it if it is a variable of the kernel
    ADDRESS = 7  # and it starts at `value`
    POINTER = 8  # the kernel uses `value` as a pointer
    TOO_LONG = 9
    PACKED = 10
    FORKED = 11


MACROS = {
    **{event.name: event.value for event in Event},
    **{"MAX_RECORDS": MAX_RECORDS, "FIRST_CONSTANT": FIRST_CONSTANT, "NO_OBJECT": _NO_OBJECT},
}
_REFUSALS: dict[int, str] = {
    Event.TOO_LONG: f"the kernel's calls read and write more than the limit of {8 * MAX_RECORDS // 10**6} MB in all. "
    "Use less test data.",
    Event.PACKED: "the kernel is given a pointer inside a packed struct. Put the pointer at a multiple of 8 bytes.",
    Event.FORKED: "the testbench calls the kernel after a fork. Make all calls in its first process.",
}
_LEAK = "the kernel hands out the address of a variable that only it has. Pass it an array to fill instead."


class Recording(NamedTuple):
    records: np.ndarray[Any, Any]
    sizes: np.ndarray[Any, Any]  # of each object; the first is none
    variables: dict[int, str]  # the objects that are variables of the kernel's module, with their names

    @property
    def calls(self) -> int:
        return int(np.count_nonzero(self.records["kind"] == Event.CALL))

    @property
    def ends_in_a_call(self) -> bool:
        return bool(len(self.records) and self.records["kind"][-1] != Event.END)


def read_log(path: Path, names: dict[int, str]) -> Recording:
    """`names` has the variable of each tag."""
    log = np.fromfile(path, RECORD)
    kinds = log["kind"]
    if refusal := _REFUSALS.get(int(kinds.max(initial=0))):
        raise InputError(refusal)
    objects, records = log[kinds == Event.OBJECT], log[kinds <= Event.END]
    starts, used = np.append(np.uint64(0), log["value"][kinds == Event.ADDRESS]), log["value"][kinds == Event.POINTER]
    # Stale bytes in a struct's padding can make a small number look like a pointer.
    likely = np.flatnonzero((records["target"] > 0) & (records["kind"] != Event.END))
    is_pointer = np.isin(records["value"][likely], used)
    records["target"][likely[~is_pointer]] = 0
    targets = records["target"][pointers := likely[is_pointer]]
    if _NO_OBJECT in targets:
        raise InputError(_LEAK)
    records["value"][pointers] -= starts[targets]
    tags, pointed_at = enumerate(objects["target"].tolist(), 1), set(np.unique(targets).tolist())
    variables = {number: names[tag] for number, tag in tags if tag and (tag < FIRST_CONSTANT or number in pointed_at)}
    sizes = _trim(records, np.append(0, objects["value"].astype(np.int64)), list(variables))
    if len(objects) > MAX_OBJECTS or sizes.sum() > MAX_OBJECT_BYTES:
        limit = f"{MAX_OBJECT_BYTES >> 30} GB, or of {MAX_OBJECTS:,} in number"
        raise InputError(f"the arrays that the kernel is given pass the limit of {limit}. Use less test data.")
    return Recording(records, sizes, variables)


def _trim(records: np.ndarray[Any, Any], sizes: np.ndarray[Any, Any], whole: list[int]) -> np.ndarray[Any, Any]:
    """Cut large objects down to the part that is used, and return the new sizes."""
    if sizes.max() <= _MARGIN:
        return sizes
    points = (records["target"] > 0) & (records["kind"] != Event.END)
    objects = np.concatenate([records["object"], records["target"][points]])
    offsets = np.concatenate([8 * records["word"].astype(np.int64), records["value"][points].astype(np.int64)])
    starts, ends = sizes.copy(), np.zeros_like(sizes)
    np.minimum.at(starts, objects, offsets)
    np.maximum.at(ends, objects, offsets)
    starts, ends = np.maximum(starts // _MARGIN - 1, 0) * _MARGIN, np.minimum(ends + _MARGIN, sizes)
    starts[[0, *whole]], ends[whole] = 0, sizes[whole]
    records["word"] -= (starts // 8).astype(np.uint32)[records["object"]]
    records["value"][points] -= starts.astype(np.uint64)[records["target"][points]]
    return np.maximum(ends - starts, 0)
