"""Names the strategy that should suit a program and a goal, from what a study found on other programs."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hls_gym.benchmarks import BenchmarkLike
from hls_gym.benchmarks.options import PathLike
from hls_gym.learning.comparison import is_search
from hls_gym.learning.metrics import MEANINGS
from hls_gym.learning.plan import prepare
from hls_gym.learning.runs import Reference
from hls_gym.learning.summary import Studied, load_summary
from hls_gym.policies.inputs import Array
from hls_service.errors import InputError

GOALS = {"speedup": "speedup", "learning-speed": "learning_speed", "potential": "potential", "stability": "fluctuation"}
SHIPPED = Path(__file__).with_name("kernels-study.json")
NEIGHBOURS = 5
Goal = str | Mapping[str, float]


class Accuracy(NamedTuple):
    """The mean score of the strategy named for each program, with that program left out."""

    by_neighbours: float
    by_average: float
    by_chance: float


@dataclass(frozen=True)
class Recommendation:
    strategy: str
    scores: dict[str, float]  # expected, from 0 for a program's worst strategy to 1 for its best; the highest first
    uses_neighbours: bool  # or else all programs count alike
    evidence: list[Studied]  # the programs that the scores come from, the most similar first
    accuracy: Accuracy


def recommend(
    benchmark: BenchmarkLike, goal: Goal = "speedup", study: PathLike = SHIPPED, **env_settings: Any
) -> Recommendation:
    """`goal` is one of `GOALS`, or weights for them. `study` is a study's folder or its results.json.

    >>> advice = recommend("kernels-v0/fir", {"speedup": 2, "stability": 1})
    >>> advice.scores[advice.strategy] == max(advice.scores.values())
    True
    """
    recommender = Recommender(load_summary(Path(study)), goal)
    references = list(prepare([benchmark], **env_settings).references.values())
    if len(references) > 1:
        raise InputError(f"{benchmark} is a dataset. Name one program.")
    return recommender.recommend(references[0])


class Recommender:
    """Asks the most similar programs, if that does better than asking all when each program is left out in turn."""

    def __init__(self, programs: Sequence[Studied], goal: Goal) -> None:
        self.programs, self.weights = programs, _weights(goal)
        first = programs[0].metrics if programs else ()
        self.strategies = [name for name in first if not is_search(name) and all(name in p.metrics for p in programs)]
        if len(programs) < 2 or len(self.strategies) < 2:
            raise InputError("recommending needs a study of at least two strategies on at least two programs.")
        self._scores = np.array([self.score(program) for program in programs])
        self._features = np.array([_features(program.reference) for program in programs])
        self.accuracy = self._leave_one_out()

    def score(self, program: Studied) -> Array:
        """For each strategy: where it lies between the program's worst and best, weighted over the goals."""
        total = np.zeros(len(self.strategies))
        for metric, weight in self.weights.items():
            figures = np.array([getattr(program.metrics[name], metric) for name in self.strategies])
            figures = figures if MEANINGS[metric].higher_is_better else -figures
            known = figures[~np.isnan(figures)]
            is_telling = len(known) and known.max() > known.min()
            total += weight * (np.nan_to_num((figures - known.min()) / np.ptp(known)) if is_telling else 1)
        return total

    def recommend(self, program: Reference) -> Recommendation:
        uses_neighbours = self.accuracy.by_neighbours > self.accuracy.by_average
        asked = self._by_likeness(_features(program), np.arange(len(self.programs)))
        asked = asked[:NEIGHBOURS] if uses_neighbours else asked
        expected = self._scores[asked].mean(0)
        scores = {self.strategies[at]: float(expected[at]) for at in np.argsort(-expected, kind="stable")}
        evidence = [self.programs[at] for at in asked]
        return Recommendation(next(iter(scores)), scores, uses_neighbours, evidence, self.accuracy)

    def _by_likeness(self, features: Array, among: Array) -> Array:
        known = self._features[among]
        varies = np.ptp(known, axis=0) > 0
        distances = np.abs((known - features)[:, varies] / known.std(0)[varies]).sum(1)
        return among[np.argsort(distances, kind="stable")]

    def _leave_one_out(self) -> Accuracy:
        earned = []
        for left_out, (features, scores) in enumerate(zip(self._features, self._scores, strict=True)):
            others = self._by_likeness(features, np.delete(np.arange(len(self.programs)), left_out))
            named = [self._scores[asked].mean(0).argmax() for asked in (others[:NEIGHBOURS], others)]
            earned.append([*scores[named], scores.mean()])
        return Accuracy(*np.mean(earned, axis=0).tolist())


def _features(program: Reference) -> Array:
    """The mix of instructions, the size, and how much -O3 gains."""
    counts = np.array(program.features, float)
    sizes = np.log([counts.sum(), program.unoptimised, program.unoptimised / program.baseline])
    return np.concatenate([counts / counts.sum(), sizes])


def _weights(goal: Goal) -> dict[str, float]:
    """By metric, with a sum of 1."""
    weights = {goal: 1.0} if isinstance(goal, str) else goal
    for name, weight in weights.items():
        if name not in GOALS:
            raise InputError(f"there is no goal {name!r}. Choose from: {', '.join(GOALS)}.")
        if not isinstance(weight, Real) or not 0 <= weight < math.inf:
            raise InputError(f"the weight of {name} must be a number that is not negative, not {weight!r}.")
    if not 0 < (total := sum(weights.values())) < math.inf:
        raise InputError("at least one goal needs a weight above 0.")
    return {GOALS[name]: weight / total for name, weight in weights.items()}
