"""What `tune` gains on -O3, and what the same search would give at tighter bounds on the area."""

import argparse
import statistics

from hls_gym.benchmarks import find_benchmarks
from hls_gym.search import TuneResult, tune
from hls_service.hls.verilog.simulation import simulate

BOUNDS = (1.5, 1.0)


def gain_within(result: TuneResult, bound: float) -> float:
    fitting = (cost.cycles for cost, _ in result.front if cost.area.logic <= bound * result.o3.area.logic)
    return result.o3.cycles / min(fitting)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["kernels-v0"], help="benchmarks or datasets")
    parser.add_argument("--seconds", type=float)
    parser.add_argument("--evaluations", type=int)
    parser.add_argument("--fast", action="store_true")
    parser.add_argument("--max-area", type=float, default=2.0)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--simulate", dest="verilog", action="store_true", help="confirm each tuned circuit")
    settings = vars(parser.parse_args())
    rows = []
    print(
        f"{'program':24}{'-O3':>12}{'tuned':>12}{'area':>7}{'gain':>7}", *(f"at {it}" for it in BOUNDS), "evaluations"
    )
    for benchmark in find_benchmarks(settings.pop("names")):
        result = tune(benchmark, **settings)
        rows.append([result.o3.cycles / result.tuned.cycles, *(gain_within(result, bound) for bound in BOUNDS)])
        counts = f"{result.o3.cycles:12,}{result.tuned.cycles:12,}{result.area_ratio:7.2f}"
        simulated = f" simulated: {simulate(result.verilog).cycles:,}" if result.verilog else ""
        gains = "".join(f"{gain:7.2f}" for gain in rows[-1])
        print(f"{benchmark.uri[-24:]:24}{counts}{gains}{result.evaluations:12,}{simulated}", flush=True)
    print(f"{'geometric mean':55}" + "".join(f"{statistics.geometric_mean(it):7.2f}" for it in zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
