"""A formula for what a factor saves and costs. The model learns where it is wrong."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from hls_gym.unroll.actions import FACTORS
from hls_service.hls.loop_facts.results import LoopFacts, Pace
from hls_service.llvm.own_actions import MAX_GROWTH

_REMAINDER_STATES = 2  # that choosing between the unrolled loop and its remainder takes
_REMAINDER_LOGIC = 150
_LOGIC_OF_A_STATE = 1.4


class Estimate(NamedTuple):
    copies: int  # of the body, with that of a remainder loop
    is_complete: bool
    seams: float  # jumps back that go, for each entry
    saved: float  # cycles, for each entry
    grown: float  # logic area
    at_stake: float  # all the logic that comes or goes


def mean_trips(loop: LoopFacts) -> float:
    return loop.iterations / loop.entries if loop.entries else loop.counting.fixed_trips


def useful_factors(loops: Sequence[LoopFacts]) -> list[int]:
    """Those above 1 that give different circuits, for the loops of one line."""
    trips = max(loop.counting.fixed_trips or math.inf for loop in loops)
    size = sum(loop.contents.size for loop in loops)
    return [it for it in FACTORS[1:] if it // 2 < trips and (it - 1) * size <= MAX_GROWTH]


def estimate(loop: LoopFacts, factor: int) -> Estimate:
    trips = loop.counting.fixed_trips
    if 0 < trips <= factor:
        return _complete(loop)
    has_remainder = loop.counting.is_counted and not trips and loop.contents.exits == 1
    seams, copies = _seams(loop, factor), factor + has_remainder
    gain = seam_gain(loop, loop.pace) if trips or has_remainder else 0
    grown = (copies - 1) * logic_of_copy(loop) + has_remainder * (_REMAINDER_LOGIC + loop.logic.phis * 2)
    saved = seams * gain - has_remainder * _REMAINDER_STATES
    return Estimate(copies, False, seams, saved, grown, copies * logic_of_copy(loop))


def seam_gain(loop: LoopFacts, pace: Pace) -> float:
    """The states saved where one trip runs into the next."""
    if loop.contents.blocks > 1:
        return min(pace.seam, loop.states.header, loop.states.latch) + loop.pace.path - pace.path
    return max(loop.states.own - _interval(pace), 0)


def logic_of_copy(loop: LoopFacts) -> float:
    logic = loop.logic
    addresses = logic.known + logic.indices + logic.known_accesses + logic.table_reads + logic.accesses
    return addresses + logic.wiring + logic.data + logic.inner + _LOGIC_OF_A_STATE * loop.states.own + loop.address_bits


def _seams(loop: LoopFacts, factor: int) -> float:
    trips = round(mean_trips(loop))
    if loop.counting.fixed_trips:
        return trips - math.ceil(trips / factor)
    # The profile has only the mean, so counts that vary are taken to spread evenly around it.
    counts = [trips] if loop.counting.is_steady or trips > 4 * FACTORS[-1] else range(1, max(2 * trips, 2))
    return sum(count // factor for count in counts) * (factor - 1) / len(counts)


def _complete(loop: LoopFacts) -> Estimate:
    copies, trips, pace, logic = loop.counting.fixed_trips, mean_trips(loop), loop.known_pace, loop.logic
    kept = logic_of_copy(loop) - logic.known - logic.wiring - logic.table_reads - loop.address_bits
    if loop.contents.straightens and loop.entries:
        saved = loop.cycles / loop.entries - pace.path - (trips - 1) * _interval(pace)
        kept -= logic.inner + _LOGIC_OF_A_STATE * max(loop.states.own - _interval(pace), 0)
    else:
        saved = (trips - 1) * seam_gain(loop, pace) + loop.pace.path - pace.path
    saved += min(loop.states.before, loop.states.header) + min(loop.states.after, loop.states.latch)
    before = logic_of_copy(loop) + logic.control + logic.phis
    return Estimate(
        copies, True, trips + 1, saved, copies * kept - before, copies * (kept + loop.address_bits) + before
    )


def _interval(pace: Pace) -> float:
    return max(pace.recurrence, pace.ports, pace.units)
