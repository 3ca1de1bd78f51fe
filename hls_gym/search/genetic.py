"""The genetic algorithm of Otrashchenko, Akimov and Efanov, over lists in which each action appears at most once."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

from hls_gym.search.evolution import Actions

Gene = TypeVar("Gene")
Slots = tuple[tuple[str, bool], ...]  # every action of a list, and whether it is there or has left a hole
Chromosome = tuple[Slots, ...]

STALE_GENERATIONS = 50
_CROSSOVER_RATE = 0.5
_ATTEMPTS = 100


def order_crossover(
    first: Sequence[Gene], second: Sequence[Gene], rng: random.Random, key: Callable[[Gene], object] = lambda gene: gene
) -> tuple[Gene, ...]:
    """OX1: a slice of the first parent stays in place, and the other genes surround it in the second one's order.

    >>> "".join(order_crossover("abcdef", "fedcba", random.Random(7)))
    'fbedca'
    """
    start, end = sorted(rng.choices(range(len(first) + 1), k=2))
    kept = set(map(key, first[start:end]))
    others = [gene for gene in second if key(gene) not in kept]
    return (*others[:start], *first[start:end], *others[start:])


def mutated(slots: Slots, rng: random.Random) -> Slots:
    """Removes an action, or puts one that was removed into a hole."""
    changed = list(slots)
    holes = [at for at, (_, is_there) in enumerate(slots) if not is_there]
    if holes and (len(holes) == len(slots) or rng.random() < 0.4):
        hole, source = rng.choices(holes, k=2)
        changed[source], changed[hole] = slots[hole], (slots[source][0], True)
    else:
        at = rng.choice([at for at, (_, is_there) in enumerate(slots) if is_there])
        changed[at] = (slots[at][0], False)
    return tuple(changed)


def actions_of(chromosome: Chromosome) -> Actions:
    return tuple(action for slots in chromosome for action, is_there in slots if is_there)


def evolve(
    lists: Sequence[Sequence[str]],
    fitness: Callable[[Sequence[Actions]], Sequence[float]],
    is_valid: Callable[[Actions], bool],
    population: int = 16,
    stale_generations: int = STALE_GENERATIONS,
    seed: int = 0,
) -> Actions:
    """The fittest actions, once the best fitness has stood for so many generations. Higher is fitter.

    The first generation is `lists` and mutants of it. `fitness` gets each generation's new individuals together.
    """
    rng = random.Random(seed)
    start: Chromosome = tuple(tuple((action, True) for action in actions) for actions in lists if actions)
    known = {actions_of(start): fitness([actions_of(start)])[0]}
    ranked, stale = [start], 0

    def offspring() -> Chromosome:
        for _ in range(_ATTEMPTS):
            first, second = (ranked[min(rng.choices(range(len(ranked)), k=2))] for _ in range(2))  # by tournament
            child = list(first)
            if rng.random() < _CROSSOVER_RATE:
                child = [order_crossover(a, b, rng, lambda slot: slot[0]) for a, b in zip(first, second, strict=True)]
            for at in rng.choices(range(len(child)), list(map(len, child)), k=rng.randint(1, 4)):
                child[at] = mutated(child[at], rng)
            if is_valid(actions_of(tuple(child))):
                return tuple(child)
        return ranked[0]

    while stale < stale_generations:
        best = known[actions_of(ranked[0])]
        children = [offspring() for _ in range(population)]
        new = [actions for actions in dict.fromkeys(map(actions_of, children)) if actions not in known]
        known.update(zip(new, fitness(new), strict=True))
        ranked = sorted(dict.fromkeys([*children, *ranked]), key=lambda c: -known[actions_of(c)])[:population]
        stale = 0 if known[actions_of(ranked[0])] > best else stale + 1
    return actions_of(ranked[0])
