"""The genetic algorithm for one function or file, and the choice among all their results under one speed limit."""

from __future__ import annotations

import heapq
import math
import random
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hls_gym.gcc.breeding import Breeder, Edit
from hls_gym.search.genetic import STALE_GENERATIONS
from hls_service.gcc.orders import Order
from hls_service.gcc.work import Work

_SIZE = 32
_TRIALS_A_GENERATION = 16
_STUCK = 60  # trials without a gain
_UNKNOWN_RISE = 0.02  # of its own work, that a variant is taken to add before it has been run
_CREDIT = 0.5  # of counted work that is saved, as only some of it may be time


@dataclass(eq=False)
class Variant:
    order: Order
    size: int
    parent: Variant | None = None
    guess: float = 1.0  # GCC's, of its work
    work: Work | None = None  # once it has been run
    edits: Sequence[Edit] = ()
    is_probed: bool = False


class Proposal(NamedTuple):
    order: Order
    parent: Variant
    edits: Sequence[Edit] = ()


@dataclass
class Market:
    """A slowdown is a share of the `whole` run. `price` is the bytes that all of that would have to buy."""

    whole: Work
    allowance: float
    price: float


class Population:
    """It keeps one variant for each distinct code. Without work, as in code that never runs, only size counts."""

    def __init__(self, base: Variant, market: Market, rng: random.Random, seeds: Iterable[Order] = ()) -> None:
        self.base = self.chosen = base
        self.variants: dict[str, Variant] = {}
        self.seeds = deque(seeds)
        self._market, self._rng = market, rng
        self._tried = {hash(base.order)}
        self._stale = self._failures = 0

    @property
    def is_run(self) -> bool:
        return self.base.work is not None

    @property
    def is_done(self) -> bool:
        return self._stale >= STALE_GENERATIONS * _TRIALS_A_GENERATION or self._failures > 2

    @property
    def appetite(self) -> float:
        """For trials: less if it has long gained nothing, or has good ones waiting to be run."""
        waiting = sum(not v.is_probed and self.score(v) < self.score(self.chosen) for v in self.variants.values())
        return 0.0 if self.is_done else (1 + self._stale / 20) ** -0.7 / (1 + waiting / 2)

    def slowdown(self, variant: Variant) -> float:
        """Measured, or else expected from its ancestors."""
        if self.base.work is None:
            return 0.0
        if variant.work is not None or variant.parent is None:
            rise = (variant.work or self.base.work).slowdown(self.base.work, self._market.whole)
            return rise if rise > 0 else rise * _CREDIT
        own_share = self.base.work.slowdown(Work(), self._market.whole)
        guessed_rise = min(max(variant.guess / max(variant.parent.guess, 1e-9) - 1, 0), 0.5)
        return self.slowdown(variant.parent) + own_share * (_UNKNOWN_RISE + guessed_rise / 2)

    def score(self, variant: Variant, price: float | None = None) -> float:
        return variant.size + (self._market.price if price is None else price) * self.slowdown(variant)

    def usable(self) -> list[Variant]:
        return [self.base, *(v for v in self.variants.values() if v.work is not None or not self.is_run)]

    def propose(self, breeder: Breeder, count: int) -> list[Proposal]:
        rng, proposals = self._rng, list[Proposal]()
        price = self._market.price * 2 ** rng.uniform(-1.5, 2.5)
        ranked = sorted({self.base, *self.variants.values()}, key=lambda v: (self.score(v, price), hash(v.order)))

        def parent() -> Variant:
            return self.chosen if rng.random() < 0.3 else ranked[int(min(len(ranked), 12) * rng.random() ** 4)]

        for _ in range(10 * count):
            if self.seeds:
                proposal = Proposal(breeder.repaired(self.seeds.popleft()), self.base)
            elif len(ranked) > 2 and rng.random() < 0.2:
                first, borrowed = parent(), tuple(breeder.winners)
                second = rng.choice(borrowed) if borrowed and rng.random() < 0.4 else rng.choice(ranked[:12]).order
                proposal = Proposal(breeder.crossed(first.order, second, rng), first)
            else:
                first = parent()
                order, edits = breeder.mutated(first.order, rng, is_stuck=self._stale > _STUCK)
                proposal = Proposal(order, first, edits)
            if hash(proposal.order) not in self._tried:
                self._tried.add(hash(proposal.order))
                proposals.append(proposal)
            if len(proposals) == count:
                break
        self._stale += count
        return proposals

    def add(self, proposal: Proposal, code: str, size: int, guess: float = 1.0) -> Variant | None:
        """None if that code is known."""
        if known := self.variants.get(code):
            if known is proposal.parent and not self.is_run and self._rng.random() < 0.2:
                known.order = proposal.order  # a change that makes no difference yet may prepare one that does
            return None
        variant = self.variants[code] = Variant(proposal.order, size, proposal.parent, guess, None, proposal.edits)
        if not self.is_run and size < self.chosen.size:
            self.choose(variant)
        return variant

    def choose(self, variant: Variant) -> None:
        if self.score(variant) < self.score(self.chosen):
            self._stale = 0
        self.chosen = variant

    def probe(self) -> Variant:
        """The one to run next: the most promising, or else one that may be faster for a few bytes more."""
        waiting = [variant for variant in self.variants.values() if variant.work is None and not variant.is_probed]
        if not self.is_run or not waiting or self._failures > 2:
            return self.chosen
        smaller = [variant for variant in waiting if variant.parent and variant.size < variant.parent.size]
        return min(smaller if smaller and self._rng.random() < 0.85 else waiting, key=self.score)

    def reject(self, variant: Variant) -> None:
        """It changed the program's behaviour."""
        self._failures += 1
        self.variants = {code: other for code, other in self.variants.items() if variant not in (other, other.parent)}

    def give_up(self) -> None:
        self.variants, self.chosen = {}, self.base

    def prune(self) -> None:
        if len(self.variants) > 2 * _SIZE:
            kept = {self.chosen, *self.frontier(), *sorted(self.variants.values(), key=self.score)[:_SIZE]}
            self.variants = {code: v for code, v in self.variants.items() if v in kept or v.work is not None}

    def frontier(self) -> list[Variant]:
        """The usable variants that no other beats in both, from the fastest to the smallest."""
        front: list[Variant] = []
        for variant in sorted(self.usable(), key=lambda v: (self.slowdown(v), v.size)):
            if not front or variant.size < front[-1].size:
                front.append(variant)
        return front


