"""Lets an action name a loop or a function by how hot it is, so that one list of actions suits many programs.

The profile only chooses where a transformation goes, and by what factor. Each is valid whatever the input.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hls_service.hls.results import Report
from hls_service.llvm.own_actions import PARAMETERS, as_place, own_action
from hls_service.llvm.passes import Actions, single_passes

PROFILED: Actions = ("unroll<*;1>", "O3")  # the program that ranks them, with its calls inlined and its loops whole
MIN_SHARE = 0.03  # of the cycles, for `hot` to include a loop

_RELATIVE = re.compile(r"<hot\d*[.;>]|;near\d")
_TARGET = re.compile(r"hot(\d{0,3})((?:\.outer)*)")
_NEAR = re.compile(r"near([1-9]\d{0,3})")


class HotLoop(NamedTuple):
    place: str
    outer: str | None
    trips: float  # each time that it runs, on average
    share: float  # of all cycles, without those of the loops inside it
    is_innermost: bool


class HotSpots(NamedTuple):
    loops: list[HotLoop]  # the costliest first
    functions: list[str]  # that are still called, the most often first


def find_hot_spots(report: Report) -> HotSpots:
    cycles, iterations, entries = Counter[str](), Counter[str](), Counter[str]()
    outers: dict[str, str | None] = {}
    for function in report.functions:
        nest: list[tuple[str | None, int]] = [(None, function.calls)]
        for loop in function.loops:
            del nest[loop.depth :]
            (outer, runs), place = nest[-1], as_place(loop.place) if ":" in loop.place else ""
            cycles.update({place: loop.cycles})
            cycles.subtract({outer or "": loop.cycles})
            iterations[place] += loop.iterations
            entries[place] += runs
            outers.setdefault(place, outer if outer != place else None)
            nest.append((place, loop.iterations))
    loops = [
        HotLoop(
            place,
            outers[place],
            iterations[place] / max(entries[place], 1),
            own / report.cost.cycles,
            place not in outers.values(),
        )
        for place, own in cycles.most_common()
        if place and iterations[place]
    ]
    called = sorted(report.functions, key=lambda function: -function.calls)
    names = [it.symbol for it in called if it.calls > 1 and re.fullmatch(r"(?!__)[\w.$]+", it.symbol, re.ASCII)]
    return HotSpots(loops, names)


@lru_cache(4096)
def is_relative(action: str) -> bool:
    return bool(_RELATIVE.search(action))


def resolve(actions: Actions, spots: HotSpots) -> Actions:
    """With source lines and exact factors. An action that names nothing in this program is left out."""
    parts = (it for action in actions for it in (single_passes([action]) if is_relative(action) else [action]))
    return tuple(exact for part in parts for exact in (_resolved(part, spots) if is_relative(part) else [part]))


def names_something(action: str, spots: HotSpots) -> bool:
    return all(resolve((part,), spots) for part in single_passes([action]))


def _resolved(action: str, spots: HotSpots) -> Iterator[str]:
    name, _, rest = action.removesuffix(">").partition("<")
    target, _, number = rest.partition(";")
    relative, near = _TARGET.fullmatch(target), _NEAR.fullmatch(number)
    kinds = PARAMETERS.get(name, ())
    if len(kinds) != 1 + bool(number) or kinds[0] not in ("LOOP", "FUNCTION"):
        yield action  # for the parser to refuse
    elif relative and kinds[0] == "FUNCTION":
        chosen = spots.functions[int(relative[1]) - 1 :][:1] if relative[1] else spots.functions
        yield from (own_action(name, symbol, number) for symbol in chosen)
    else:
        by_place = {loop.place: loop for loop in spots.loops}
        for place in _places(relative, spots, by_place) if relative else [target]:
            loop = by_place.get(place)
            if name == "jam" and loop:
                loop = by_place.get(loop.outer or "")
            factor = fitting_factor(int(near[1]), loop.trips if loop else 0) if near else number
            yield own_action(name, *(place, factor)[: len(kinds)])


def _places(target: re.Match[str], spots: HotSpots, by_place: dict[str, HotLoop]) -> list[str]:
    hot = [loop for loop in spots.loops if loop.is_innermost and loop.share >= MIN_SHARE]
    loops = spots.loops[int(target[1]) - 1 :][:1] if target[1] else hot
    for _ in range(target[2].count(".")):
        loops = [by_place[loop.outer] for loop in loops if loop.outer in by_place]
    return list(dict.fromkeys(loop.place for loop in loops))


def fitting_factor(wanted: int, trips: float) -> int:
    """The factor near `wanted` that leaves the fewest trips over, since those run one at a time.

    >>> fitting_factor(8, 30), fitting_factor(8, 64), fitting_factor(4, 25), fitting_factor(8, 9), fitting_factor(8, 0)
    (10, 8, 5, 9, 8)
    """
    count = round(trips)
    if count < 2:
        return wanted
    if count <= 1.4 * wanted and count == trips:
        return count
    factors = range(max(2, round(0.6 * wanted)), int(1.4 * wanted) + 1)
    if count != trips:  # it varies, so a power of two is as good as any, and needs no division
        return max(2, 1 << min(wanted, count // 2 or 1).bit_length() - 1)
    return min(factors, key=lambda it: (count // it + count % it) * it**0.5 + abs(it - wanted) / 100, default=wanted)
