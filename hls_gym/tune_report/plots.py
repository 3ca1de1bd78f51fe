"""The search as two charts: its progress, and its front of cycles against area."""

import math
from collections.abc import Sequence
from itertools import pairwise

from hls_gym.search.tuner import TuneResult
from hls_gym.tune_report import svg
from hls_service.hls.results import Cost

_TOP, _BOTTOM, _HEIGHT = 26, 256, 300
_Point = tuple[float, float]


class _Plot:
    """Cycles upwards."""

    def __init__(self, across: svg.Scale, title: str, cycles: Sequence[int]) -> None:
        self.across, self.up = across, svg.scale_around(min(cycles), max(cycles))
        self.parts = [
            svg.text(0, 12, "cycles" + " (log)" * self.up.is_log, "axis start"),
            svg.text(0.5, _HEIGHT - 6, title + " (log)" * across.is_log, "axis middle"),
            svg.line(0, _BOTTOM, 1, _BOTTOM, "base"),
        ]
        for tick in self.up.ticks():
            y = self.at(0, tick)[1]
            self.parts += [svg.line(0, y, 1, y, "grid"), svg.text(0, y + 4, _short(tick), "axis end", -6)]
        for tick in across.ticks():
            x = across.share(tick)
            self.parts += [
                svg.line(x, _BOTTOM, x, _BOTTOM + 4, "base"),
                svg.text(x, _BOTTOM + 18, _short(tick), "axis middle"),
            ]

    def at(self, figure: float, cycles: float) -> _Point:
        return self.across.share(figure), _BOTTOM - (_BOTTOM - _TOP) * self.up.share(cycles)

    def stairs(self, points: Sequence[_Point], kind: str) -> None:
        for (x1, y1), (x2, y2) in pairwise(points):
            self.parts += [svg.line(x1, y1, x2, y1, kind), svg.line(x2, y1, x2, y2, kind)]

    def label(self, x: float, y: float, words: str, kind: str) -> None:
        """On the side that has more room."""
        side, dx = ("end", -8) if x > 0.6 else ("start", 8)
        self.parts.append(svg.text(x, y, words, f"label {kind} {side}", dx))


def progress(result: TuneResult) -> str:
    end = max(result.evaluations, 1)
    plot = _Plot(svg.Scale(0, end), "evaluations", [gain.cycles for gain in result.gains])
    o3, last = plot.at(0, result.o3.cycles), plot.at(end, result.tuned.cycles)
    plot.parts.append(svg.line(*o3, 1, o3[1], "o3 dashed"))
    plot.stairs([*(plot.at(*gain) for gain in result.gains), last], "tuned steps")
    for gain in result.gains[1:]:
        tip = f"{gain.cycles:,} cycles after {gain.evaluations:,} evaluations"
        plot.parts.append(svg.dot(*plot.at(*gain), 3, "tuned", tip))
    plot.label(1, o3[1] - 7, f"-O3: {result.o3.cycles:,}", "o3")
    plot.label(1, last[1] + 15, f"tuned: {result.tuned.cycles:,}", "tuned")
    return svg.chart("plot", "The fewest cycles so far, by evaluations", _HEIGHT, plot.parts)


def front(result: TuneResult) -> str:
    costs, bound = [design.cost for design in result.front], result.max_area * result.o3.area.logic
    areas = [cost.area.logic for cost in (*costs, result.o3)]
    edges = [*areas, bound] if bound < math.inf else areas
    plot = _Plot(svg.scale_around(min(edges), max(edges)), "logic area", [it.cycles for it in (*costs, result.o3)])

    def at(cost: Cost) -> _Point:
        return plot.at(cost.area.logic, cost.cycles)

    def mark(cost: Cost, radius: float, kind: str) -> None:
        plot.parts.append(svg.dot(*at(cost), radius, kind, f"{cost.cycles:,} cycles, logic area {cost.area.logic:,}"))

    if bound < math.inf:
        x = plot.across.share(bound)
        plot.parts += [svg.box(x, _TOP, 1 - x, _BOTTOM - _TOP, "beyond"), svg.line(x, _TOP, x, _BOTTOM, "base dashed")]
        plot.label(x, _TOP - 2, f"bound: {result.max_area:g}x -O3", "axis")
    plot.stairs([*map(at, costs), (1, at(costs[-1])[1])], "front steps")
    for cost in costs:
        mark(cost, 3.5, "front" if cost.area.logic <= bound else "front hollow")
    for cost, radius, kind, name, dy in ((result.o3, 7, "o3", "-O3", -8), (result.tuned, 5.5, "tuned", "tuned", 17)):
        mark(cost, radius, kind)
        plot.label(at(cost)[0], at(cost)[1] + dy, name, kind)
    return svg.chart("plot", "The front of cycles against logic area", _HEIGHT, plot.parts)


def _short(number: int) -> str:
    """
    >>> _short(2500), _short(25_000), _short(1_250_000)
    ('2,500', '25k', '1.25M')
    """
    for unit, letter, least in ((10**9, "G", 10**9), (10**6, "M", 10**6), (1000, "k", 10_000)):
        if number >= least:
            return f"{number / unit:g}{letter}"
    return f"{number:,}"
