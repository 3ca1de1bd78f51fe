"""The parts of a chart. Across, it is measured in shares of its width, so it fits any window and its text stays."""

import math
from collections.abc import Mapping
from html import escape
from typing import NamedTuple


class Scale(NamedTuple):
    low: float
    high: float
    is_log: bool = False

    def share(self, figure: float) -> float:
        low, high, at = (math.log(max(x, 1)) if self.is_log else x for x in (self.low, self.high, figure))
        return (at - low) / (high - low)

    def ticks(self, most: int = 5) -> list[int]:
        """Round whole numbers.

        >>> Scale(3, 47).ticks(), Scale(80, 3000, True).ticks()
        ([10, 20, 30, 40], [100, 200, 500, 1000, 2000])
        """
        numbers = [digit * 10**power for power in range(len(str(int(self.high))) + 1) for digit in (1, 2, 5)]
        if self.is_log:
            inside = [number for number in numbers if self.low <= number <= self.high]
            return inside if len(inside) <= most + 1 else [number for number in inside if str(number)[0] == "1"]
        step = next(number for number in numbers if number * most >= self.high - self.low)
        return list(range(math.ceil(self.low / step) * step, int(self.high) + 1, step))


def scale_around(low: float, high: float) -> Scale:
    """With some room at both ends. It is logarithmic if the small figures would otherwise lie on one another."""
    if high > 8 * low > 0:
        room = (high / low) ** 0.15
        return Scale(max(low / room, 1), high * room, True)
    room = max(0.15 * (high - low), 0.01 * high, 1)
    return Scale(max(low - room, 0), high + room)


def chart(kind: str, description: str, height: int, parts: list[str]) -> str:
    return (
        f'<div class="chart {kind}"><svg role="img" aria-label="{escape(description)}" width="100%" height="{height}">'
        f"{''.join(parts)}</svg></div>\n"
    )


def text(x: float, y: float, words: str, kind: str, dx: int = 0, tip: str = "") -> str:
    return f'<text class="{kind}" x="{x:.2%}" y="{y:.1f}" dx="{dx}">{escape(words)}{_tip(tip)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, kind: str) -> str:
    return f'<line class="{kind}" x1="{x1:.2%}" y1="{y1:.1f}" x2="{x2:.2%}" y2="{y2:.1f}"/>'


def box(x: float, y: float, width: float, height: float, kind: str, tip: str = "") -> str:
    place = f'x="{x:.2%}" y="{y:.1f}" width="{width:.2%}" height="{height:.1f}"'
    return f'<rect class="{kind}" {place}>{_tip(tip)}</rect>'


def dot(x: float, y: float, radius: float, kind: str, tip: str) -> str:
    return f'<circle class="{kind}" cx="{x:.2%}" cy="{y:.1f}" r="{radius}">{_tip(tip)}</circle>'


def legend(meanings: Mapping[str, str]) -> str:
    keys = "".join(f'<span><i class="{kind}"></i>{escape(meaning)}</span>' for kind, meaning in meanings.items())
    return f'<div class="legend">{keys}</div>'


def _tip(words: str) -> str:
    return f"<title>{escape(words)}</title>" if words else ""
