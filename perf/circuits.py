"""Lints and simulates circuits, and compares them with the schedule's prediction.

Arguments are datasets or benchmarks. Each program is built unoptimised, after -O3 and tuned, or in the ways that
--ways names. `csmith:N` stands for the first N generated programs, which take one way each, in turn.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hls_gym.benchmarks import find_benchmark, find_benchmarks
from hls_gym.circuits import make_design, save_design
from hls_gym.search import tune
from hls_service.errors import HlsGymError
from hls_service.hls.program import Program
from hls_service.hls.verilog.simulation import simulate
from hls_service.service import Service

WAYS = ("unoptimised", "O3", "tuned")


def verdict(service, benchmark, way, evaluations):
    program = Program(benchmark.source, service=service)
    passes = {"unoptimised": (), "O3": ("O3",)}.get(way)
    passes = tune(benchmark, evaluations=evaluations, jobs=1).passes if passes is None else passes
    start = time.perf_counter()
    design = make_design(service, program, passes)
    written = time.perf_counter()
    result = simulate(design)  # whose testbench checks the output
    times = f"written in {written - start:.2f} s, simulated in {time.perf_counter() - written:.1f} s"
    with tempfile.TemporaryDirectory() as folder:
        save_design(design, Path(folder))
        lint = subprocess.run(["verilator", "--lint-only", "-Wall", *design.sources], cwd=folder, capture_output=True)
    is_good = result.cycles == design.cycles and not lint.returncode
    return is_good, f"{design.cycles:,} predicted, {result.cycles:,} simulated, {times} {lint.stderr.decode()[:500]}"


def cases(names, ways):
    for name in names:
        if name.startswith("csmith:"):
            seeds = range(int(name.partition(":")[2]))
            yield from ((find_benchmark(f"generator://csmith-v0/{seed}"), ways[seed % len(ways)]) for seed in seeds)
        else:
            yield from ((benchmark, way) for benchmark in find_benchmarks(name) for way in ways)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["kernels-v0"])
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--evaluations", type=int, default=100, help="of the tuner")
    arguments = parser.parse_args()
    outcomes = []
    with Service() as service:
        for benchmark, way in cases(arguments.names, arguments.ways):
            try:
                is_good, text = verdict(service, benchmark, way, arguments.evaluations)
            except HlsGymError as error:
                is_good, text = False, str(error)
            outcomes.append(is_good)
            print("ok  " if is_good else "BAD ", benchmark, way, text, flush=True)
    print(f"{sum(outcomes)} of {len(outcomes)} circuits are right, exact and clean.")
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main()
