"""What a testbench costs: the one run against building it with clang, and a replay against the passes before it.

Arguments are projects or benchmarks with a top function.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from common import seconds

from hls_gym.benchmarks import find_benchmark
from hls_service.hls.program import Program
from hls_service.hls.source import Source
from hls_service.hls.target import VENDOR_HEADERS
from hls_service.llvm.clang import is_cpp
from hls_service.llvm.toolchain import find_toolchain
from hls_service.service import Service


def build_and_run(source: Source) -> None:
    """As a user would, with -O2. It need not pass."""
    flags = [*source.flags, *(flag for file in source.files for flag in source.listed(file).flags)]
    flags += ["-O2", "-w", f"-isystem{VENDOR_HEADERS}", *["--driver-mode=g++"] * any(map(is_cpp, source.files))]
    flags += ["-no-pie", "-Wl,--unresolved-symbols=ignore-all"]  # our streams report misuse through the back end
    with tempfile.TemporaryDirectory() as folder:
        for path in source.project.data if source.project else ():
            (shutil.copytree if path.is_dir() else shutil.copy)(path, Path(folder, path.name))
        subprocess.run([find_toolchain().clang, *flags, *source.files, "-lm"], cwd=folder, check=True)
        subprocess.run(["./a.out", *source.tb_args], cwd=folder, capture_output=True)


def main() -> None:
    print(f"{'program':16}{'clang and run':>14}{'ours':>8}{'ratio':>7}{'-O3 alone, ms':>15}{'with its replay':>17}")
    with Service() as service:
        service.observe(Program(find_benchmark("kernels-v0/fir").source), (), "Cost")
        for name in sys.argv[1:] or [str(Path(__file__).parents[1] / "examples/fir")]:
            source = find_benchmark(name).source
            theirs = min(seconds(build_and_run, source) for _ in range(3))
            ours = min(seconds(Program, source, None, service) for _ in range(3))
            passes, whole = [], []
            for clock_ns in range(2, 7):  # each makes a new program, of which nothing is remembered
                program = Program(source, clock_ns, service)
                service.observe(program, (), "Parse")
                passes.append(seconds(service.observe, program, ("O3",), "InstCount", 0, True))
                whole.append(seconds(service.observe, program, ("O3",), "Cost", 0, True))
            times = f"{1000 * statistics.median(passes):15.1f}{1000 * statistics.median(whole):17.1f}"
            print(f"{source.top:16}{theirs:14.2f}{ours:8.2f}{ours / theirs:7.2f}{times}", flush=True)


if __name__ == "__main__":
    main()
