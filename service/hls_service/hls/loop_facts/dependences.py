"""What one trip of a loop must wait for in earlier ones, and so how far trips could overlap."""

from collections import Counter
from collections.abc import Set
from functools import cache
from typing import NamedTuple

from hls_service.hls import timing
from hls_service.hls.calls import Role
from hls_service.hls.loop_facts.body import Body
from hls_service.hls.loop_facts.results import Dependences, Pace
from hls_service.llvm.ir import NO_ALIAS, Kind, Op
from hls_service.llvm.linear import ONE, Linear, added, is_constant

APART, SAME, UNKNOWN = range(3)

_WINDOW = 48  # accesses that one looks back over, which keeps the time linear
_TRIPS = 4  # over which a recurrence is averaged
_MAX_DISTANCE = 64

Time = tuple[int, int]  # a state, and the picoseconds into it
_AT_ONCE = (0, 0)


class Gap(NamedTuple):
    """Between two addresses."""

    bytes: int  # in the same trip
    stride: int  # what each trip between them adds
    modulus: int  # some unknown multiple of this is added too


_NEVER_MEET = Gap(1, 0, 0)


class Memory:
    """Which of a loop's accesses meet, if the `known` values were constants."""

    def __init__(self, body: Body, known: Set[int] = frozenset()) -> None:
        self.body, self.known = body, known
        self.accesses = body.with_op(Op.LOAD, Op.STORE)
        self._bases = {it: self._base(it) for it in self.accesses}
        self._gap = cache(self._find_gap)

    def _base(self, access: int) -> int:
        nodes = self.body.nodes
        terms = (it for it in self.body.address(access) if it != ONE)
        base = next((it for it in terms if nodes.ir.values["kind"][it] == Kind.POINTER), access)
        return next(iter(nodes.linear(self.body.starts[base])), base) if base in self.body.steps else base

    def _are_separate(self, one: int, other: int) -> bool:
        nodes = [self.body.nodes[self._bases[it]] for it in (one, other)]
        own = sum(it.op == Op.ALLOCA or (it.op == Op.ARGUMENT and it.flags & NO_ALIAS != 0) for it in nodes)
        return self._bases[one] != self._bases[other] and (own > 0 or all(it.op == Op.GLOBAL for it in nodes))

    def _find_gap(self, earlier: int, later: int) -> Gap | None:
        if self._are_separate(earlier, later):
            return _NEVER_MEET
        first, second = self.body.address(earlier), self.body.address(later)
        gap, stride = added(second, first, -1), self.body.stride(second)
        terms = gap.keys() - {ONE}
        if self._bases[earlier] != self._bases[later]:
            return None
        if terms and terms.issubset(self.known) and self.body.is_affine(_without(second, self.known)):
            return _NEVER_MEET  # or hardly ever
        if not (self.body.is_affine(first) and self.body.is_affine(second) and is_constant(stride)):
            return None
        # As the scheduler does, go by the largest power of two that the unknown terms are multiples of.
        modulus = min((gap[term] & -gap[term] for term in terms.difference(self.known)), default=0)
        return Gap(gap.get(ONE, 0), stride.get(ONE, 0), modulus)

    def relation(self, earlier: int, later: int, trips: int) -> int:
        if (gap := self._gap(earlier, later)) is None:
            return UNKNOWN
        distance = gap.bytes + trips * gap.stride
        if gap.modulus:
            return APART if distance % gap.modulus else UNKNOWN
        return APART if distance else SAME

    def dependences(self) -> Dependences:
        stores = self.body.with_op(Op.STORE)[:_WINDOW]
        gaps = [self._gap(store, other) for store in stores for other in self.accesses[:_WINDOW]]
        distances = [_distance(gap) if gap else 1 for gap in gaps]
        carried = len(self.body.nexts) - len(self.body.steps)
        return Dependences(carried, min(filter(None, distances), default=0), gaps.count(None))


def _without(total: Linear, values: Set[int]) -> Linear:
    return {term: factor for term, factor in total.items() if term not in values}


