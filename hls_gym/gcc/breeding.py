"""Makes new orders from good ones, and learns as it goes which changes tend to pay."""

from __future__ import annotations

import random
from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from hls_gym.search.genetic import order_crossover
from hls_service.gcc.orders import Order
from hls_service.gcc.passes import Pipeline

LEVELS = ("-Os", "-Oz")
# None of these changes the ABI, the meaning of the source, or whether the stack can be unwound.
_LATE_OPTIONS = """
    -falign-functions=1 -falign-jumps=1 -falign-loops=1 -fno-schedule-insns -fno-schedule-insns2 -fno-caller-saves
    -fno-shrink-wrap -fno-shrink-wrap-separate -fno-omit-frame-pointer -fno-tree-ter -fno-tree-coalesce-vars
    -fno-move-loop-invariants -fira-region=one -fira-region=all -fira-algorithm=priority -fira-loop-pressure
    -fno-ira-share-spill-slots -fno-ira-hoist-pressure -freorder-blocks-algorithm=simple -freorder-blocks-algorithm=stc
    -fno-reorder-blocks-and-partition -fno-code-hoisting -fno-tree-tail-merge -fno-expensive-optimizations
    -fno-jump-tables -fno-bit-tests -fno-thread-jumps -fweb -frename-registers -fgcse-after-reload -fno-lra-remat
    -fno-cse-follow-jumps -fno-tree-loop-vectorize -fno-tree-slp-vectorize -fno-tree-pta -fconserve-stack
    --param=min-crossjump-insns=1 --param=max-completely-peel-times=1 --param=max-jump-thread-duplication-stmts=2
    --param=max-grow-copy-bb-insns=1 --param=iv-consider-all-candidates-bound=0 --param=gcse-cost-distance-ratio=100
    --param=max-combine-insns=2 --param=case-values-threshold=10 -fno-split-wide-types hot=1 hot=4 hot=30 hot=200
"""
# Not `reload`, or any later pass that must agree with it on the stack frame.
_FLIPPABLE = """
    cunrolli threadfull ch thread dom pre switchlower ldist cunroll ivopts strlen expand fwprop1 ce1 loop2_invariant
    combine ce2 ira peephole2 bbro alignments
"""
_EARLY_OPTIONS = """
    -fno-inline-functions-called-once -fno-inline-small-functions -fno-inline-functions -fno-partial-inlining
    -fno-early-inlining -fno-guess-branch-probability -fno-ipa-vrp --param=early-inlining-insns=0
    --param=max-inline-insns-size=4 --param=uninlined-function-insns=8 --param=uninlined-function-insns=16
    --param=max-inline-insns-single=10
"""


class Edit(NamedTuple):
    part: str  # of an `Order`
    kind: Literal["toggle", "move", "repeat"]
    name: str

    def __str__(self) -> str:
        return " ".join(self)


