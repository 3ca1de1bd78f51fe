"""What the tuner tries before it searches: lists that were learnt offline, and the shipped policy's."""

import json
from functools import cache
from pathlib import Path

from hls_gym.benchmarks import Benchmark
from hls_gym.policies.policy import Policy, load_policy
from hls_gym.search.evolution import Actions
from hls_service.service import Service

FOLDER = Path(__file__).with_name("learnt")  # `hls-gym portfolio` makes its files
PORTFOLIO = "portfolio.json"
FORMAT_VERSION = 1
PORTFOLIO_SIZE = 7
_POLICY_ORDERS = 2
_CHECK = ("sroa", "simplifycfg", "check-overlap")


@cache
def _learnt() -> tuple[list[Actions], Policy]:
    return [tuple(text.split()) for text in json.loads((FOLDER / PORTFOLIO).read_text())["lists"]], load_policy(FOLDER)


def learnt_starts(service: Service, benchmark: Benchmark, seed: int) -> list[Actions]:
    """The benchmark must be compiled."""
    portfolio, policy = _learnt()
    # The programs that it was learnt on seldom pass arrays, so they cannot tell whether the check is worth its area.
    plain = [tuple(action for action in actions if action != _CHECK[-1]) for actions in portfolio]
    return [
        *(it for actions in plain for it in ((*_CHECK, *actions), actions)),
        *map(tuple, policy.orders(benchmark, _POLICY_ORDERS, seed, service)),
    ]