def _distance(gap: Gap) -> int:
    if gap.modulus:
        trips = range(1, _MAX_DISTANCE)
        return next((it for it in trips if (gap.bytes + it * gap.stride) % gap.modulus == 0), 0)
    if not gap.stride:
        return int(not gap.bytes)
    return 0 if gap.bytes % gap.stride else min(abs(gap.bytes // gap.stride), _MAX_DISTANCE)


class _Paths:
    """The longest paths through the dependences, with ports and units unlimited. Known values take no time."""

    def __init__(self, memory: Memory, period: int) -> None:
        self._memory, self._body, self._period = memory, memory.body, period
        self._ready: dict[tuple[int, int], Time] = {}
        self._accesses: list[tuple[int, int, int]] = []  # each with its trip and the state in which it is done
        self._barrier = 0  # the end of the last call
        self.length = 0
        self.uses: Counter[int] = Counter()  # of each shared unit, in the last stretch

    def extend(self, blocks: list[int], trip: int) -> int:
        self.uses.clear()
        nodes = self._body.nodes
        for values in map(nodes.in_block, blocks):
            slots = self._body.circuit.schedule.slots[["latency", "delay", "unit", "role"]][values.start : values.stop]
            for value, slot in zip(values, slots.tolist(), strict=True):
                if value not in self._memory.known and value not in self._body.steps:
                    self._ready[value, trip] = time = self._finish(value, trip, *slot)
                    self.length = max(self.length, time[0])
        return self.length

    def _time(self, value: int, trip: int) -> Time:
        return self._ready.get((value, trip), _AT_ONCE)

    def _finish(self, value: int, trip: int, latency: int, delay: int, unit: int, role: int) -> Time:
        node = self._body.nodes[value]
        if value in self._body.nexts:
            return self._time(self._body.nexts[value], trip - 1)
        state, chain = max((self._time(it, trip) for it in node.operands), default=_AT_ONCE)
        if self._body.becomes_wiring(value, self._memory.known):
            return state, chain
        if role == Role.REAL:
            self._barrier = max(state, self.length) + latency + 1
            return self._barrier, 0
        if unit == timing.MEMORY:
            if node.op == Op.LOAD and (reused := self._reused(value, trip)):
                return reused
            state = max(state, self._barrier, self._memory_bound(value, trip))
            self._accesses.append((value, trip, state + latency))
        self.uses[unit] += 1
        if latency:
            return state + latency, 0
        return (state, chain + delay) if chain + delay <= self._period else (state + 1, delay)

    def _reused(self, load: int, trip: int) -> Time | None:
        """When a load's value is at hand, if an earlier access has had it."""
        for other, its_trip, done in reversed(self._accesses[-_WINDOW:]):
            node, relation = self._body.nodes[other], self._memory.relation(other, load, trip - its_trip)
            if done <= self._barrier or (relation == UNKNOWN and node.op == Op.STORE):
                break
            if relation == SAME:
                return self._time(other if node.op == Op.LOAD else node.operands[0], its_trip)
        return None

    def _memory_bound(self, access: int, trip: int) -> int:
        nodes, bound = self._body.nodes, 0
        for other, its_trip, done in reversed(self._accesses[-_WINDOW:]):
            has_store = Op.STORE in (nodes[access].op, nodes[other].op)
            if done > bound and has_store and self._memory.relation(other, access, trip - its_trip) != APART:
                bound = done
        return bound


def find_pace(memory: Memory, period: int) -> Pace:
    body = memory.body
    paths, seam = _Paths(memory, period), _Paths(memory, period)
    first, *_, last = [paths.extend(body.blocks, trip) for trip in range(_TRIPS)]
    apart = seam.extend([body.latch], 0) + _Paths(memory, period).extend([body.loop.header], 0) + 1
    ports = paths.uses.pop(timing.MEMORY, 0) / 2
    units = max((count for unit, count in paths.uses.items() if unit != timing.NO_UNIT), default=0)
    return Pace(first + 1, (last - first) / (_TRIPS - 1), ports, units, apart - seam.extend([body.loop.header], 1))
