"""Which of GCC's passes may be moved, dropped or repeated, and the rules that keep an order valid."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby

Passes = tuple[str, ...]

# Every other pass, known to us or not, always runs once, and keeps its place among its like.
_SCALAR = "ccp cddce copyprop dce dse forwprop fre mergephi phiopt phiprop"
_MOVABLE = {
    "ipa": "icf devirt cp sra pure-const modref static-var single-use",
    "early": f"{_SCALAR} ethread esra ealias evrp iftoswitch switchconv",
    "gimple": f"{_SCALAR} cunrolli backprop threadfull vrp cdce cselim ifcombine ch sra thread dom isolate-paths "
    "reassoc bswap laddress lim pre sink loop slsr strlen widening_mul store-merging",
    "loop": "sccp cddce ivcanon ldist copyprop vect pcom cunroll slp ivopts lim",
    "rtl": "cse1 fwprop1 cprop rtl_pre hoist ce1 cse2 dse1 fwprop2 ud_dce combine ce2 jump_after_combine",
    "late": "dse2 csa jump2 compgotos peephole2 ce3 cprop_hardreg rtl_dce bbro",
}
REGIONS = tuple(_MOVABLE)

# Passes that only work together go by one name.
_BUNDLES = {"loop": ("fix_loops", "loop", "no_loop"), "vect": ("ch_vect", "ifcvt", "vect")}
# These wait for every pass that GCC puts before them. Those miscompile addresses with side effects.
_WAITING = {"auto_inc_dec"}
_ONLY_ONCE = {"loop", "vect", "ivopts", "slp"}
_NEVER_AFTER = {
    **{("gimple", name): {"loop"} for name in ("sra", "bswap")},  # they crash on vectors
    **{("loop", name): {"ivopts"} for name in ("ldist", "vect", "pcom", "slp")},  # it hides the dependences
    **{("late", name): {"ce3"} for name in ("dse2", "csa")},  # it makes stores conditional
}


def kind_of(name: str) -> str:
    """`fre#2` is the second `fre` of its region in GCC's order."""
    return name.partition("#")[0]


class Pipeline:
    """The passes of one compiler. An order names movable ones only, and `expand` adds the rest."""

    def __init__(self, regions: Mapping[str, Sequence[str]]) -> None:
        self._all = {region: tuple(regions[region]) for region in REGIONS}
        self._place = {region: {name: at for at, name in enumerate(names)} for region, names in self._all.items()}
        self.default = {
            region: tuple(name for name in names if kind_of(name) in _MOVABLE[region].split())
            for region, names in self._all.items()
        }
        self._fixed = {}
        for region, names in self._all.items():
            moving = {part for name in self.default[region] for part in _BUNDLES.get(name, (name,))}
            self._fixed[region] = [at for at, name in enumerate(names) if name not in moving]
        self.spell = lru_cache(4096)(self._spell)

    def __reduce__(self) -> tuple[object, ...]:
        return Pipeline, (self._all,)

    def allows(self, region: str, earlier: Sequence[str], name: str) -> bool:
        """Whether this pass may follow those."""
        if name not in self.default[region]:
            return False
        if region == "ipa":  # none may cross a fixed one, such as the inliner
            return name not in earlier and all(self._stage(region, n) <= self._stage(region, name) for n in earlier)
        if name in _ONLY_ONCE and name in earlier:
            return False
        forbidden = _NEVER_AFTER.get((region, kind_of(name)))
        return not forbidden or forbidden.isdisjoint(map(kind_of, earlier))

    def valid_part(self, region: str, names: Iterable[str]) -> Passes:
        """Leaves out each pass that may not follow those before it."""
        kept: list[str] = []
        for name in names:
            if self.allows(region, kept, name):
                kept.append(name)
        return tuple(kept)

    def _stage(self, region: str, name: str) -> int:
        return bisect_left(self._fixed[region], self._place[region][name])

    def expand(self, region: str, order: Passes) -> Passes:
        """A fixed pass gets as many movable ones before it as the order has of those that GCC puts before it."""
        places = sorted(self._place[region][name] for name in order)
        ranked: list[tuple[int, int, Passes]] = []
        earliest = 0
        for at in self._fixed[region]:
            if self._all[region][at] in _WAITING:
                earliest = max((n + 1 for n, name in enumerate(order) if self._place[region][name] < at), default=0)
            ranked.append((max(bisect_left(places, at), earliest), 0, (self._all[region][at],)))
        ranked += [(at, 1, _BUNDLES.get(name, (name,))) for at, name in enumerate(order)]
        return tuple(name for *_, names in sorted(ranked, key=lambda entry: entry[:2]) for name in names)

    def _spell(self, region: str, order: Passes) -> str:
        """With `first..last` for each stretch that is as GCC has it, so that the changes stand out."""
        runs = groupby(enumerate(self.expand(region, order)), lambda pair: self._place[region][pair[1]] - pair[0])
        stretches = ([name for _, name in run] for _, run in runs)
        return " ".join(f"{names[0]}..{names[-1]}" if len(names) > 2 else " ".join(names) for names in stretches)
