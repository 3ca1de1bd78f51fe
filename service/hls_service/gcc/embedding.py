"""A graph as 50 numbers, by the method of Otrashchenko, Akimov and Efanov."""

from __future__ import annotations

import numpy as np

from hls_service.gcc.features import Array, Graph

RANK = 25
WIDTH = 2 * RANK
_DECAY, _STEPS = 0.8, 3
_SPARE, _ITERATIONS = 10, 3  # of the randomised SVD, which is exact up to RANK + _SPARE nodes


def embed(graph: Graph) -> Array:
    """Sums the decayed powers of the transition matrix and takes its SVD. That gives each node a vector as a source and
    one as a target, and the result joins the first principal component of the sources with that of the targets.

    The matrix is never formed, so time and memory grow with the number of edges.
    """
    if not graph.edges:
        return np.zeros(WIDTH, np.float32)
    starts, ends = np.array(graph.edges).T
    chances = 1 / np.bincount(starts)[starts, None]

    def product(columns: Array, rows: Array, sources: Array) -> Array:
        width, total = columns.shape[1], np.zeros_like(columns)
        cells = (rows[:, None] * width + np.arange(width)).ravel()
        for _ in range(_STEPS):
            columns = _DECAY * np.bincount(cells, (chances * columns[sources]).ravel(), total.size).reshape(total.shape)
            total += columns
        return total

    basis = np.random.default_rng(0).standard_normal((graph.nodes, min(graph.nodes, RANK + _SPARE)))
    for _ in range(_ITERATIONS):
        basis = np.linalg.qr(product(basis, starts, ends))[0]
        left, basis = basis, product(basis, ends, starts)
    right, values, turn = np.linalg.svd(basis, full_matrices=False)
    sources, targets = (side[:, :RANK] * np.sqrt(values[:RANK]) for side in (left @ turn.T, right))
    signs = np.where((sources**3).sum(0) < 0, -1, 1)  # which an SVD leaves open
    return np.concatenate([_principal(sources * signs), _principal(targets * signs)]).astype(np.float32)


def _principal(vectors: Array) -> Array:
    centred = vectors - vectors.mean(0)
    direction = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    return np.pad(direction * np.sign(direction[np.abs(direction).argmax()]), (0, RANK - len(direction)))
