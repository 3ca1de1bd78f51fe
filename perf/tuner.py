"""What `tune` gains on -O3 with its default settings: `tuner.py [BENCHMARK or DATASET...]`."""

import statistics
import sys

from hls_gym.benchmarks import find_benchmarks
from hls_gym.search import tune


def main() -> None:
    gains = []
    print(f"{'program':16}{'unoptimised':>12}{'-O3':>10}{'tuned':>10}{'gain':>7}{'area':>7}{'evaluations':>13}")
    for benchmark in find_benchmarks(sys.argv[1:] or "kernels-v0"):
        result = tune(benchmark)
        gains.append(result.o3.cycles / result.tuned.cycles)
        counts = f"{result.unoptimised.cycles:12,}{result.o3.cycles:10,}{result.tuned.cycles:10,}"
        name = benchmark.uri.rpartition("/")[2]
        print(f"{name:16}{counts}{gains[-1]:7.2f}{result.area_ratio:7.2f}{result.evaluations:13,}", flush=True)
    print(f"geometric mean of the gains: {statistics.geometric_mean(gains):.2f}")


if __name__ == "__main__":
    main()
