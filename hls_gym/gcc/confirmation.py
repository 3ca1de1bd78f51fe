"""From the search's choice to a result that is confirmed by a real build, paired timing and the user's check."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hls_gym.gcc.finalists import Finalist
from hls_gym.gcc.function_search import FunctionSearch, Place
from hls_gym.gcc.meters import Listings
from hls_gym.gcc.placement import padded, paddings_like
from hls_gym.gcc.project import File, Project
from hls_service.builds.objects import function_symbols
from hls_service.errors import EvaluationError
from hls_service.gcc.orders import FileOrder, Order
from hls_service.gcc.work import Work

Orders = dict[File, FileOrder]
_HOT, _WORTH_PADDING = 0.002, 0.02  # of the run
_GIVEN_UP = (0.0, 0.3, 0.7, 0.95, 1.0)  # of the hot functions' work, at each step back
_SHIFTS = (16, 32, 48)


class _Compiled(NamedTuple):
    wanted: FileOrder
    used: FileOrder
    listings: Listings


class Confirmation:
    def __init__(self, project: Project, baseline: Finalist, timing_seconds: float) -> None:
        self._project, self._baseline, self._timing_seconds = project, baseline, timing_seconds
        self._compiled: dict[File, _Compiled] = {}
        self._latest: tuple[Orders, Finalist] | None = None
        self.setbacks: list[str] = []

    def best_of(self, search: FunctionSearch) -> Finalist:
        """Steps back until a result holds. If only the clock objects, the same code is first tried in other places."""
        patience = time.monotonic() + max(self._project.settings.seconds / 3, 20)
        shifts, hot = itertools.cycle(_SHIFTS), self._hot_functions(search)
        for orders in self._steps_back(search, hot):
            if self.holds(first := self._finalist(orders)):
                return first
            if not hot or first.fault or not first.timing:
                continue
            placements = [self._as_in_the_baseline(first, hot)]
            if time.monotonic() < patience:
                placements.append({max(hot, key=hot.__getitem__): next(shifts)})
            for paddings in placements:
                if any(paddings.values()) and self.holds(moved := self._finalist(padded(orders, paddings))):
                    return moved
        return self._baseline

    def _as_in_the_baseline(self, finalist: Finalist, hot: Mapping[Place, float]) -> dict[Place, int]:
        names, found = {name for (_, name), share in hot.items() if share >= _WORTH_PADDING}, dict[str, int]()
        for path in self._project.build.linked:
            if path == self._project.binary or ".so" in path.suffixes:
                before, now = (function_symbols(build.image[path]) for build in (self._baseline, finalist))
                found |= paddings_like(before, now, names)
        return {place: found[place[1]] for place in hot if place[1] in found}

    def _within_the_count(self, search: FunctionSearch) -> Orders:
        """A function's work depends a little on the registers that its callees use, so the sum may be off."""
        for _ in range(4):
            search.settle()
            orders = {file: search.file_order(file, search.chosen(file)) for file in self._project.files}
            slowdown = self._finalist(orders).slowdown
            if slowdown is None or (excess := slowdown - self._project.settings.max_slowdown) <= 0:
                break
            spent = sum(population.slowdown(population.chosen) for population in search.populations.values())
            search.market.allowance = spent - 2 * excess
        return orders

    def holds(self, finalist: Finalist) -> bool:
        project = self._project
        if finalist.size >= self._baseline.size and not finalist.fault:
            return False
        if finalist.is_fast_enough:
            finalist.time(self._baseline, self._timing_seconds)
        if finalist.is_fast_enough and project.settings.check:
            project.make(finalist.listings)
            finalist.fault = (failure := project.check()) and f"--check failed: {failure}"
        if finalist.is_fast_enough:
            return True
        timed = finalist.timing and f"it took {finalist.timing.median:.1%} longer"
        counted = finalist.slowdown and f"it did {finalist.slowdown:.1%} more work"
        cause = finalist.fault or timed or counted or "its work could not be counted"
        self.setbacks.append(f"{finalist.size:,} bytes, as {cause}")
        return False

    def _hot_functions(self, search: FunctionSearch) -> dict[Place, float]:
        """With their shares of the run. First come those that risk the most for a byte."""
        populations, whole = search.populations, self._project.whole
        shares = {place: p.base.work.slowdown(Work(), whole) for place, p in populations.items() if p.base.work}
        hot = [place for place, share in shares.items() if share >= _HOT]
        hot.sort(key=lambda place: (populations[place].base.size - populations[place].chosen.size) / shares[place])
        return {place: shares[place] for place in hot}

    def _steps_back(self, search: FunctionSearch, hot: Mapping[Place, float]) -> Iterator[Orders]:
        files = self._project.files
        tried: list[Orders] = []

        def if_new(orders: Orders) -> Iterator[Orders]:
            if orders not in tried:
                tried.append(orders)
                yield orders

        for part in _GIVEN_UP:
            left = part * sum(hot.values())
            for place, share in hot.items():
                if left > 1e-9:
                    search.populations[place].give_up()
                    left -= share
            yield from if_new(self._within_the_count(search))
        yield from if_new({file: self._cold_only(search, file, tried[-1][file]) for file in files})
        if not self._project.settings.reorder_only and self._project.meter:  # then only --check is left to object
            plain = Order(options=("-Os",))
            changed = {file: [n for n, order in search.chosen(file).items() if order != Order()] for file in files}
            cold = {file: set(changed[file]) - file.work(self._project.profile).keys() for file in files}
            yield from if_new({file: FileOrder(functions=dict.fromkeys(sorted(cold[file]), plain)) for file in files})

    def _cold_only(self, search: FunctionSearch, file: File, order: FileOrder) -> FileOrder:
        """Whatever runs is inlined and optimised as in the baseline."""
        if not (running := file.work(self._project.profile)):
            return order
        return FileOrder(functions={name: own for name, own in search.chosen(file).items() if name not in running})

    def _finalist(self, orders: Orders) -> Finalist:
        project = self._project
        if self._latest and self._latest[0] == orders:
            return self._latest[1]
        project.in_parallel(lambda file: self._compile(file, orders[file]), project.files)
        listings = {step: listing for each in self._compiled.values() for step, listing in each.listings.items()}
        used = {file: self._compiled[file].used for file in project.files}
        self._latest = orders, Finalist(project, listings, project.level, used).build()
        return self._latest[1]

    def _compile(self, file: File, order: FileOrder) -> None:
        """With the build's very own flags. A file that fails so, as under -Werror, stays as it was."""

        def listings(used: FileOrder) -> Listings:
            return {step: self._project.compile(file, step, used, self._project.level) for step in file.steps}

        if file not in self._compiled or self._compiled[file].wanted != order:
            try:
                self._compiled[file] = _Compiled(order, order, listings(order))
            except EvaluationError as error:
                self.setbacks.append(f"the order of {file.name}, as {error}")
                self._compiled[file] = _Compiled(order, FileOrder(), listings(FileOrder()))
