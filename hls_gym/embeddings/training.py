"""Trains a vocabulary with TransE (Bordes et al., 2013): opcode + relation should land on the related entity."""

import random
from collections.abc import Iterable
from typing import Any

import numpy as np

from hls_gym.benchmarks import Benchmark
from hls_gym.embeddings.vocabulary import Vocabulary
from hls_service.errors import EvaluationError
from hls_service.hls.program import Program
from hls_service.llvm.names import ENTITIES, OPCODES, RELATIONS
from hls_service.llvm.passes import AUTOPHASE_PASSES
from hls_service.service import Service

Array = np.ndarray[Any, Any]

MARGIN = 1.0
_RANDOM_ORDERS = 4
_STEPS, _BATCH, _LEARNING_RATE = 3000, 256, 0.001


def collect_triples(benchmarks: Iterable[Benchmark], seed: int) -> Array:
    """Count (opcode, relation, entity) over each program: unoptimised, after -O3, and after random passes."""
    choose = random.Random(seed)
    counts = np.zeros((len(OPCODES), len(RELATIONS), len(ENTITIES)), np.int64)
    with Service() as service:
        for benchmark in benchmarks:
            program = Program(benchmark.source, service=service)
            orders = [tuple(choose.choices(AUTOPHASE_PASSES, k=45)) for _ in range(_RANDOM_ORDERS)]
            for order in [(), ("O3",), *orders]:
                try:
                    triples = service.observe(program, order, "Triples", is_last=True)
                except EvaluationError:
                    continue  # the other orders are enough
                counts += np.frombuffer(triples, np.int64).reshape(counts.shape)
    return counts


def train(counts: Array, width: int, seed: int) -> tuple[Vocabulary, float]:
    """Returns the vocabulary, and the share of the triples that it ranks above a corrupted twin."""
    rng = np.random.default_rng(seed)
    triples = np.argwhere(counts)
    # By their raw counts, loads and stores would drown all the other opcodes.
    chances = np.sqrt(counts[counts > 0])
    is_true = np.zeros((len(ENTITIES), *counts.shape[1:]), np.bool_)
    is_true[: len(counts)] = counts > 0
    entities, relations = (_unit(rng.uniform(-1, 1, (len(names), width))) for names in (ENTITIES, RELATIONS))

    def pairs(size: int) -> tuple[Array, Array]:
        """True triples, and the same with a random head or tail, where that makes them false."""
        true = triples[rng.choice(len(triples), size, p=chances / chances.sum())]
        false = true.copy()
        false[np.arange(size), rng.choice((0, 2), size)] = rng.integers(len(ENTITIES), size=size)
        usable = ~is_true[tuple(false.T)]
        return true[usable], false[usable]

    def misses(batch: Array) -> Array:
        return entities[batch[:, 0]] + relations[batch[:, 1]] - entities[batch[:, 2]]

    def lead(true: Array, false: Array) -> Array:
        return np.abs(misses(false)).sum(axis=1) - np.abs(misses(true)).sum(axis=1)

    for step in range(_STEPS):
        true, false = pairs(_BATCH)
        too_close = lead(true, false) < MARGIN
        batch = np.concatenate([true[too_close], false[too_close]])
        moves = np.sign(misses(batch)) * _LEARNING_RATE * (1 - step / _STEPS)
        moves[too_close.sum() :] *= -1  # true triples are pulled together, and false ones pushed apart
        np.subtract.at(entities, batch[:, 0], moves)
        np.subtract.at(relations, batch[:, 1], moves)
        np.add.at(entities, batch[:, 2], moves)
        entities = _unit(entities)
    return Vocabulary(entities), float((lead(*pairs(10_000)) > 0).mean())


def _unit(vectors: Array) -> Array:
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
