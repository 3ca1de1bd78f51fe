"""What the searches of files and of functions share: rounds, in each of which one run judges a probe of every part."""

from __future__ import annotations

import random
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Generic, TypeVar

from hls_gym.gcc.breeding import Breeder
from hls_gym.gcc.meters import Listings, Profile
from hls_gym.gcc.population import Market, Population, Variant, trade
from hls_gym.gcc.project import Project
from hls_service.errors import EvaluationError
from hls_service.gcc.work import Work

Part = TypeVar("Part")


class Clock:
    def __init__(self, seconds: float, should_stop: Callable[[], bool]) -> None:
        self._seconds, self._end, self._should_stop = seconds, time.monotonic() + seconds, should_stop

    @property
    def left(self) -> float:
        return 0.0 if self._should_stop() else max(self._end - time.monotonic(), 0)

    @property
    def share_used(self) -> float:
        return 1 - self.left / self._seconds


class Rounds(ABC, Generic[Part]):
    """The parts' work adds up, and the counters tell it apart. So a hundred parts cost no more runs than one."""

    def __init__(self, project: Project, breeder: Breeder, market: Market, clock: Clock) -> None:
        self.project, self.breeder, self.market, self.clock = project, breeder, market, clock
        self.populations: dict[Part, Population] = {}
        self.evaluations = 0
        self._suspects: list[dict[Part, Variant]] = []
        self._running: tuple[dict[Part, Variant], Future[Profile]] | None = None

    @abstractmethod
    def compile_round(self, probes: Mapping[Part, Variant] | None) -> tuple[Listings, dict[Part, Variant]]:
        """Tries new orders and picks the probes, unless they are given. Every other part is as it was chosen."""

    @abstractmethod
    def work_of(self, part: Part, profile: Profile) -> Work: ...

    def rng(self, *name: object) -> random.Random:
        return random.Random(f"{self.project.settings.seed} {name}")

    @property
    def saved(self) -> int:
        return sum(population.base.size - population.chosen.size for population in self.populations.values())

    @property
    @abstractmethod
    def is_done(self) -> bool: ...

    def round(self) -> None:
        """Its run goes on in the background, while the next round compiles."""
        listings, probes = self.compile_round(self._suspects.pop() if self._suspects else None)
        self.settle()
        if probes and self.project.meter:
            for variant in probes.values():
                variant.is_probed = True
            self._running = probes, self.project.in_background(self.project.meter.measure, dict(listings))

    def settle(self) -> None:
        """Waits for the last run, and chooses anew."""
        if self._running:
            (probes, run), self._running = self._running, None
            try:
                self._record(probes, run.result())
            except EvaluationError:
                self._blame(probes)
        trade(self.populations.values(), self.market)
        for population in self.populations.values():
            population.prune()
        self.breeder.review()

    def _record(self, probes: Mapping[Part, Variant], profile: Profile) -> None:
        for part, variant in probes.items():
            population, variant.work = self.populations[part], self.work_of(part, profile)
            if variant.parent and population.score(variant) < population.score(variant.parent):
                self.breeder.wins.update(variant.edits)

    def _blame(self, probes: dict[Part, Variant]) -> None:
        """By halves, in the next rounds."""
        pairs = list(probes.items())
        if len(pairs) == 1:
            self.populations[pairs[0][0]].reject(pairs[0][1])
        else:
            self._suspects += dict(pairs[::2]), dict(pairs[1::2])
