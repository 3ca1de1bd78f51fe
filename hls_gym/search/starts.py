"""What the tuner tries before it searches: lists that were learnt offline, the policy's, and predicted factors."""

import contextlib
import json
from dataclasses import replace
from functools import cache
from pathlib import Path

from hls_gym.benchmarks import benchmark_of
from hls_gym.policies.policy import Policy, load_policy
from hls_gym.search.evolution import Actions
from hls_gym.unroll import predict_factors, unrolling_actions
from hls_service.errors import EvaluationError, InputError
from hls_service.hls.program import CompiledSource
from hls_service.hls.source import Source
from hls_service.service import Service

FOLDER = Path(__file__).with_name("learnt")  # `hls-gym portfolio` makes its files
PORTFOLIO = "portfolio.json"
FORMAT_VERSION = 1
PORTFOLIO_SIZE = 8
_ALPHA = 0.9  # cycles count most, since the search bounds the area
_CHECK = ("sroa", "simplifycfg", "check-overlap")


@cache
def _learnt() -> tuple[list[Actions], Policy]:
    portfolio = json.loads((FOLDER / PORTFOLIO).read_text())
    if portfolio["format"] != FORMAT_VERSION:
        raise InputError(f"{FOLDER / PORTFOLIO} is from another version. Run `hls-gym portfolio` to make it again.")
    return [tuple(text.split()) for text in portfolio["lists"]], load_policy(FOLDER)


def learnt_starts(service: Service, source: Source, program: CompiledSource, seed: int) -> list[Actions]:
    benchmark = replace(benchmark_of(source), compiled=program)
    portfolio, policy = _learnt()
    # The programs that it was learnt on seldom pass arrays, so they cannot tell whether the check is worth its area.
    plain = [tuple(action for action in actions if action != _CHECK[-1]) for actions in portfolio]
    starts = [it for actions in plain for it in ((*_CHECK, *actions), actions)]
    starts += map(tuple, policy.orders(benchmark, 1, seed, service))
    with contextlib.suppress(EvaluationError):  # the search does without
        factors = {it.place: it.factor for it in predict_factors(service, program, _ALPHA)}
        starts.append(tuple(unrolling_actions(factors)))
    return starts
