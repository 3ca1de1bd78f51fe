"""Each operator's delay on a Cyclone V, from operators.csv, as an array for compiled code."""

import csv
from pathlib import Path

import numpy as np

from hls_service.jit import Array, jit
from hls_service.llvm.ir import Op, Predicate

_WIDTHS = (8, 16, 32, 64)
_COMPARISONS = Op.ARGUMENT.value  # `icmp` has a row for each predicate, after the rows of the opcodes


def _read() -> Array:
    operators = np.zeros((_COMPARISONS + max(Predicate) + 1, len(_WIDTHS)), np.int64)
    with open(Path(__file__).with_name("operators.csv"), encoding="ascii") as file:
        for line in csv.DictReader(file):
            name, _, predicate = line["operation"].upper().partition(" ")
            row = _COMPARISONS + Predicate[predicate] if predicate else Op[name]
            operators[row, _WIDTHS.index(int(line["width"]))] = round(1000 * float(line["delay_ns"]))
    return operators


OPERATORS = _read()


@jit
def is_standard_width(bits: int) -> bool:
    return bits == 8 or bits == 16 or bits == 32 or bits == 64


@jit
def delay_ps(operators: Array, op: int, predicate: int, bits: int) -> int:
    """Of the narrowest operator that is wide enough, or of the widest."""
    row = _COMPARISONS + predicate if op == Op.ICMP else op
    return operators[row, (bits > 8) + (bits > 16) + (bits > 32)]
