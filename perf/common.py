"""What the benchmarks share: their programs, a stopwatch, and the verdict on a target."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hls_gym.benchmarks import Benchmark, find_benchmark, make_benchmark

KERNELS = ("sort_insertion", "crc32", "fir", "sobel", "nbody_float", "huffman", "parser")
CSMITH_SEEDS = {"csmith-medium": 12, "csmith-large": 4}
CSMITH_HEADERS = "/usr/include/csmith"


@contextmanager
def programs() -> Iterator[dict[str, Benchmark]]:
    """The files on the command line, or else some kernels and two generated programs."""
    if sys.argv[1:]:
        yield {Path(name).stem: find_benchmark(name) for name in sys.argv[1:]}
        return
    found = {name: find_benchmark(f"kernels-v0/{name}") for name in KERNELS}
    with tempfile.TemporaryDirectory() as folder:
        for name, seed in CSMITH_SEEDS.items():
            subprocess.run(["csmith", "--seed", str(seed), "--no-argc", "-o", f"{name}.c"], cwd=folder, check=True)
            found[name] = make_benchmark(Path(folder, f"{name}.c"), CSMITH_HEADERS)
        yield found


def seconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def verdict(label: str, worst: float, target: float, at_most: bool = True) -> bool:
    met = worst <= target if at_most else worst >= target
    print(f"{label}: {worst:.3g} (target: at {'most' if at_most else 'least'} {target:g}) {'met' if met else 'MISSED'}")
    return met
