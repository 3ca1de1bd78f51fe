"""Random, greedy and genetic search over any actions: what a learning agent has to beat."""

import random
from collections import deque
from collections.abc import Callable, Sequence
from typing import Protocol

from hls_gym.search.evolution import Actions, Candidate, Evolution, Fitness


class Search(Protocol):
    """Proposals depend only on the seed and on what was told. Several may be out at once."""

    def propose(self) -> Candidate: ...

    def tell(self, actions: Actions, fitness: Fitness) -> None: ...


class RandomSearch:
    """Draws every action of a full-length list uniformly, as an untrained agent does."""

    def __init__(self, actions: Sequence[str], length: int, seed: int) -> None:
        self._actions, self._length, self._random = actions, length, random.Random(seed)

    def propose(self) -> Candidate:
        return Candidate(tuple(self._random.choices(self._actions, k=self._length)))

    def tell(self, actions: Actions, fitness: Fitness) -> None:
        pass


class GreedySearch:
    """Tries every action at one place in the best list so far, and keeps the best.

    The place is the end for as long as that pays, and then a random one. In a full list the action replaces another.
    """

    def __init__(self, actions: Sequence[str], length: int, seed: int) -> None:
        self._actions, self._length, self._random = actions, length, random.Random(seed)
        self._best: Actions = ()
        self._fitness: Fitness | None = None
        self._extended: Actions | None = None
        self._round: deque[Actions] = deque()

    def propose(self) -> Candidate:
        if not self._round:
            best, is_full = self._best, len(self._best) == self._length
            at = self._random.randint(0, len(best) - is_full) if is_full or best == self._extended else len(best)
            self._round.extend((*best[:at], action, *best[at + is_full :]) for action in self._actions)
            self._extended = best
        return Candidate(self._round.popleft())

    def tell(self, actions: Actions, fitness: Fitness) -> None:
        if self._fitness is None or fitness < self._fitness:
            self._best, self._fitness = actions, fitness


def genetic_search(actions: Sequence[str], length: int, seed: int) -> Evolution:
    """The tuner's algorithm, without what the tuner knows of passes: it starts from random lists."""
    draws = RandomSearch(actions, length, seed)
    return Evolution({(action,): 1 for action in actions}, [draws.propose().actions for _ in range(50)], seed, length)


SEARCHES: dict[str, Callable[[Sequence[str], int, int], Search]] = {
    "random": RandomSearch,
    "greedy": GreedySearch,
    "genetic": genetic_search,
}
