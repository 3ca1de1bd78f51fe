"""The formula of `estimate.py`, corrected by trees, and the file that holds those."""

from __future__ import annotations

import io
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from hls_gym.files import check_version, reading
from hls_gym.impact import impact
from hls_gym.unroll.estimate import estimate, useful_factors
from hls_gym.unroll.features import Features, factor_features, loop_features, scales
from hls_gym.unroll.sites import Site
from hls_gym.unroll.trees import Array, Trees
from hls_service.hls.loop_facts.results import LoopFacts
from hls_service.hls.results import Cost

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("model.npz")

_OUTPUTS = ("saved", "grown")


class Effect(NamedTuple):
    """On the whole circuit."""

    saved: float  # cycles
    grown: float  # logic area

    def impact(self, site: Site, alpha: float) -> float:
        before, area = site.rolled, site.rolled.area
        after = Cost(before.cycles - round(self.saved), area._replace(luts=area.luts + round(self.grown)))
        return impact(before, after, alpha)


class Case(NamedTuple):
    """A loop with a factor. Its effect is the formula's, plus the scale times a correction."""

    features: Features
    formula: Effect
    scale: Effect


def case_of(loop: LoopFacts, factor: int) -> Case:
    guess = estimate(loop, factor)
    cycles, logic = scales(loop, guess)
    features = loop_features(loop) | factor_features(loop, guess)
    return Case(features, Effect(guess.saved * loop.entries, guess.grown), Effect(cycles * loop.entries, logic))


def as_rows(cases: Sequence[Case], names: Sequence[str]) -> Array:
    return np.array([[case.features[name] for name in names] for case in cases], float).reshape(len(cases), len(names))


class Model(NamedTuple):
    names: Sequence[str] = ()  # of the features
    trees: Sequence[Trees] = ()  # for each part of an `Effect`. With none, it is the formula alone.

    def effects(self, site: Site) -> dict[int, Effect]:
        """Of each factor that gives another circuit, and of 1."""
        totals = {1: np.zeros(2)}
        factors = useful_factors(site.loops)
        for loop in site.loops if factors else ():
            cases = [case_of(loop, factor) for factor in factors]
            effects = np.array([it.formula for it in cases]) + [it.scale for it in cases] * self._corrections(cases)
            effects[:, 0] = np.minimum(effects[:, 0], loop.cycles)
            totals |= {factor: totals.get(factor, 0) + it for factor, it in zip(factors, effects, strict=True)}
        return {factor: Effect(*total.tolist()) for factor, total in totals.items()}

    def _corrections(self, cases: Sequence[Case]) -> Array:
        rows = as_rows(cases, self.names)
        return np.transpose([trees.predict(rows) for trees in self.trees]) if self.trees else np.zeros(2)

    def to_bytes(self) -> bytes:
        pairs = zip(_OUTPUTS, self.trees, strict=True)
        arrays = {f"{output}_{name}": array for output, trees in pairs for name, array in trees._asdict().items()}
        file = io.BytesIO()
        np.savez_compressed(file, format=FORMAT_VERSION, names=self.names, **arrays)
        return file.getvalue()


def best_factor(site: Site, effects: dict[int, Effect], alpha: float) -> int:
    """The smallest, if several are as good."""
    return max(sorted(effects), key=lambda factor: effects[factor].impact(site, alpha))


@cache
def load_model(path: Path = SHIPPED) -> Model:
    """Reads plain arrays, and never a pickle."""
    with reading(path, "model", EOFError, BadZipFile), np.load(path, allow_pickle=False) as arrays:
        check_version(path, int(arrays["format"]), FORMAT_VERSION)
        trees = [Trees._make(arrays[f"{output}_{name}"] for name in Trees._fields) for output in _OUTPUTS]
        return Model(arrays["names"].tolist(), trees)
