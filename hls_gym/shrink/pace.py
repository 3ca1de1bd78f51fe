"""Puts a price in bytes on the time that a version of a file is estimated to lose."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from hls_service.cpu.measurement import OUTLINED, Measurement

_GAIN = 0.05  # what time gained is worth, beside time lost: estimates err, and a search finds where they do
_UNMEASURED_PRICE = 8.0  # without a run, a function's part of the file must shrink by 8% for each 1% that it slows


@dataclass(frozen=True)
class Pace:
    """`heat` is the price of a function of `reference` taking twice as long. One that has none may take any time."""

    reference: Measurement
    heat: Mapping[str, float]
    estimates: int = 1  # how many of each function's are heeded; the worst counts

    @staticmethod
    def unmeasured(reference: Measurement) -> Pace:
        sizes = {name: function.size for name, function in reference.functions.items()}
        rate = _UNMEASURED_PRICE * reference.size / max(sum(sizes.values()), 1)
        return Pace(reference, {name: rate * size for name, size in sizes.items()}, estimates=2)

    def prices(self, version: Measurement) -> dict[str, float]:
        """For each function that both have. One that only either has counts as part of its callers."""
        common = {name for name in version.functions if name in self.reference.functions and OUTLINED not in name}
        each = [self._prices(version, common, estimate) for estimate in range(self.estimates)]
        return {name: max(prices[name] for prices in each) for name in common}

    def _prices(self, version: Measurement, common: set[str], estimate: int) -> dict[str, float]:
        before, after = (_Inclusive(it, common, self.heat, estimate) for it in (self.reference, version))
        prices = {}
        for name in common:
            work, heat = before.of(name)
            change = after.of(name)[0] / max(work, 1) - 1
            prices[name] = heat * change * (1 if change > 0 else _GAIN)
        return prices

    def score(self, version: Measurement) -> float:
        return version.size + sum(sorted(self.prices(version).values()))

    def scores(self, version: Measurement) -> dict[str, float]:
        """Each function's part of the score."""
        return {name: version.functions[name].size + price for name, price in sorted(self.prices(version).items())}


class _Inclusive:
    def __init__(self, version: Measurement, common: set[str], heat: Mapping[str, float], estimate: int) -> None:
        self._functions = {name: function.estimates[estimate] for name, function in version.functions.items()}
        self._common, self._heat = common, heat
        self._known: dict[str, tuple[float, float]] = {}

    def of(self, name: str) -> tuple[float, float]:
        """A function's work and heat, with those of its callees that are not common."""
        if name not in self._known:
            function, self._known[name] = self._functions[name], (0, 0)  # which ends a recursion
            work, heat = function.work, self._heat.get(name, 0)
            for callee, calls in function.calls.items():
                if callee in self._functions and callee not in self._common:
                    their_work, their_heat = self.of(callee)
                    work, heat = work + calls * their_work, heat + their_heat * (OUTLINED not in callee)
            self._known[name] = work, heat
        return self._known[name]
