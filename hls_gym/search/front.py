"""The circuits that a search found no better one for: none other is both as fast and as small."""

from bisect import bisect_right
from typing import NamedTuple

from hls_gym.search.evolution import Actions
from hls_service.hls.results import Cost


class Design(NamedTuple):
    cost: Cost
    passes: Actions


Front = tuple[Design, ...]  # from the smallest to the fastest


def with_design(front: Front, design: Design) -> Front:
    """Of two pass lists with the same cycles and logic area, the shorter stays, or else the earlier."""
    cycles, logic = design.cost.cycles, _logic(design)
    end = bisect_right(front, logic, key=_logic)
    if end and _rank(front[end - 1]) <= _rank(design):
        return front
    smaller = (other for other in front[:end] if _logic(other) < logic)
    return (*smaller, design, *(other for other in front[end:] if other.cost.cycles < cycles))


def _logic(design: Design) -> int:
    return design.cost.area.logic


def _rank(design: Design) -> tuple[int, int, int]:
    return design.cost.cycles, _logic(design), len(design.passes)
