"""Learns what the tuner starts from: a portfolio of pass lists, and a policy."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hls_gym.benchmarks import Benchmark, find_benchmarks
from hls_gym.benchmarks.options import make_options
from hls_gym.files import write_files
from hls_gym.learning.training import train
from hls_gym.policies.policy import FILE_NAME
from hls_gym.pools import open_pool
from hls_gym.progress import tracked
from hls_gym.search import starts
from hls_gym.search.evolution import Actions, Candidate
from hls_gym.search.hardware import HardwareEvolution, recipes
from hls_gym.search.tuning import Tuning, evaluate
from hls_service.errors import InputError
from hls_service.hls.hardware_actions import DEFAULT_MAX_AREA, HARDWARE
from hls_service.hls.program import Program
from hls_service.hls.results import Cost
from hls_service.llvm.toolchain import find_toolchain
from hls_service.service import Service, shared_service

_BOUNDS = (DEFAULT_MAX_AREA, 2.0)
_PATIENCE_SECONDS = 3.0  # a list that takes longer on these small programs is not wanted
_EPISODE_LENGTH = 4


def training_programs(names: Sequence[str]) -> list[Benchmark]:
    """Each whole, and again with its busiest function as the top, whose data the optimiser then cannot see."""
    found = []
    with shared_service() as service:
        for benchmark in find_benchmarks(names):
            found.append(benchmark)
            report = service.observe(Program(benchmark.source, service=service), (), "Report")
            busiest = next((it.name for it in report.functions if it.name != "main"), None)
            if busiest and not benchmark.source.top and not benchmark.uri.startswith("generator://"):
                kernel = benchmark.with_options(make_options(top=busiest))
                try:
                    service.observe(Program(kernel.source, service=service), ("O3",), "Cost")
                except InputError:  # a routine of the library, or main does not exit with 0
                    continue
                found.append(kernel)
    return found


def learn_portfolio(benchmarks: Sequence[Benchmark], evaluations: int, jobs: int | None) -> tuple[list[Actions], float]:
    """Searches each program, then picks the winners that together do best on all. Also returns that mean gain."""
    with open_pool(jobs) as pool, Service() as service:
        tunings = []
        for number, benchmark in enumerate(tracked("searching", benchmarks)):
            tuning = Tuning(service, pool, Program(benchmark.source, service=service), _BOUNDS[number % 2], True)
            tuning.timeout = _PATIENCE_SECONDS
            tuning.search(HardwareEvolution(tuning.spots, recipes(), number), evaluations)
            tunings.append(tuning)
        origins: dict[Actions, set[Path]] = defaultdict(set)
        for benchmark, tuning in zip(benchmarks, tunings, strict=True):
            origins[tuning.recipe].update(benchmark.source.files)
        general = recipes()
        candidates, columns = list(dict.fromkeys([*general, *origins])), []
        for benchmark, tuning in zip(benchmarks, tracked("comparing", tunings), strict=True):
            # What a list gains on the program that it was bred for says nothing about other programs.
            fair = [it for it in candidates if it in general or origins[it].isdisjoint(benchmark.source.files)]
            futures = {
                it: pool.submit(evaluate, service, tuning.program, Candidate(it), _PATIENCE_SECONDS) for it in fair
            }
            costs = [futures[it].result() if it in futures else None for it in candidates]
            columns += [[_log_gain(tuning, cost, bound) for cost in costs] for bound in _BOUNDS]
    chosen, gain = _pick(np.array(columns).T, len(general))
    return [candidates[at] for at in chosen], gain


def _pick(gains: NDArray[np.float64], general: int) -> tuple[list[int], float]:
    """Each time the row that adds most. Half are of the first rows, the recipes, which suit more programs."""
    best, chosen = np.zeros(gains.shape[1]), []
    for place in range(starts.PORTFOLIO_SIZE):
        rows = gains[:general] if place < starts.PORTFOLIO_SIZE // 2 else gains
        chosen.append(int(np.maximum(rows, best).sum(axis=1).argmax()))
        best = np.maximum(gains[chosen[-1]], best)
    return list(dict.fromkeys(chosen)), math.exp(best.mean())


def _log_gain(tuning: Tuning, cost: Cost | None, bound: float) -> float:
    return max(math.log(tuning.o3.cycles / cost.cycles), 0) if cost and tuning.fits(cost, bound) else 0


def learn_starts(names: Sequence[str], folder: Path, evaluations: int, iterations: int, jobs: int | None) -> float:
    """Writes both. Returns the portfolio's mean gain on the programs that it was made from."""
    benchmarks = training_programs(names)
    policy = train(
        benchmarks,
        iterations=iterations,
        jobs=jobs,
        passes=HARDWARE,
        reward_space="CyclesLogBounded",
        observation_space=("AutophaseNorm", "ActionHistogram"),
        episode_length=_EPISODE_LENGTH,
    ).policy
    assert policy  # only a search has none
    lists, gain = learn_portfolio(benchmarks, evaluations, jobs)
    about = {"format": starts.FORMAT_VERSION, "llvm": find_toolchain().version, "programs": list(names)}
    text = json.dumps({**about, "lists": [" ".join(it) for it in lists]}, indent=1) + "\n"
    write_files({folder / starts.PORTFOLIO: text.encode(), folder / FILE_NAME: policy.to_bytes()})
    return gain
