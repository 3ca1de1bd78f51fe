"""Trains the proposer: the genetic algorithm runs on each of many functions, and every winner is tried on all."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from hls_gym.gcc.breeding import Breeder
from hls_gym.gcc.population import Market, Population, Variant
from hls_gym.gcc.proposer import GOALS, Goal, Portfolio, Proposer, inputs_of
from hls_gym.progress import map_on_all_cores
from hls_service.errors import CompilerCrash, InputError
from hls_service.gcc.orders import Order
from hls_service.gcc.sweep import Sweep, Trial
from hls_service.gcc.toolchain import Gcc
from hls_service.gcc.unit import Unit, plain_unit
from hls_service.gcc.work import Work
from hls_service.hls.source import Source

Result = TypeVar("Result")
_FUNCTIONS_A_FILE, _LINES = 4, range(30, 700)  # of assembly
_CANDIDATES, _PORTFOLIO, _FOLDS = 32, 8, 4
_GUESSED_RISE = 1.02  # what hot code may cost more, as nothing is run here
_SECONDS = 10


class Score(NamedTuple):
    """Mean shares saved on functions of files that were left out of training."""

    first: float  # by the model's first proposal
    unranked: float  # by the order that is best on average
    portfolio: float  # by the best of all its proposals
    search: float  # by the genetic algorithm


@dataclass
class _Pause:
    """At one training function."""

    sweep: Sweep
    base: Trial
    goal: Goal
    known: dict[str, Trial]

    def attempt(self, order: Order) -> Trial | None:
        trial = self.sweep.attempt(order, _SECONDS, self.known)
        is_slow = trial and self.goal.keeps_speed and trial.guessed_work > _GUESSED_RISE * self.base.guessed_work
        return None if is_slow else trial

    def gain(self, order: Order) -> float:
        trial = self.attempt(order)
        return 1 - trial.size / self.base.size if trial else 0.0


class Training:
    def __init__(self, gcc: Gcc, source: Source, trials: int, seed: int = 0) -> None:
        self._gcc, self._trials, self._seed = gcc, trials, seed
        self._functions: dict[Unit, list[str]] = {}
        for file in source.files:
            unit = plain_unit(gcc, ["-O2", "-w", *source.flags, str(file.absolute())])
            try:
                listing = unit.compile(gcc.plugin)
            except CompilerCrash as error:
                raise InputError(str(error)) from None
            names = [name for name, function in listing.functions.items() if function.text.count("\n") in _LINES]
            if names:
                self._functions[unit] = random.Random(seed).sample(names, min(len(names), _FUNCTIONS_A_FILE))
                self._pipeline = listing.pipeline
        if len(self._functions) < _FOLDS:
            raise InputError(f"training needs at least {_FOLDS} files with functions of a middling size.")

    def train(self) -> tuple[Proposer, dict[Goal, Score]]:
        portfolios, scores, priors = {}, {}, {}
        for goal in GOALS:
            breeder = Breeder(self._pipeline, "function", goal.reorder_only, {})
            portfolios[goal], scores[goal] = self._train_for(goal, breeder)
            if not goal.keeps_speed:
                priors[goal.reorder_only] = {str(edit): round(rate, 3) for edit, rate in breeder.rates().items()}
        return Proposer(portfolios, priors), scores

    def _train_for(self, goal: Goal, breeder: Breeder) -> tuple[Portfolio, Score]:
        files, found = zip(*self._at_each(f"searching {goal}", goal, lambda p: self._evolve(p, breeder)), strict=True)
        winners, searched = zip(*found, strict=True)
        folds = np.array(files) % _FOLDS
        # Later winners build on more of the earlier ones.
        origins = {order: fold for order, fold, gain in zip(winners, folds, searched, strict=True) if gain > 0}
        orders = list(
            dict.fromkeys([*_plain(goal), *self._agreements(breeder, winners), *list(origins)[-_CANDIDATES:]])
        )
        rows = self._at_each("comparing", goal, lambda p: (inputs_of(p.sweep.describe()), list(map(p.gain, orders))))
        inputs, gains = (np.array(part) for part in zip(*(row for _, row in rows), strict=True))
        held_out = []
        for fold in range(_FOLDS):
            usable = [at for at, order in enumerate(orders) if origins.get(order) != fold]
            others = folds != fold
            fitted = Portfolio.fit([orders[at] for at in usable], inputs[others], gains[others][:, usable], _PORTFOLIO)
            for row in np.flatnonzero(~others):
                ranked = [gains[row, orders.index(order)] for order in fitted.ranked(inputs[row])]
                held_out.append((ranked[0], gains[row, orders.index(fitted.orders[0])], max(ranked), searched[row]))
        return Portfolio.fit(orders, inputs, gains, _PORTFOLIO), Score(*np.mean(held_out, 0).tolist())

    def _evolve(self, pause: _Pause, breeder: Breeder) -> tuple[Order, float]:
        rng = random.Random(f"{self._seed} {pause.base.code}")
        seeds = [*_plain(pause.goal), *rng.sample(breeder.winners, min(len(breeder.winners), 6))]
        population = Population(Variant(Order(), pause.base.size), Market(Work(), 0, 0), rng, seeds)
        population.variants[pause.base.code] = population.base
        for _ in range(self._trials):
            for proposal in population.propose(breeder, 1):
                trial = pause.attempt(proposal.order)
                variant = trial and population.add(proposal, trial.code, trial.size)
                breeder.credit(proposal.edits, bool(variant and variant.size < proposal.parent.size))
        breeder.winners.append(population.chosen.order)
        breeder.review()
        return population.chosen.order, 1 - population.chosen.size / pause.base.size

    def _agreements(self, breeder: Breeder, winners: Sequence[Order]) -> Iterator[Order]:
        """Orders that drop the passes, and have the options, that many winners do."""
        default = self._pipeline.default
        dropped = Counter(
            (r, n) for w in winners for r in breeder.regions for n in default[r] if n not in breeder.words(w, r)
        )
        options = Counter(option for winner in winners for option in winner.options or ())
        for share in (0.3, 0.45, 0.6, 0.75):
            least = share * len(winners)
            order = Order(**{r: tuple(n for n in default[r] if dropped[r, n] < least) for r in breeder.regions})
            yield breeder.with_options(
                order, [option for option, count in options.most_common()[::-1] if count >= least]
            )

    def _at_each(self, stage: str, goal: Goal, work: Callable[[_Pause], Result]) -> list[tuple[int, Result]]:
        """For each function, its file's number and the result."""

        def in_file(unit: Unit) -> list[Result]:
            results, known = [], dict[str, Trial]()
            with Sweep(unit, self._gcc.plugin, self._pipeline) as sweep:
                for name in sweep:
                    if name in self._functions[unit] and (base := sweep.attempt(Order(), _SECONDS)):
                        results.append(work(_Pause(sweep, base, goal, known)))
                    sweep.go(Order())
            return results

        by_file = map_on_all_cores(stage, in_file, list(self._functions))
        return [(number, result) for number, results in enumerate(by_file) for result in results]


def _plain(goal: Goal) -> list[Order]:
    """Starting points that need no search."""
    if goal.reorder_only:
        return []
    if not goal.keeps_speed:
        return [Order(options=("-Oz",))]
    loops = (
        "-freorder-blocks-algorithm=stc",
        *(f"flip:{name}" for name in ("bbro", "ch", "expand", "ira", "ivopts", "pre")),
    )
    return [Order(options=options) for options in (("-Os",), ("-Os", *loops), ("hot=4",), ("hot=30",))]
