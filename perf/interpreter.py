"""Our interpreter beside `lli -force-interpreter`, on the same IR.

lli runs only IR for the host, so that is what both get, unoptimised and in registers. Each program's main is
called many times. lli's time to start and to read the file is taken off; our time includes assembling.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from common import programs, seconds, verdict

from hls_service.hls.circuit import MAX_SIZE, build_circuit
from hls_service.hls.interpreter.assemble import assemble
from hls_service.hls.interpreter.run import Run, run
from hls_service.hls.runner import MAX_OPERATIONS
from hls_service.hls.source import Source
from hls_service.llvm.clang import compile_file
from hls_service.llvm.module import Context, Module
from hls_service.llvm.toolchain import find_toolchain

OPERATIONS = 10_000_000
DRIVER = "int once(void); int main(void) { for (int i = 0; i < TIMES; i++) once(); return 0; }"


def build(context: Context, source: Source, passes: str, times: int, folder: Path) -> Module:
    (folder / "driver.c").write_text(DRIVER)
    flags = ["-O0", "-Xclang", "-disable-O0-optnone", "-ffp-contract=off", "-fno-stack-protector"]
    module = context.parse(compile_file(folder / "driver.c", [*flags, f"-DTIMES={times}"]).ir)
    flags += ["-Dmain=once", *(f"-I{path}" for path in source.include_dirs)]
    for file in source.files:
        module.link(context.parse(compile_file(file, flags).ir))
    module.run(passes)
    return module


def ours(module: Module) -> tuple[float, Run]:
    circuit = build_circuit(module, 5, MAX_SIZE)
    runs = []

    def interpret() -> None:
        runs.append(run(circuit.ir, assemble(circuit.ir, circuit.roles, circuit.live, circuit.top), MAX_OPERATIONS))

    return min(seconds(interpret) for _ in range(3)), runs[0]


def lli(module: Module) -> float:
    command, bitcode = [find_toolchain().prefix / "bin" / "lli", "-force-interpreter"], module.bitcode()
    return seconds(lambda: subprocess.run(command, input=bitcode, capture_output=True, check=True))


def main() -> bool:
    ratios = []
    print(f"{'program':16}{'passes':14}{'lli Mop/s':>10}{'our Mop/s':>11}{'ratio':>8}")
    with programs() as benchmarks, tempfile.TemporaryDirectory() as name, Context() as context:
        for label, benchmark in benchmarks.items():
            for passes in ("no-op-module", "mem2reg"):
                idle, once = (build(context, benchmark.source, passes, times, Path(name)) for times in (0, 1))
                times = OPERATIONS // ours(once)[1].operations + 1
                module = build(context, benchmark.source, passes, times, Path(name))
                try:
                    their_time = lli(module) - lli(idle)
                except subprocess.CalledProcessError:
                    print(f"{label:16}{passes:14}lli fails on this program")
                    continue
                our_time, result = ours(module)
                ratios.append(their_time / our_time)
                speeds = [result.operations / time / 1e6 for time in (their_time, our_time)]
                print(f"{label:16}{passes:14}{speeds[0]:10.1f}{speeds[1]:11.0f}{ratios[-1]:8.1f}")
    return verdict("lli / our interpreter", min(ratios), 20, at_most=False)


if __name__ == "__main__":
    sys.exit(not main())
