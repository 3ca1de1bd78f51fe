"""What `tune` gains on -O3, and what the same search would give at tighter bounds on the area. It prints CSV."""

import argparse
import csv
import statistics
import sys

from hls_gym.benchmarks import find_benchmarks
from hls_gym.search import TuneResult, tune
from hls_service.errors import HlsGymError, Miscompile
from hls_service.hls.verilog.simulation import simulate

BOUNDS = (1.5, 1.0)
GAINS = ("gain", *(f"gain at {bound}" for bound in BOUNDS))


def gain_within(result: TuneResult, bound: float) -> float:
    fitting = (cost.cycles for cost, _ in result.front if cost.area.logic <= bound * result.o3.area.logic)
    return result.o3.cycles / min(fitting)


def confirm(result: TuneResult) -> int:
    if not result.verilog:
        raise Miscompile("there is no Verilog")
    if (cycles := simulate(result.verilog).cycles) != result.tuned.cycles:
        raise Miscompile(f"the circuit takes {cycles} cycles, not {result.tuned.cycles}")
    return cycles


def measure(benchmark, settings: dict) -> dict:
    """A failure counts as no gain."""
    try:
        result = tune(benchmark, **settings)
        simulated = confirm(result) if settings["verilog"] else ""
    except HlsGymError as error:
        return dict.fromkeys(GAINS, 1.0) | {"failure": str(error)}
    gains = [result.o3.cycles / result.tuned.cycles, *(gain_within(result, bound) for bound in BOUNDS)]
    return {name: round(gain, 3) for name, gain in zip(GAINS, gains, strict=True)} | {
        "-O3": result.o3.cycles,
        "tuned": result.tuned.cycles,
        "simulated": simulated,
        "area": round(result.area_ratio, 2),
        "evaluations": result.evaluations,
    }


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
    columns = ["program", "-O3", "tuned", "simulated", "area", *GAINS, "evaluations", "failure"]
    table, rows = csv.DictWriter(sys.stdout, columns, lineterminator="\n"), []
    table.writeheader()
    for benchmark in find_benchmarks(settings.pop("names")):
        rows.append(measure(benchmark, settings) | {"program": benchmark.uri.partition("://")[2]})
        table.writerow(rows[-1])
        sys.stdout.flush()
    means = {name: round(statistics.geometric_mean(row[name] for row in rows), 3) for name in GAINS}
    table.writerow(means | {"program": "geometric mean"})


if __name__ == "__main__":
    main()
