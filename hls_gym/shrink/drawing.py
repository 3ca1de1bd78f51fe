"""Draws a dependence graph, with its critical nodes marked."""

from __future__ import annotations

from collections.abc import Container
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from networkx import DiGraph

_ROW, _BOX, _MARGIN, _BOW = 30, 220, 300, 0.17  # in pixels; an arc bows out by a share of its height
_MARKED, _PLAIN = "#ffd58a", "#eef2f7"
_ARROW = (
    '<marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">'
    '<path d="M0 0 8 4 0 8z" fill="#556"/></marker>'
)


def as_svg(graph: DiGraph, critical: Container[str]) -> str:
    """A column of passes, in the order of their first runs. Edges lead down on the right, and up on the left."""
    rows = {node: _ROW * number for number, node in enumerate(graph, 1)}
    size = f'width="{_BOX + 2 * _MARGIN}" height="{_ROW * (len(rows) + 1)}"'
    parts = [f'<rect {size} fill="white"/>', _ARROW]
    for start, end in graph.edges:
        parts.append(f'<path d="{_edge(rows[start], rows[end])}" fill="none" stroke="#556" marker-end="url(#tip)"/>')
    for node, y in rows.items():
        colour = _MARKED if node in critical else _PLAIN
        parts.append(f'<rect x="{_MARGIN}" y="{y - 9}" width="{_BOX}" height="18" rx="5" fill="{colour}"/>')
        parts.append(f'<text x="{_MARGIN + _BOX / 2}" y="{y + 4}" text-anchor="middle">{escape(node)}</text>')
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([head, *parts, "</svg>\n"])


def _edge(start: int, end: int) -> str:
    if end == start + _ROW:
        return f"M{_MARGIN + _BOX / 2} {start + 9}V{end - 9}"
    side, outwards = (_MARGIN + _BOX, 1) if end > start else (_MARGIN, -1)
    bow = side + outwards * (25 + _BOW * abs(end - start))
    return f"M{side} {start + 3}C{bow:.0f} {start + 3} {bow:.0f} {end - 3} {side} {end - 3}"


def as_dot(graph: DiGraph, critical: Container[str]) -> str:
    nodes = (f'  "{node}" [fillcolor="{_MARKED if node in critical else _PLAIN}"]' for node in graph)
    edges = (f'  "{start}" -> "{end}"' for start, end in graph.edges)
    return "\n".join(["digraph {", "  node [shape=box, style=filled]", *nodes, *edges, "}\n"])


FORMATS = {".svg": as_svg, ".dot": as_dot}
