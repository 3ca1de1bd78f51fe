"""How close predicted factors come to those of exhaustive search."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from hls_gym.unroll.training.labels import Example


class Score(NamedTuple):
    right: float  # the share of loops
    error: float  # the mean distance between the factors' indices
    impact: float  # the mean, over loops
    best_impact: float

    def __str__(self) -> str:
        share = f"{self.impact / self.best_impact:.1%}" if self.best_impact else "-"
        return f"{self.right:.2f}, {self.error:.2f}, {share}"


def score(examples: Sequence[Example], indices: Sequence[int], alpha: float) -> Score:
    """A factor beyond the last that was measured counts as that one."""
    rows = []
    for example, index in zip(examples, indices, strict=True):
        impacts, best, chosen = example.impacts(alpha), example.label(alpha), min(index, len(example.costs) - 1)
        rows.append((chosen == best, abs(chosen - best), impacts[chosen], impacts[best]))
    return Score(*map(fmean, zip(*rows, strict=True))) if rows else Score(0, 0, 0, 0)