def trade(populations: Iterable[Population], market: Market) -> None:
    """Spends the allowed slowdown where it buys the most bytes, and sets the price by what could not be afforded."""
    fronts = [(population, population.frontier()) for population in populations if population.is_run]
    left = market.allowance - sum(population.slowdown(front[0]) for population, front in fronts)
    places = [0] * len(fronts)

    def best_step(number: int, limit: float) -> tuple[float, int, int, float] | None:
        (population, front), at = fronts[number], places[number]
        rises = [
            (to, population.slowdown(front[to]) - population.slowdown(front[at])) for to in range(at + 1, len(front))
        ]
        steps = (((front[to].size - front[at].size) / max(rise, 1e-12), number, to, rise) for to, rise in rises)
        return min((step for step in steps if step[-1] <= limit), default=None)

    heap = sorted(filter(None, (best_step(number, math.inf) for number in range(len(fronts)))))
    refused = []
    while heap:
        rate, number, to, rise = heapq.heappop(heap)
        if rise <= left:
            places[number], left = to, left - rise
        else:
            refused.append(-rate)
        if step := best_step(number, left if rise > left else math.inf):
            heapq.heappush(heap, step)
    market.price = max(refused, default=market.price / 2)
    for (population, front), at in zip(fronts, places, strict=True):
        population.choose(front[at])
