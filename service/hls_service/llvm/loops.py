"""Finds the loops of a function in the flat IR. The C API has no loop analysis."""

from collections import defaultdict
from typing import NamedTuple

from hls_service.llvm.ir import IR, Op


class Loop(NamedTuple):
    header: int
    latches: list[int]  # the blocks that jump back to the header
    blocks: set[int]  # those of inner loops too


def successors(ir: IR, block: int) -> list[int]:
    terminator = ir.values[ir.blocks["end"][block] - 1]
    if terminator["op"] not in (Op.BR, Op.SWITCH):
        return []
    return ir.operands["extra"][terminator["first"] : terminator["first"] + terminator["count"]].tolist()


def find_loops(ir: IR, function: int) -> list[Loop]:
    """Every loop, each before those inside it."""
    predecessors: dict[int, list[int]] = defaultdict(list)
    latches: dict[int, list[int]] = defaultdict(list)
    entry = int(ir.functions["first_block"][function])
    entered, left = {entry: 0}, {}  # how many blocks a depth-first search had seen by then
    path = [(entry, iter(successors(ir, entry)))]
    while path:
        block, targets = path[-1]
        target = next(targets, None)
        if target is None:
            left[path.pop()[0]] = len(entered)
            continue
        predecessors[target].append(block)
        if target not in entered:
            entered[target] = len(entered)
            path.append((target, iter(successors(ir, target))))
        elif target not in left:
            latches[target].append(block)

    loops = []
    for header in sorted(latches, key=entered.__getitem__):
        blocks, pending = {header}, list(latches[header])
        while pending:
            block = pending.pop()
            # A loop with a second way in must not swallow what leads there.
            if block not in blocks and entered[header] <= entered[block] < left[header]:
                blocks.add(block)
                pending += predecessors[block]
        loops.append(Loop(header, latches[header], blocks))
    return loops