class Breeder:
    """For the parts of an order that are chosen for each function, or else for those chosen for each file."""

    def __init__(
        self, pipeline: Pipeline, scope: Literal["function", "file"], reorder_only: bool, priors: Mapping[str, float]
    ) -> None:
        self._pipeline = pipeline
        self.regions = ("gimple", "loop", "rtl", "late") if scope == "function" else ("ipa", "early")
        self._options = "options" if scope == "function" else "early_options"
        flips = (f"flip:{name}" for name in _FLIPPABLE.split())
        options = [*LEVELS, *_LATE_OPTIONS.split(), *flips] if scope == "function" else _EARLY_OPTIONS.split()
        self._edits = [Edit(self._options, "toggle", option) for option in options if not reorder_only]
        for region in self.regions:
            for name in pipeline.default[region]:
                self._edits += (Edit(region, "toggle", name), Edit(region, "move", name), Edit(region, "repeat", name))
        self._priors = [priors.get(str(edit), 0.03 if edit.kind == "toggle" else 0.01) for edit in self._edits]
        self.tries, self.wins = Counter[Edit](), Counter[Edit]()
        self.winners: deque[Order] = deque(maxlen=32)  # the latest, for others to borrow from
        self._cumulative: list[float] = []
        self.review()

    def rates(self) -> dict[Edit, float]:
        """How often each edit is part of an improvement."""
        pairs = zip(self._edits, self._priors, strict=True)
        return {edit: (self.wins[edit] + 30 * prior) / (self.tries[edit] + 30) for edit, prior in pairs}

    def review(self) -> None:
        """From here on, draw the edits by what has been learnt."""
        total = 0.0
        self._cumulative = [total := total + rate**1.5 for rate in self.rates().values()]

    def credit(self, edits: Sequence[Edit], has_won: bool) -> None:
        self.tries.update(edits)
        if has_won:
            self.wins.update(edits)

    def mutated(self, order: Order, rng: random.Random, is_stuck: bool = False) -> tuple[Order, list[Edit]]:
        """One that is stuck has had the likely edits, and most edits change nothing. So it gets many, of any kind."""
        if is_stuck and rng.random() < 0.6:
            edits = rng.choices(self._edits, k=rng.randint(3, 16))
        else:
            edits = rng.choices(self._edits, cum_weights=self._cumulative, k=rng.choice((1, 2, 2, 3, 3, 4, 6)))
        for edit in edits:
            words = self.words(order, edit.part)
            words = _toggled(words, edit.name) if edit.part == self._options else self._with_pass(words, edit, rng)
            order = order.changed(**{edit.part: words})
        return self.repaired(order), edits

    def crossed(self, first: Order, second: Order, rng: random.Random) -> Order:
        parts = {}
        for part in (*self.regions, self._options):
            ours, theirs = self.words(first, part), self.words(second, part)
            mixes = part in self.regions and rng.random() < 0.3
            parts[part] = order_crossover(ours, theirs, rng) if mixes else rng.choice((ours, theirs))
        return self.repaired(first.changed(**parts))

    def with_options(self, order: Order, options: Iterable[str]) -> Order:
        """A later one replaces an earlier one that it contradicts."""
        chosen: tuple[str, ...] = ()
        for option in options:
            chosen = _toggled(chosen, option)
        return self.repaired(order.changed(**{self._options: chosen}))

    def repaired(self, order: Order) -> Order:
        """Valid for this compiler, and with None for each part that is GCC's own."""
        parts = {region: self._pipeline.valid_part(region, self.words(order, region)) for region in self.regions}
        own = {region: None if names == self._pipeline.default[region] else names for region, names in parts.items()}
        return order.changed(**own, **{self._options: self.words(order, self._options) or None})

    def words(self, order: Order, part: str) -> tuple[str, ...]:
        words = getattr(order, part)
        return self._pipeline.default.get(part, ()) if words is None else words

    def _with_pass(self, names: tuple[str, ...], edit: Edit, rng: random.Random) -> tuple[str, ...]:
        default, changed = self._pipeline.default[edit.part], list(names)
        if edit.name in names and edit.kind != "repeat":
            del changed[rng.choice([at for at, name in enumerate(names) if name == edit.name])]
        if edit.kind != "toggle":
            changed.insert(rng.randint(0, len(changed)), edit.name)
        elif edit.name not in names:  # back into the place that it left
            earlier = default[: default.index(edit.name)]
            changed.insert(sum(name in earlier for name in names), edit.name)
        return tuple(changed[: 2 * len(default)])


def _toggled(options: tuple[str, ...], toggled: str) -> tuple[str, ...]:
    def subject(option: str) -> str:
        return "level" if option in LEVELS else option.rpartition("=")[0] or option

    others = [option for option in options if subject(option) != subject(toggled)]
    changed = others if toggled in options else [*others, toggled]
    return tuple(sorted(changed, key=lambda option: (option not in LEVELS, option)))  # the rest override a level
