"""A sum of regression trees, as plain arrays."""

from typing import Any, NamedTuple

import numpy as np

Array = np.ndarray[Any, Any]


class Trees(NamedTuple):
    """The nodes of all trees are numbered together. A leaf is its own two children."""

    roots: Array
    features: Array
    thresholds: Array
    children: Array  # where to go if the feature is at most the threshold, and if it is above
    values: Array

    def predict(self, rows: Array) -> Array:
        rows = rows.astype(np.float32)  # as in training
        nodes, numbers = np.tile(self.roots, (len(rows), 1)), np.arange(len(rows))[:, None]
        while True:
            is_above = rows[numbers, self.features[nodes]] > self.thresholds[nodes]
            nodes, before = self.children[nodes, is_above.astype(np.intp)], nodes
            if np.array_equal(nodes, before):
                return self.values[nodes].sum(axis=1, dtype=np.float64)
