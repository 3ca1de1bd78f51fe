"""The flow graph of each function that ran, and the calls between them, weighted by one run."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from hls_gym.layout.blocks import Block, Code
from hls_gym.layout.valgrind import Counts


@dataclass(eq=False)
class Function:
    """A block is known by its place in the compiler's order, so the entry is 0."""

    names: list[str]
    blocks: list[Block]
    counts: Counter[int] = field(default_factory=Counter)
    edges: Counter[tuple[int, int]] = field(default_factory=Counter)
    is_ambiguous: bool = False  # another function of this name ran too, and clang could not tell which we mean


Place = tuple[Function, int]


@dataclass
class Profile:
    functions: list[Function]  # in the linker's order
    calls: Counter[tuple[Place, Place]]


def make_profile(programs: Iterable[tuple[list[Code], Counts]]) -> Profile:
    """Copies of one function, as from a header or a static library, add up."""
    functions: dict[str, Function] = {}
    calls: Counter[tuple[Place, Place]] = Counter()
    for codes, counts in programs:
        places: list[tuple[Block, Place]] = []
        for code in sorted(codes, key=lambda code: code.blocks[0].address):
            if counts.instructions[code.blocks[0].address]:
                function = functions.setdefault(code.names[0], Function(*code))
                is_copy = _shape(function.blocks) == _shape(code.blocks)
                function.is_ambiguous |= not is_copy
                places += [(block, (function, at * is_copy)) for at, block in enumerate(code.blocks)]
        _weigh(places, counts, calls)
    return Profile(list(functions.values()), calls)


def _shape(blocks: list[Block]) -> list[tuple[int, int]]:
    return [(block.number, block.size) for block in blocks]


def _weigh(places: list[tuple[Block, Place]], counts: Counts, calls: Counter[tuple[Place, Place]]) -> None:
    """`places` are in the order of their addresses."""
    starts = [block.address for block, _ in places]
    entered = {block.address: place for block, place in places if block.size}
    jumped: Counter[int] = Counter()  # out of the block at each address
    for (source, target), count in counts.transfers.items():
        at = bisect_right(starts, source) - 1
        if at < 0 or target not in entered:
            continue
        (block, (caller, first)), (callee, second) = places[at], entered[target]
        if source >= block.address + block.size:  # in code that has no map
            continue
        if second:
            caller.edges[first, second] += count * (caller is callee)
            jumped[block.address] += count
        else:
            calls[(caller, first), (callee, second)] += count
    for block, (function, at) in places:
        if block.size or block.falls_through:  # or its address is another's
            function.counts[at] += counts.instructions[block.address]
    for (block, (function, first)), (following, (_, second)) in pairwise(places):
        if block.falls_through and second:
            stayed = counts.instructions[block.address] - jumped[block.address] * bool(block.size)
            function.edges[first, second] += min(stayed, counts.instructions[following.address])
