"""One function's order in a fork of the paused compiler, against compiling its file again.

python perf/gcc_trials.py [FILE.c...]
"""

import statistics
import sys
import time
from pathlib import Path

from hls_gym.benchmarks import Datasets
from hls_service.gcc.orders import Order
from hls_service.gcc.sweep import Sweep
from hls_service.gcc.toolchain import Gcc, find_gcc
from hls_service.gcc.unit import plain_unit

REPEATS = 5


def seconds(function, *arguments) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def measure(gcc: Gcc, file: Path) -> list[tuple[float, float]]:
    """For each function, the seconds of a trial and of the file. Both include the assembler."""
    unit = plain_unit(gcc, ["-O2", str(file)])
    pipeline = unit.compile(gcc.plugin).pipeline
    whole = statistics.median(seconds(lambda: unit.assemble(unit.compile(gcc.plugin).text)) for _ in range(3))
    found = []
    with Sweep(unit, gcc.plugin, pipeline) as sweep:
        for _ in sweep:
            order = Order(gimple=pipeline.default["gimple"])
            trials = [seconds(sweep.attempt, order, 60) for _ in range(REPEATS)]
            found.append((statistics.median(trials), whole))
            sweep.go(Order())
    return found


def main() -> None:
    files = list(map(Path, sys.argv[1:])) or [b.source.files[0] for b in Datasets()["kernels-v0"].benchmarks()]
    gcc = find_gcc()
    times = [pair for file in files for pair in measure(gcc, file)]
    low, median, high = statistics.quantiles((whole / trial for trial, whole in times), n=4)
    print(f"{len(times)} functions; the median trial takes {statistics.median(t for t, _ in times) * 1000:.1f} ms")
    print(f"a trial is {median:.0f}x as fast as its file (median; quartiles {low:.0f}x and {high:.0f}x)")


if __name__ == "__main__":
    main()
