"""Paired timing: two builds run in turn, so that whatever else the machine does slows both alike."""

from __future__ import annotations

import math
import statistics
import time
from typing import NamedTuple

from hls_gym.builds.runner import Runner
from hls_service.builds.build import Build, Image

_FEWEST_PAIRS, _MOST_PAIRS = 6, 400


class Timing(NamedTuple):
    """A slowdown: the median of the pairs, and its 95% confidence interval."""

    median: float
    low: float
    high: float
    pairs: int

    def is_slower_than(self, limit: float) -> bool:
        return self.median > limit and self.low > 0


def summarise(slowdowns: list[float]) -> Timing:
    """
    >>> summarise([n / 100 for n in range(-4, 13)])
    Timing(median=0.04, low=0.0, high=0.08, pairs=17)
    """
    ordered, count = sorted(slowdowns), len(slowdowns)
    outside = max(math.floor((count - 1.96 * math.sqrt(count)) / 2), 0)  # by the sign test
    return Timing(statistics.median(ordered), ordered[outside], ordered[-1 - outside], count)


def time_pairs(
    build: Build,
    runner: Runner,
    baseline: Image,
    other: Image,
    limit: float,
    seconds: float,
    fewest: int = _FEWEST_PAIRS,
) -> Timing:
    """Until it is clear on which side of `limit` the slowdown lies, or the time is used. A suspect gets thrice that."""
    end, slowdowns = time.monotonic() + seconds, list[float]()
    build.install(baseline)
    while True:
        taken = {}
        for is_other in (True, False) if len(slowdowns) % 2 else (False, True):
            build.install(*((other, baseline) if is_other else (baseline, other)))
            taken[is_other] = runner.run()
        slowdowns.append(taken[True] / taken[False] - 1)
        if len(slowdowns) >= fewest:
            timing = summarise(slowdowns)
            is_clear = len(slowdowns) >= 2 * fewest and not timing.low <= limit <= timing.high
            is_suspect = timing.median > limit and not timing.is_slower_than(limit)
            if is_clear or len(slowdowns) == _MOST_PAIRS or time.monotonic() > end + 2 * seconds * is_suspect:
                return timing
