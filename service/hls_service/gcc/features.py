"""Counts and graphs of GIMPLE, from the bodies that plugin/describe.h writes."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from hls_service.gcc.listing import REMARK

Array = np.ndarray[Any, Any]
_LINE = re.compile(rf"^{REMARK}(body|block|statement)(.*)", re.MULTILINE)

_KINDS = {
    "Add": "plus_expr",
    "Sub": "minus_expr negate_expr pointer_diff_expr",
    "Mul": "mult_expr widen_mult_expr mult_highpart_expr",
    "Div": "trunc_div_expr exact_div_expr rdiv_expr trunc_mod_expr",
    "And": "bit_and_expr",
    "Or": "bit_ior_expr",
    "Xor": "bit_xor_expr bit_not_expr",
    "Shift": "lshift_expr rshift_expr lrotate_expr rrotate_expr",
    "Compare": "lt_expr le_expr gt_expr ge_expr eq_expr ne_expr",
    "Select": "cond_expr vec_cond_expr min_expr max_expr abs_expr absu_expr",
    "Convert": "nop_expr convert_expr float_expr fix_trunc_expr view_convert_expr",
    "Address": "addr_expr pointer_plus_expr",
    "Copy": "ssa_name integer_cst real_cst",
    "Branch": "gimple_cond",
    "Switch": "gimple_switch",
    "Call": "gimple_call",
    "Return": "gimple_return",
    "Phi": "gimple_phi",
}
_KIND_OF = {code: kind for kind, codes in _KINDS.items() for code in codes.split()}
_DEGREES = ("1", "2", "Many")
COUNT_NAMES = (
    *("Functions", "Blocks", "Edges", "CriticalEdges", "Statements"),
    *(f"BlocksWith{degree}Predecessors" for degree in _DEGREES),
    *(f"BlocksWith{degree}Successors" for degree in _DEGREES),
    *(f"BlocksWith{before}In{after}Out" for before in "12" for after in "12"),
    *("BlocksWithNoPhi", "BlocksWithUpTo3Phis", "BlocksWithMorePhis", "PhiArguments"),
    *("BlocksUnder15Statements", "BlocksWithMoreStatements"),
    *("Constants32", "Constants64", "Zeros", "Ones", "WithConstant", "Load", "Store", "Other"),
    *_KINDS,
)


class Graph(NamedTuple):
    nodes: int
    edges: list[tuple[int, int]]


class Gimple(NamedTuple):
    counts: Array  # in the order of COUNT_NAMES
    control_flow: Graph  # between blocks
    value_flow: Graph  # from each statement to those that read its result


def read_gimple(text: str) -> Gimple:
    """All the bodies in a text, as one program."""
    counts, function = Counter[str](), 0
    blocks: dict[tuple[int, str], tuple[list[str], list[list[str]]]] = {}  # successors and statements
    statements: list[list[str]] = []
    for kind, rest in _LINE.findall(text):
        if kind == "body":
            function += 1
        elif kind == "block":
            name, *successors = rest.split()
            blocks[function, name] = successors, (statements := [])
        else:
            statements.append(rest.split())
    numbers = {key: number for number, key in enumerate(blocks)}
    edges = [
        (numbers[key], numbers[key[0], s]) for key, (ways, _) in blocks.items() for s in ways if (key[0], s) in numbers
    ]
    ins, outs = Counter(end for _, end in edges), Counter(start for start, _ in edges)
    counts.update(Functions=function, Blocks=len(blocks), Edges=len(edges))
    counts["CriticalEdges"] = sum(outs[start] > 1 and ins[end] > 1 for start, end in edges)
    for number, (_, statements) in enumerate(blocks.values()):
        _count_block(counts, ins[number], outs[number], statements)
    flat = [(function, words) for (function, _), (_, statements) in blocks.items() for words in statements]
    makers = {(function, words[1]): at for at, (function, words) in enumerate(flat) if words[1][0] == "%"}
    flows = [(makers[f, word], at) for at, (f, words) in enumerate(flat) for word in words[2:] if (f, word) in makers]
    return Gimple(np.array([counts[name] for name in COUNT_NAMES]), Graph(len(blocks), edges), Graph(len(flat), flows))


def _count_block(counts: Counter[str], ins: int, outs: int, statements: list[list[str]]) -> None:
    before, after = ("Many" if degree > 2 else degree for degree in (ins, outs))
    phis = [words for words in statements if words[0] == "gimple_phi"]
    counts.update(
        (f"BlocksWith{before}Predecessors", f"BlocksWith{after}Successors", f"BlocksWith{before}In{after}Out")
    )
    counts["BlocksWithNoPhi" if not phis else "BlocksWithUpTo3Phis" if len(phis) <= 3 else "BlocksWithMorePhis"] += 1
    counts["BlocksUnder15Statements" if len(statements) < 15 else "BlocksWithMoreStatements"] += 1
    counts.update(Statements=len(statements), PhiArguments=sum(len(words) - 2 for words in phis))
    for code, result, *operands in statements:
        is_assignment = not code.startswith("gimple_")
        access = "Store" if result == "@" else "Load" if "@" in operands else None
        counts[access if is_assignment and access else _KIND_OF.get(code, "Other")] += 1
        constants = [operand[1:].partition(":") for operand in operands if operand[0] == "="]
        counts["WithConstant"] += bool(constants) and is_assignment
        for bits, _, value in constants:
            counts.update((f"Constants{bits}", {"0": "Zeros", "1": "Ones"}.get(value, "")))
