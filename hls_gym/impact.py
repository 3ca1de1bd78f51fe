"""The impact function: one figure for a gain in cycles and a gain in area."""

from numbers import Real

from hls_service.errors import InputError
from hls_service.hls.results import Cost

DEFAULT_ALPHA = 0.5


def impact(before: Cost, after: Cost, alpha: float) -> float:
    """`alpha` is the weight of the cycles, and the rest that of the logic area.

    >>> from hls_service.hls.results import Area
    >>> impact(Cost(1000, Area(200, 0, 0, 0)), Cost(500, Area(250, 0, 0, 0)), 0.75)
    0.3125
    """
    faster, smaller = share_saved(before.cycles, after.cycles), share_saved(before.area.logic, after.area.logic)
    return alpha * faster + (1 - alpha) * smaller


def share_saved(before: int, after: int) -> float:
    return (before - after) / max(before, 1)


def check_alpha(alpha: float) -> float:
    if not isinstance(alpha, Real) or not 0 <= alpha <= 1:
        raise InputError(f"alpha must be a number from 0 to 1, not {alpha!r}.")
    return float(alpha)


def penalised_cycles(cost: Cost, max_logic: float) -> float:
    """A circuit that is too large is no answer, but it may lead to one, so it only pays a penalty."""
    return cost.cycles * max(1.0, cost.area.logic / max_logic) ** 3
