"""Holds the search to the user's run: the same results as -Oz's, in no more counted work."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence

from hls_gym.shrink.climbing import Climb
from hls_gym.shrink.pace import Pace
from hls_gym.shrink.runs import Profile, Runs
from hls_service.cpu.choices import FUNCTION_NAME
from hls_service.errors import EvaluationError, InputError
from hls_service.gcc.work import Work, total_work

MAX_SLOWDOWN = 0.001  # room for the code that runs only a few times
_PRICE, _PRICE_WITH_ROOM = 3.0, 0.3  # the share of the program's size that the same share of its time is worth
_ROOM = 0.01
_WARINESS = 4  # multiplies the price of a function's time whenever its estimate has misled


class Referee:
    """After `judge`, each climb's best is one that has passed."""

    def __init__(self, climbs: Sequence[Climb], runs: Runs) -> None:
        self._climbs, self._runs = climbs, runs
        self._passed = {climb: climb.plain for climb in climbs}
        self._misled: Counter[tuple[Climb, str]] = Counter()
        self.wrong: list[str] = []  # how each run that went wrong differed
        self.seconds = 0.0  # of the latest count
        try:
            self._profile = self._count()
        except EvaluationError as error:
            raise InputError(f"the run changes when its blocks are counted: {error}. Leave out --run.") from None
        self.at_oz = self.work = _whole(self._profile)
        if not self.at_oz.instructions:
            raise InputError("the command never ran the program. Call it ./a.out.")
        self._set_pace()

    def judge(self) -> None:
        # Each attempt takes back more: the few functions that changed most, all that changed, and whole files.
        for share in (0.25, 0.0, None, None):
            if all(climb.best.recipe == self._passed[climb].recipe for climb in self._climbs):
                break
            try:
                profile = self._count()
            except EvaluationError as error:
                self.wrong.append(str(error))
                break
            if _whole(profile).slowdown(self.at_oz) <= MAX_SLOWDOWN:
                self._passed = {climb: climb.best for climb in self._climbs}
                self._profile, self.work = profile, _whole(profile)
                break
            for climb in self._slowed(profile):
                self._take_back(climb, profile[climb.file], share)
        for climb in self._climbs:
            climb.best = self._passed[climb]
        self._set_pace()

    def _count(self) -> Profile:
        start = time.monotonic()
        profile = self._runs.profile({climb.file: climb.best.recipe for climb in self._climbs})
        self.seconds = time.monotonic() - start
        return profile

    def _slowed(self, profile: Profile) -> list[Climb]:
        """The files that lost most, until they account for the excess."""
        losses = {
            climb: total_work(profile[climb.file].values()).slowdown(
                total_work(self._profile[climb.file].values()), self.at_oz
            )
            for climb in self._climbs
        }
        excess, slowed = _whole(profile).slowdown(self.at_oz), []
        for climb in sorted(losses, key=lambda climb: -losses[climb]):
            if excess > 0 and losses[climb] > 0:
                slowed.append(climb)
                excess -= losses[climb]
        return slowed

    def _take_back(self, climb: Climb, now: dict[str, Work], share: float | None) -> None:
        passed, before = self._passed[climb], self._profile[climb.file]
        changes = {
            name: max(abs(a - b) for a, b in zip(now.get(name, Work()), before.get(name, Work()), strict=True))
            for name in now.keys() | before.keys()
            if FUNCTION_NAME.fullmatch(name)
        }
        if share is None:
            climb.best = passed
            return
        names = [name for name, change in changes.items() if change > share * max(changes.values())]
        self._misled.update((climb, name) for name in names if share)
        version = climb.file.version(climb.best.recipe.like(passed.recipe, names))
        climb.best = version if version and climb.file.is_no_larger(version) else passed

    def _set_pace(self) -> None:
        price = _PRICE_WITH_ROOM if self.work.slowdown(self.at_oz) < -_ROOM else _PRICE
        rate = price * sum(climb.file.at_oz.code for climb in self._climbs) / self.at_oz.weighted
        for climb in self._climbs:
            profile = self._profile[climb.file].items()
            heat = {name: rate * work.weighted * _WARINESS ** self._misled[climb, name] for name, work in profile}
            climb.pace = Pace(climb.best.measurement, heat)


def _whole(profile: Profile) -> Work:
    return total_work(work for functions in profile.values() for work in functions.values())
