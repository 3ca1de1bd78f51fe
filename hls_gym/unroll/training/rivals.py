"""The published ways to predict a factor, and the variants that their critics ask for."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import mode
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from hls_gym.unroll.actions import FACTORS
from hls_gym.unroll.features import loop_features
from hls_gym.unroll.model import Model, best_factor
from hls_gym.unroll.training.labels import Example
from hls_gym.unroll.trees import Array

Examples = Sequence[Example]
Method = Callable[[Examples, Examples, float], Sequence[int]]  # learns from the first, and gives the second's indices

_PAPER = ("critical_path", "trips", "has_carried_dependence", "loads", "stores")
_STEPHENSON_1 = ("operands", "size", "critical_path", "operations", "trips")  # `size` stands in for the live range's
_STEPHENSON_2 = ("float_operations", "depth", "operands", "branches", "memory_operations")
_CRITICS = (*_PAPER, "distance", "depth", "inner_loops")
_WITH_SHARES = (*_CRITICS, "fixed_trips", "gain", "share_of_cycles", "share_of_logic")

_forest = partial(RandomForestClassifier, 100, random_state=0)


def _rows(examples: Examples, names: Sequence[str]) -> Array:
    rows = []
    for site in (it.site for it in examples):
        known = loop_features(loop := site.hottest)
        known |= {
            "critical_path": loop.pace.path,
            "has_carried_dependence": bool(loop.dependences.carried_values or loop.dependences.distance),
            "memory_operations": loop.contents.loads + loop.contents.stores,
            "share_of_cycles": site.cycles / site.rolled.cycles,
            "share_of_logic": len(site.loops) * known["logic_of_copy"] / site.rolled.area.logic,
        }
        rows.append([known[name] for name in names])
    return np.array(rows, float)


def _scaled(learner: Callable[[], Any]) -> Callable[[], Any]:
    """Distances mean nothing while trip counts dwarf the other features."""
    return lambda: make_pipeline(FunctionTransformer(np.arcsinh), StandardScaler(), learner())


def _fitted(learner: Callable[[], Any], names: Sequence[str], known: Examples, alpha: float) -> Any:
    return learner().fit(_rows(known, names), [it.label(alpha) for it in known])


def _classifier(learner: Callable[[], Any], names: Sequence[str]) -> Method:
    def classify(known: Examples, new: Examples, alpha: float) -> Sequence[int]:
        if len({it.label(alpha) for it in known}) == 1:  # which an SVM refuses
            return _commonest(known, new, alpha)
        return _fitted(learner, names, known, alpha).predict(_rows(new, names)).tolist()

    return classify


def _commonest(known: Examples, new: Examples, alpha: float) -> Sequence[int]:
    return [mode(it.label(alpha) for it in known)] * len(new)


def _refined(known: Examples, new: Examples, alpha: float) -> Sequence[int]:
    """A forest grows on half of the programs, and then grows further on the others."""
    first = set(list(dict.fromkeys(it.program for it in known))[::2])
    votes = np.zeros((len(new), len(FACTORS)))
    for is_first in (True, False):
        forest = _fitted(_forest, _PAPER, [it for it in known if (it.program in first) == is_first], alpha)
        votes[:, forest.classes_] += forest.predict_proba(_rows(new, _PAPER))
    return votes.argmax(axis=1).tolist()


def _regressor(names: Sequence[str]) -> Method:
    def regress(known: Examples, new: Examples, alpha: float) -> Sequence[int]:
        impacts = [np.pad(it.impacts(alpha), (0, len(FACTORS) - len(it.costs)), "edge") for it in known]
        forest = RandomForestRegressor(50, max_features=0.5, random_state=0).fit(_rows(known, names), impacts)
        return forest.predict(_rows(new, names)).argmax(axis=1).tolist()

    return regress


def by_model(model: Model) -> Method:
    """It has learnt already."""
    return lambda _, new, alpha: [FACTORS.index(best_factor(it.site, model.effects(it.site), alpha)) for it in new]


RIVALS: dict[str, Method] = {
    "always the commonest factor": _commonest,
    "the paper's features, forest": _classifier(_forest, _PAPER),
    "the paper's features, nearest neighbour": _classifier(_scaled(partial(KNeighborsClassifier, 1)), _PAPER),
    "the paper's features, SVM": _classifier(_scaled(SVC), _PAPER),
    "the paper's features, iterative refinement": _refined,
    "Stephenson's first set, forest": _classifier(_forest, _STEPHENSON_1),
    "Stephenson's second set, forest": _classifier(_forest, _STEPHENSON_2),
    "with distance and nesting, forest": _classifier(_forest, _CRITICS),
    "with distance and nesting, regression": _regressor(_CRITICS),
    "with shares too, forest": _classifier(_forest, _WITH_SHARES),
    "with shares too, regression": _regressor(_WITH_SHARES),
    "formula alone": by_model(Model()),
}
