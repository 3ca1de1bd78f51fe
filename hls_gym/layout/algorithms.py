"""Basic-block chaining, fine-grain procedure splitting, and Pettis and Hansen's procedure ordering."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from hls_gym.layout.profile import Function

_RARE = 0.1  # an edge that carries less of its blocks' runs would pull seldom used code in among the hot


def chain(function: Function) -> list[int]:
    """All its blocks. The heaviest edges become fall-throughs; the entry's chain comes first, and then the hottest."""
    following: dict[int, int] = {}
    heads = set(range(len(function.blocks)))
    other_end = list(range(len(function.blocks)))  # true of each chain's first and last block
    # Of equal edges, one that falls through already wins.
    for (source, target), _ in sorted((+function.edges).items(), key=lambda e: (-e[1], e[0][1] != e[0][0] + 1, e[0])):
        if source not in following and target in heads and target not in (0, other_end[source]):
            following[source] = target
            heads.remove(target)
            head, tail = other_end[source], other_end[target]
            other_end[head], other_end[tail] = tail, head
    blocks = []
    for head in sorted(heads, key=lambda head: (head != 0, -function.counts[head], head)):
        blocks.append(head)
        while blocks[-1] in following:
            blocks.append(following[blocks[-1]])
    return blocks


def split(function: Function, blocks: Sequence[int]) -> list[list[int]]:
    """The blocks that ran, cut wherever one seldom or never leads on to the next."""
    counts = function.counts
    ran = [block for block in blocks if counts[block] or block == 0]
    segments = [ran[:1]]
    for last, block in pairwise(ran):
        if function.edges[last, block] <= _RARE * max(counts[last], counts[block]):
            segments.append([])
        segments[-1].append(block)
    return segments


class _Link(NamedTuple):
    """Between two groups: the sum of their edges, and the heaviest of those."""

    weight: int
    heaviest: tuple[int, int, int]  # its weight and its ends


class _Group:
    """Nodes in a row, which grows at both ends."""

    def __init__(self, node: int, size: int) -> None:
        self.nodes, self.start, self.end = deque([node]), 0, size
        self.links: dict[int, _Link] = {}

    def absorb(self, other: _Group, ours: int, theirs: int, sizes: Sequence[int], offsets: list[int]) -> None:
        """Turns and places the other so that these two nodes are as close as can be."""
        is_before = self._is_near_start(ours, sizes, offsets)
        for node in other.nodes if other._is_near_start(theirs, sizes, offsets) else reversed(other.nodes):
            if is_before:
                self.start = offsets[node] = self.start - sizes[node]
                self.nodes.appendleft(node)
            else:
                offsets[node], self.end = self.end, self.end + sizes[node]
                self.nodes.append(node)

    def _is_near_start(self, node: int, sizes: Sequence[int], offsets: list[int]) -> bool:
        return offsets[node] - self.start < self.end - offsets[node] - sizes[node]

    def link(self, other: int, link: _Link) -> _Link:
        if known := self.links.get(other):
            link = _Link(known.weight + link.weight, max(known.heaviest, link.heaviest))
        self.links[other] = link
        return link


def order(sizes: Sequence[int], edges: Mapping[tuple[int, int], int]) -> list[list[int]]:
    """Merges the two groups with the most traffic between them, until each connected part of the graph is one row.

    >>> order([10, 10, 10, 10], {(0, 1): 1, (0, 2): 50, (2, 3): 9})
    [[1, 0, 2, 3]]
    """
    groups = {node: _Group(node, size) for node, size in enumerate(sizes)}
    group_of, offsets = list(range(len(sizes))), [0] * len(sizes)
    for (one, two), weight in edges.items():
        if one != two:
            groups[two].links[one] = groups[one].link(two, _Link(weight, (weight, one, two)))
    pending = [(-link.weight, one, two) for one in groups for two, link in groups[one].links.items() if one < two]
    heapq.heapify(pending)
    while pending:
        _, one, two = heapq.heappop(pending)
        if one not in groups or two not in groups:
            continue
        if len(groups[one].nodes) < len(groups[two].nodes):  # so that a node moves only log n times
            one, two = two, one
        kept, gone = groups[one], groups.pop(two)
        ours, theirs = sorted(kept.links.pop(two).heaviest[1:], key=lambda node: group_of[node] != one)
        kept.absorb(gone, ours, theirs, sizes, offsets)
        for node in gone.nodes:
            group_of[node] = one
        for third in gone.links.keys() - {one}:
            link = groups[third].links[one] = kept.link(third, groups[third].links.pop(two))
            heapq.heappush(pending, (-link.weight, one, third))
    return [list(group.nodes) for group in groups.values()]
