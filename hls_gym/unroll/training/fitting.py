"""Fits the trees that correct the formula."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor

from hls_gym.unroll.actions import FACTORS
from hls_gym.unroll.model import Case, Effect, Model, as_rows, case_of
from hls_gym.unroll.training.labels import Example
from hls_gym.unroll.trees import Array, Trees

TREES = 250


def fit_model(examples: Sequence[Example], trees: int = TREES) -> Model:
    cases, measured = zip(*_cases(examples), strict=True)
    errors = (np.array(measured) - [it.formula for it in cases]) / [it.scale for it in cases]
    names = list(cases[0].features)
    return Model(names, [_fit_trees(as_rows(cases, names), column, trees) for column in errors.T])


def _cases(examples: Sequence[Example]) -> Iterator[tuple[Case, Effect]]:
    """Only a loop that is alone on its line has measurements of its own."""
    for _, site, (rolled, *costs) in (it for it in examples if len(it.site.loops) == 1):
        for factor, cost in zip(FACTORS[1:], costs, strict=False):
            effect = Effect(rolled.cycles - cost.cycles, cost.area.logic - rolled.area.logic)
            yield case_of(site.loops[0], factor), effect


def _fit_trees(rows: Array, targets: Array, count: int) -> Trees:
    # Now and then a pass finds something that no feature hints at. A squared error would chase those cases.
    boosted = GradientBoostingRegressor(
        loss="absolute_error",
        init="zero",
        n_estimators=count,
        max_depth=10,
        max_leaf_nodes=32,
        min_samples_leaf=8,
        max_features=0.25,
        random_state=0,
    )
    return as_arrays(boosted.fit(rows, targets))


def as_arrays(boosted: GradientBoostingRegressor) -> Trees:
    trees = [it.tree_ for it in boosted.estimators_[:, 0]]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])], dtype=np.int32)
    children = []
    for root, tree in zip(roots, trees, strict=True):
        pairs = np.column_stack([tree.children_left, tree.children_right])
        children.append(root + np.where(pairs < 0, np.arange(tree.node_count)[:, None], pairs))
    return Trees(
        roots,
        np.concatenate([np.maximum(tree.feature, 0) for tree in trees]).astype(np.int16),
        np.concatenate([tree.threshold for tree in trees]),
        np.concatenate(children).astype(np.int32),
        np.concatenate([boosted.learning_rate * tree.value.ravel() for tree in trees]).astype(np.float32),
    )
