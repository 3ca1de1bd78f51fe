"""The search in one file. A compilation tries a change in every function at once, and each keeps what suits it."""

from __future__ import annotations

import random
import threading
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from hls_gym.envs.size_actions import LATE_PASSES
from hls_gym.shrink.pace import Pace
from hls_gym.shrink.versions import File, Recipe, Version
from hls_service.cpu.choices import FUNCTION_NAME, IN_CODE, IN_OZ, OF_FILE, choice_of
from hls_service.cpu.targets import X86, Target

_TRIALS = 3  # between two compilations that confirm their gains
_MAX_STALE = 300  # rounds without a gain, after which a file is done
# These follow every policy, as few training programs show their worth. Only the last can cost time.
_FREE, _NARROW = ("share-unwind", "direct-data"), "narrow-tables"
_LONGER_CODE = "frame-pointer"  # it adds instructions, to save more in the unwind table
_INLINING = ("inline-always", "inline-never")
_ONLY_X86 = ("no-domain-fix", "no-lea-fixup", "frame-pointer", "outline")
_NOT_X86 = ("no-global-merge", "merge-constants")
# How often each wins on the training programs, beside those that are not here.
_PROMISE = {
    **dict.fromkeys(("frame-pointer", "for-speed", "no-machine-licm", "no-machine-cse", "no-lsr", "no-indvars"), 4),
    **dict.fromkeys(("no-instcombine", "no-simplifycfg", "no-prepare", "no-machine-sink", "no-pre", "no-widening"), 3),
    **dict.fromkeys(("no-domain-fix", "no-lea-fixup", "no-placement", "few-registers", "no-early-cse"), 2),
}


class Odds:
    """Draws choices, the more often the more they have won in this program. Its files share one."""

    def __init__(self, target: Target) -> None:
        self._useless = _NOT_X86 if target == X86 else _ONLY_X86
        self.wins, self.tries = Counter[str](), Counter[str]()

    def draw(self, names: Iterable[str], count: int, rng: random.Random) -> list[str]:
        names = [name for name in names if name not in self._useless]
        weights = [(_PROMISE.get(name, 1) + self.wins[name]) / (20 + self.tries[name]) for name in names]
        return list(dict.fromkeys(rng.choices(names, weights, k=count)))

    def note(self, actions: Sequence[str], has_won: bool) -> None:
        self.tries.update(map(choice_of, actions))
        self.wins.update(map(choice_of, actions if has_won else ()))


class Climb:
    """`best` is the version with the lowest score at `pace`. Several threads may work on it."""

    def __init__(self, file: File, plain: Version, odds: Odds, seed: int) -> None:
        self.file, self.plain, self.best, self.pace = file, plain, plain, Pace.unmeasured(plain.measurement)
        self.seconds, self.compilations = 0.0, 0
        self._odds, self._random, self._lock = odds, random.Random(seed), threading.Lock()
        self._stale = 0

    @property
    def is_done(self) -> bool:
        return self._stale > _MAX_STALE * bool(self.plain.measurement.functions)

    def start_from(self, recipe: Recipe) -> None:
        """A policy's choices hold for all functions. Those that they do no good go back to -Oz's."""
        recipe = recipe.having(_FREE).without([_NARROW])
        version = self.offer(recipe)
        if version and not self.file.is_no_larger(version) and _LONGER_CODE in recipe.chosen:
            version = self.offer(recipe := recipe.without([_LONGER_CODE]))
        if version and recipe.passes[:1] == self.plain.recipe.passes:
            before, after = self.pace.scores(self.plain.measurement), self.pace.scores(version.measurement)
            if worse := [name for name in after if after[name] > before[name] and FUNCTION_NAME.fullmatch(name)]:
                self.offer(recipe.like(self.plain.recipe, worse))
        self.offer(self.plain.recipe.having(_FREE))
        self.offer(self.best.recipe.having([_NARROW]))

    def offer(self, recipe: Recipe) -> Version | None:
        """Compiles it, and keeps it if it is no worse than the best."""
        self.compilations += 1
        version = self.file.version(recipe)
        if version and self.file.is_no_larger(version):
            with self._lock:
                gain = self.pace.score(self.best.measurement) - self.pace.score(version.measurement)
                if gain >= 0:
                    self.best = version
                if gain > 0:
                    self._stale = 0
        return version

    def round(self, deadline: float) -> None:
        self._stale += 1
        self._change_functions(deadline)
        if time.monotonic() < deadline:
            before, change = self.best, self._change_of_file()
            self.offer(before.recipe.toggled(change))

    def _change_functions(self, deadline: float) -> None:
        start = self.best
        hope, scores = start.recipe, self.pace.scores(start.measurement)
        for _ in range(_TRIALS):
            # -Oz need not run again for a change that only the code generator sees.
            names = [*IN_CODE, *([it for it in IN_OZ if it not in _INLINING] if self._random.random() < 0.5 else ())]
            changes = {
                function: self._change(names, function) for function in scores if FUNCTION_NAME.fullmatch(function)
            }
            trial = hope.toggled(action for change in changes.values() for action in change)
            version = self.offer(trial) if changes else None
            found = self.pace.scores(version.measurement) if version else {}
            for function, change in changes.items():
                self._odds.note(change, has_won := found.get(function, scores[function]) < scores[function])
                if has_won:
                    hope, scores[function] = hope.toggled(change), found[function]
            if time.monotonic() > deadline:
                break
        if hope not in (start.recipe, self.best.recipe):
            self.offer(hope)

    def _change(self, names: Sequence[str], function: str) -> list[str]:
        count = self._random.randint(1, min(2 + self._stale // 5, 5))
        return [f"{name}@{function}" for name in self._odds.draw(names, count, self._random)]

    def _change_of_file(self) -> list[str]:
        """One whose effect no single function's size would show."""
        choose, kind = self._random, self._random.random()
        if kind < 0.3 or not self._callees:
            return self._odds.draw([*OF_FILE, *LATE_PASSES], 1, choose)
        function = choose.choice(self._callees)
        is_inlined = function not in self.best.measurement.functions
        if kind < 0.6 and is_inlined:
            return self._change(list(IN_OZ), function)
        return [f"{choose.choices(_INLINING, (1, 3) if is_inlined else (3, 1))[0]}@{function}"]

    @cached_property
    def _callees(self) -> list[str]:
        return list(filter(FUNCTION_NAME.fullmatch, self.file.observe(self.plain.recipe, "Callees")))
