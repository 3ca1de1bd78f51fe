"""A search over lists of actions that knows nothing of compilers: it proposes lists, and is told how they did."""

import random
from collections.abc import Sequence
from typing import NamedTuple

Actions = tuple[str, ...]
Fitness = tuple[float, ...]  # lower is better

MAX_LENGTH = 80
_POPULATION = 24
_CHECKPOINT_SPACING = 4
_ATTEMPTS = 200


class Candidate(NamedTuple):
    actions: Actions
    inherited: int = 0  # a prefix of this length is worth keeping, as other candidates will share it


class Evolution:
    """Mutates and crosses the fittest lists. It keeps one list for each fitness, so the population stays varied.

    `phrases` are the short runs of actions that a mutation inserts, with their weights. Proposals depend
    only on the seed and on what was told, in what order.
    """

    def __init__(
        self, phrases: dict[Actions, float], starts: Sequence[Actions], seed: int, max_length: int = MAX_LENGTH
    ) -> None:
        self._max_length = max_length
        self._random = random.Random(seed)
        self._phrases, self._weights = list(phrases), list(phrases.values())
        self._starts = list(reversed(starts))
        self._population: dict[Fitness, Actions] = {}
        self._proposed: set[int] = set()

    def tell(self, actions: Actions, fitness: Fitness) -> None:
        self._proposed.add(hash(actions))
        rival = self._population.get(fitness)
        # A change that makes no difference yet may prepare one that does, so it sometimes wins a tie.
        if rival is None or len(actions) <= len(rival) or self._random.random() < 0.1:
            self._population[fitness] = actions
        if len(self._population) > _POPULATION:
            del self._population[max(self._population)]

    def propose(self) -> Candidate:
        """A list that has not been proposed before, unless there seem to be no more."""
        for _ in range(_ATTEMPTS + len(self._starts)):
            candidate = Candidate(self._starts.pop()) if self._starts else self._offspring()
            if len(candidate.actions) <= self._max_length and hash(candidate.actions) not in self._proposed:
                self._proposed.add(hash(candidate.actions))
                return candidate
        return Candidate(self._parent())

    def _offspring(self) -> Candidate:
        parent = self._parent()
        child = self._mutated(parent)
        while self._random.random() < 0.5:
            child = self._mutated(child)
        shared = next((n for n, (a, b) in enumerate(zip(parent, child, strict=False)) if a != b), None)
        shared = min(len(parent), len(child)) if shared is None else shared
        return Candidate(
            child, shared if shared == len(parent) else shared - shared % _CHECKPOINT_SPACING or min(shared, 1)
        )

    def _parent(self) -> Actions:
        ranked = sorted(self._population)
        return self._population[ranked[int(len(ranked) * self._random.random() ** 3)]] if ranked else ()

    def _mutated(self, actions: Actions) -> Actions:
        choose = self._random
        phrase = choose.choices(self._phrases, self._weights)[0]
        at = choose.randint(0, len(actions))
        kind = choose.choices(("append", "insert", "replace", "delete", "move", "cross"), (3, 5, 2, 3, 1, 1))[0]
        if kind == "append":
            return actions + phrase
        if kind == "insert":
            return actions[:at] + phrase + actions[at:]
        if kind == "replace":
            return actions[:at] + phrase + actions[at + 1 :]
        if kind == "delete":
            return actions[:at] + actions[at + choose.randint(1, 3) :]
        if kind == "move":
            rest, to = actions[:at] + actions[at + 1 :], choose.randint(0, len(actions))
            return rest[:to] + actions[at : at + 1] + rest[to:]
        other = self._parent()
        return actions[:at] + other[choose.randint(0, len(other)) :]
