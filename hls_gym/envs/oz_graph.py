"""The Oz Dependence Graph of Jain et al.: a node for each pass of a pipeline, and an edge to each that comes next."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from hls_service.cpu.pipelines import clang_pipeline
from hls_service.cpu.targets import X86
from hls_service.errors import InputError

if TYPE_CHECKING:
    from networkx import DiGraph

LEVELS = ("Oz", "O3")
CRITICAL_DEGREE = 8
MAX_WALKS = 10_000

_ELEMENT = re.compile(r"([\w-]+)(?:<[^>]*>)?(\(?)")
# They only compute analyses, check, report or keep debug information.
_NO_TRANSFORMS = re.compile(
    r"require|invalidate|verify|recompute-.*|annotation.*|transform-warning|declare-to-assign|cg-profile|memprof-.*"
)


def installed_pipeline(level: str = "Oz") -> tuple[str, ...]:
    """The passes that clang runs at this level, in order and without their parameters."""
    if level not in LEVELS:
        raise InputError(f"there is no level {level!r}. Choose from: {', '.join(LEVELS)}.")
    names = (name for name, holds_others in _ELEMENT.findall(clang_pipeline(level, X86)) if not holds_others)
    return tuple(name for name in names if not _NO_TRANSFORMS.fullmatch(name))


def dependence_graph(passes: Sequence[str]) -> DiGraph:
    import networkx  # slow to import

    return networkx.DiGraph(pairwise(passes))


def critical_nodes(graph: DiGraph, degree: int = CRITICAL_DEGREE) -> list[str]:
    """Those with at least so many edges, in and out together."""
    if not isinstance(degree, int) or degree < 1:
        raise InputError(f"the critical degree must be a positive whole number, not {degree!r}.")
    if not (nodes := [node for node, edges in graph.degree if edges >= degree]):
        raise InputError(f"no pass has degree {degree}. The highest is {max(edges for _, edges in graph.degree)}.")
    return nodes


def walks(graph: DiGraph, degree: int = CRITICAL_DEGREE) -> list[tuple[str, ...]]:
    """Each leads from a critical node to the next, which it leaves out, and passes no node twice.

    >>> walks(dependence_graph("abacdad"), degree=5)
    [('a', 'b'), ('a', 'c', 'd'), ('a', 'd')]
    """
    critical = critical_nodes(graph, degree)

    def continuing(walk: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        if any(node in critical for node in graph[walk[-1]]):
            yield walk
        for node in graph[walk[-1]]:
            if node not in critical and node not in walk:
                yield from continuing((*walk, node))

    found = list(islice((walk for node in critical for walk in continuing((node,))), MAX_WALKS + 1))
    if len(found) > MAX_WALKS:
        raise InputError(f"degree {degree} gives more than {MAX_WALKS:,} walks. Lower it.")
    return found
