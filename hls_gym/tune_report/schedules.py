"""A block's schedule as charts: how busy each port and unit is, and the operations one by one."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from html import escape

from hls_gym.tune_report import svg
from hls_gym.tune_report.sources import Sources
from hls_service.hls.profile_results import MEMORY, BlockSchedule, Operation

LEGEND = svg.legend(
    {"memory": "memory access", "shared": "shared unit", "timed": "other, with latency", "logic": "chained logic"}
)

_ROW, _TOP = 17, 22
_MAX_COLUMNS = 120  # a longer block has several states in each
_MAX_ROWS = 64
_OPEN_ROWS = 16
_MAX_LABEL = 18
_MAX_PLACES = 4


def schedule(block: BlockSchedule, total: int, sources: Sources, is_hottest: bool) -> str:
    function, share = escape(block.function), block.cycles / total
    figures = f"{_count(block.states, 'state')}, run {_count(block.executions, 'time')}: {block.cycles:,} cycles"
    return (
        f'<section class="block"><h3><span class="share">{share:.0%}</span> <code>{function}</code> '
        f"<small>{escape(_places(block, sources))}</small></h3><p>{figures}. {_pressure(block)}</p>"
        f"{_lanes_chart(block) + _operations(block, sources, is_hottest) if block.operations else ''}</section>"
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _places(block: BlockSchedule, sources: Sources) -> str:
    """The lines that most of its operations come from."""
    counts = Counter(filter(None, (sources.place(operation.stack) for operation in block.operations)))
    files = defaultdict(list)
    for file, line in sorted(place for place, _ in counts.most_common(_MAX_PLACES)):
        files[sources.name(file)].append(str(line))
    more = f" and {len(counts) - _MAX_PLACES} more" if len(counts) > _MAX_PLACES else ""
    return "; ".join(f"{file}:{', '.join(lines)}" for file, lines in files.items()) + more


def _pressure(block: BlockSchedule) -> str:
    if not block.operations:
        return "It only moves values and branches."
    accesses = sum(operation.unit == MEMORY for operation in block.operations)
    return f"The memory ports are {accesses / (2 * block.states):.0%} used." if accesses else "It uses no memory port."


def _kind(operation: Operation) -> str:
    if operation.unit:
        return "memory" if operation.unit == MEMORY else "shared"
    return "timed" if operation.latency else "logic"


def _lanes(block: BlockSchedule) -> dict[tuple[str, str], list[Operation]]:
    """By the name and kind of what they run on."""
    lanes: dict[tuple[str, str], list[Operation]] = defaultdict(list)
    accesses: Counter[int] = Counter()
    for operation in block.operations:
        name = operation.unit or (operation.kind if operation.latency else "logic")
        if name == MEMORY:
            accesses[operation.start] += 1
            name = f"memory port {accesses[operation.start]}"
            lanes["memory port 2", "memory"] += []  # an idle port is worth seeing
        lanes[name, _kind(operation)].append(operation)
    order = ("memory", "shared", "timed", "logic")
    return dict(sorted(lanes.items(), key=lambda lane: (order.index(lane[0][1]), lane[0][0])))


def _lanes_chart(block: BlockSchedule) -> str:
    lanes, step = _lanes(block), math.ceil(block.states / _MAX_COLUMNS)
    parts = _axis(block.states, len(lanes))
    for row, ((name, kind), operations) in enumerate(lanes.items()):
        y, columns = _TOP + row * _ROW, Counter(operation.start // step * step for operation in operations)
        full = step if kind in ("memory", "shared") else max(columns.values())
        parts += [
            svg.text(0, y + 12, name, "name end", -8),
            svg.text(1, y + 12, f"{len(operations):,}", "axis start", 8),
            svg.box(0, y + 1, 1, _ROW - 2, "track"),
            *(
                svg.box(start / block.states, y + 1, (end - start) / block.states, _ROW - 2, f"{kind} under-way")
                for start, end in _under_way(operations, step)
            ),
        ]
        for start, count in columns.items():
            height, width = max((_ROW - 2) * count / full, 4), min(step, block.states - start)
            states = f"states {start:,} to {start + width - 1:,}" if width > 1 else f"state {start:,}"
            tip = f"{name}: {count:,} started in {states}"
            parts.append(svg.box(start / block.states, y + _ROW - 1 - height, width / block.states, height, kind, tip))
    return svg.chart("schedule", "Operations started, by unit and state", _TOP + len(lanes) * _ROW + 4, parts)


def _under_way(operations: Sequence[Operation], step: int) -> list[tuple[int, int]]:
    """The spans of states in which one of them has not finished. A gap of less than a column is closed."""
    spans: list[tuple[int, int]] = []
    for start, end in ((it.start, it.start + it.latency) for it in operations if it.latency > 1):
        if spans and start < spans[-1][1] + step:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _operations(block: BlockSchedule, sources: Sources, is_hottest: bool) -> str:
    shown, count = block.operations[:_MAX_ROWS], len(block.operations)
    if count > _MAX_ROWS:
        title, states = f"The first {_MAX_ROWS} of {count:,} operations", max(it.start + it.latency for it in shown) + 1
    else:
        title, states = _count(count, "operation"), block.states
    chart = _operations_chart(shown, states, sources)
    return f"<details{' open' * (is_hottest or count <= _OPEN_ROWS)}><summary>{title}</summary>{chart}</details>"


def _operations_chart(operations: Sequence[Operation], states: int, sources: Sources) -> str:
    parts = _axis(states, len(operations))
    for row, operation in enumerate(operations):
        y, place = _TOP + row * _ROW, sources.place(operation.stack)
        name = f"{operation.kind} {operation.subject}".strip()
        tip = f"{name}: state {operation.start:,}, latency {operation.latency}\n{sources.label(place)}".strip()
        x, width = operation.start / states, max(operation.latency, 1) / states
        inset = 2 if operation.latency else 5
        parts += [
            svg.text(0, y + 12, name if len(name) <= _MAX_LABEL else f"{name[: _MAX_LABEL - 1]}…", "name end", -8, tip),
            svg.box(x, y + inset, width, _ROW - 2 * inset, _kind(operation), tip),
            svg.text(1, y + 12, f":{place.line}", "axis start", 8, sources.label(place)) if place else "",
        ]
        if operation.latency and width > 0.025:
            parts.append(svg.text(x + width / 2, y + 12, str(operation.latency), "latency middle"))
    return svg.chart("schedule", "Operations by state", _TOP + len(operations) * _ROW + 4, parts)


def _axis(states: int, rows: int) -> list[str]:
    ticks = svg.Scale(0, states - 1).ticks(8 if states < 100 else 4)
    edges = range(states + 1) if states <= 40 else ticks
    return [
        svg.text(0, 14, "state", "axis end", -8),
        *(svg.line(edge / states, _TOP - 3, edge / states, _TOP + rows * _ROW, "grid") for edge in edges),
        *(svg.text((tick + 0.5) / states, 14, f"{tick:,}", "axis middle") for tick in ticks),
    ]
