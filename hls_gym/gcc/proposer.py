"""The model that proposes a new function's first candidates: orders that won on others, ranked by its GIMPLE."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hls_gym.files import read_json
from hls_service.gcc.features import COUNT_NAMES, Array, read_gimple
from hls_service.gcc.orders import Order

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("proposer.json")
_RIDGE = 300.0


class Goal(NamedTuple):
    reorder_only: bool
    keeps_speed: bool

    def __str__(self) -> str:
        means = "passes" if self.reorder_only else "passes and options"
        return f"{means} for {'hot' if self.keeps_speed else 'cold'} code"


GOALS = [Goal(reorder_only, keeps_speed) for reorder_only in (False, True) for keeps_speed in (False, True)]


def inputs_of(body: str) -> Array:
    """The mix of the function's statements and blocks, and its size."""
    counts = read_gimple(body).counts
    statements = max(counts[COUNT_NAMES.index("Statements")], 1)
    return np.array([*np.sqrt(counts / statements), np.log(statements)])


@dataclass(frozen=True)
class Portfolio:
    """Orders that complement one another, and a ridge regression of the share that each saves."""

    orders: Sequence[Order]
    weights: Array  # a row for each order; the last column is its constant

    @staticmethod
    def fit(orders: Sequence[Order], inputs: Array, gains: Array, size: int) -> Portfolio:
        """`gains` has a row for each function, and a column for each order."""
        picked, best = list[int](), np.full(len(gains), min(gains.min(), 0))
        for _ in range(min(size, len(orders))):
            totals = np.maximum(gains, best[:, None]).sum(0)
            totals[picked] = -np.inf
            picked.append(int(totals.argmax()))
            best = np.maximum(best, gains[:, picked[-1]])
        mean, spread, wanted = inputs.mean(0), inputs.std(0) + 0.02, gains[:, picked]
        scaled = (inputs - mean) / spread
        slopes = np.linalg.solve(scaled.T @ scaled + _RIDGE * np.eye(len(mean)), scaled.T @ wanted).T / spread
        return Portfolio([orders[at] for at in picked], np.column_stack([slopes, wanted.mean(0) - slopes @ mean]))

    def ranked(self, inputs: Array) -> list[Order]:
        return [self.orders[at] for at in np.argsort(-self.weights @ np.append(inputs, 1), kind="stable")]


@dataclass(frozen=True)
class Proposer:
    portfolios: Mapping[Goal, Portfolio]
    priors: Mapping[bool, Mapping[str, float]]  # how often each edit has paid, by `reorder_only`

    def propose(self, body: str, goal: Goal) -> list[Order]:
        inputs = inputs_of(body)
        orders = self.portfolios[goal].ranked(inputs)
        if not goal.keeps_speed:
            return orders
        smallest = self.portfolios[goal._replace(keeps_speed=False)].ranked(inputs)
        return [orders[0], smallest[0], *orders[1:3], smallest[1], *orders[3:]]  # it may be fast as well

    def to_bytes(self) -> bytes:
        def spelled(order: Order) -> dict[str, str]:
            return {part: " ".join(words) for part, words in order._asdict().items() if words is not None}

        portfolios = {
            str(goal): [
                {"order": spelled(order), "weights": " ".join(f"{weight:.3g}" for weight in weights)}
                for order, weights in zip(portfolio.orders, portfolio.weights, strict=True)
            ]
            for goal, portfolio in self.portfolios.items()
        }
        priors = {str(Goal(reorder_only, False)): rates for reorder_only, rates in self.priors.items()}
        return (
            json.dumps({"format": FORMAT_VERSION, "portfolios": portfolios, "edits": priors}, indent=1) + "\n"
        ).encode()


def load_proposer(path: Path = SHIPPED) -> Proposer:
    def portfolio(entries: list[dict[str, Any]]) -> Portfolio:
        orders = [Order(**{part: tuple(words.split()) for part, words in entry["order"].items()}) for entry in entries]
        weights = np.array([entry["weights"].split() for entry in entries], float)
        if len(orders) < 2 or weights.shape[1] != len(COUNT_NAMES) + 2:
            raise ValueError
        return Portfolio(orders, weights)

    with read_json(path, "model", FORMAT_VERSION) as facts:
        priors = {
            only: {edit: abs(float(rate)) for edit, rate in facts["edits"][str(Goal(only, False))].items()}
            for only in (False, True)
        }
        return Proposer({goal: portfolio(facts["portfolios"][str(goal)]) for goal in GOALS}, priors)
