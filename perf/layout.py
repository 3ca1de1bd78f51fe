"""Instruction-cache misses of SQLite under a TPC-B-like workload: each of our algorithms, clang's PGO, and BOLT.

    python perf/layout.py FOLDER [text]

FOLDER holds SQLite's amalgamation, sqlite3.c and sqlite3.h. With `text`, SQLite parses every statement anew.
It needs lld, BOLT and clang's profiling runtime, and takes about five minutes.
"""

import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from common import verdict

from hls_gym.builds.timing import time_pairs
from hls_gym.layout.project import open_project
from hls_gym.layout.settings import Algorithms, Settings
from hls_service.llvm.toolchain import find_toolchain

CACHES_KB = (16, 32, 64, 128)
COUNTED, TIMED, PAIRS = 3000, 10_000, 20  # transactions in a run, and pairs of runs
PROFILED_SEED, MEASURED_SEED = 1, 2
OURS = {
    "chaining": Algorithms(split=False, order=False),
    "splitting": Algorithms(chain=False, order=False),
    "ordering": Algorithms(chain=False, split=False),
    "all three": Algorithms(),
}
# For both rivals, the settings that missed least of those that we tried.
PGO = "-fprofile-use=tpcb.profdata -mllvm -enable-ext-tsp-block-placement -ffunction-sections -fuse-ld=lld"
PGO_SPLITTING = "-fsplit-machine-functions -Wl,-z,keep-text-section-prefix"  # which would hinder BOLT
BOLT = (
    "-reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions -split-all-cold -split-eh -icf=1 "
    "-peepholes=all -plt=all -frame-opt=hot -simplify-rodata-loads"
)
RELOCATIONS = "-Wl,--emit-relocs -Wl,-z,now"  # for BOLT
# A layout changes only the generation of code, so SQLite is optimised once.
OPTIMISE = "clang -O2 -emit-llvm -c sqlite3.c"
BUILD = "clang -O2 -Xclang -disable-llvm-passes -c sqlite3.bc && clang -O2 tpcb.c sqlite3.o -o tpcb -lm"


def build_line(flags: str) -> str:
    return f"clang -O2 {flags} tpcb.c sqlite3.c -o tpcb -lm"


def run_line(seed: int, transactions: int = COUNTED) -> str:
    return shlex.join(["./tpcb", "bank", str(seed), str(transactions), *sys.argv[2:]])


def sh(command: str, folder: Path) -> None:
    path = f"{find_toolchain().prefix / 'bin'}:{os.environ['PATH']}"
    done = subprocess.run(command, shell=True, cwd=folder, env={**os.environ, "PATH": path}, capture_output=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr.decode()}")


def processor_seconds(function, *arguments) -> float:
    """Of the processes that it starts. Unlike the wall clock's, they hardly grow on a busy machine."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    function(*arguments)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def rival_programs(folder: Path) -> dict[str, bytes]:
    """Each is trained on the run that we profile. It also leaves the bank in the folder."""
    train = f"cp loaded bank && {run_line(PROFILED_SEED)}"
    bolt = (
        f"mv tpcb plain && llvm-bolt plain -instrument -instrumentation-file=tpcb.fdata -o tpcb && {train} && "
        f"llvm-bolt plain -data=tpcb.fdata {BOLT} -o tpcb"
    )
    steps = {
        "BOLT": bolt,
        "clang's PGO": f"{build_line('-fprofile-generate=raw')} && {train} && "
        f"llvm-profdata merge raw -o tpcb.profdata && {build_line(f'{PGO} {PGO_SPLITTING}')}",
        "PGO, then BOLT": f"{build_line(f'{PGO} {RELOCATIONS}')} && {bolt}",
    }
    print(f"a plain build: {processor_seconds(sh, build_line(RELOCATIONS), folder):.1f} s")
    sh("./tpcb loaded load", folder)
    programs = {}
    for name, command in steps.items():
        print(f"{name}, from there: {processor_seconds(sh, command, folder):.1f} s")
        programs[name] = (folder / "tpcb").read_bytes()
    sh("mv loaded bank && rm tpcb plain", folder)
    return programs


def print_table(project, programs: dict[str, bytes]) -> dict[str, dict[int, float]]:
    """Returns by how much each program's misses fall in each cache."""
    before = {size: project.misses(project.baseline, size) for size in CACHES_KB}
    print(f"{'':20}", *(f"{size:>16} KB" for size in CACHES_KB), "  processor time (95% interval)")
    print(f"{'clang -O2':20}", *(f"{misses:>19,}" for misses in before.values()))
    runner, falls = project.start(run_line(MEASURED_SEED, TIMED)), {}
    timed = SimpleNamespace(run=lambda: processor_seconds(runner.run))
    for name, program in programs.items():
        image = {project.binary: program}
        after = {size: project.misses(image, size) for size in CACHES_KB}
        falls[name] = {size: 1 - after[size] / before[size] for size in CACHES_KB}
        timing = time_pairs(project.build, timed, project.baseline, image, 0, 0, PAIRS)
        cells = (f"{after[size]:>11,} {-falls[name][size]:+7.1%}" for size in CACHES_KB)
        print(f"{name:20}", *cells, f"  {timing.median:+.1%} ({timing.low:+.1%} to {timing.high:+.1%})", flush=True)
    return falls


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file in (*Path(sys.argv[1]).glob("sqlite3.[ch]"), Path(__file__).with_name("layout") / "tpcb.c"):
            shutil.copy(file, folder)
        rivals = rival_programs(folder)
        runs = {"run": run_line(PROFILED_SEED), "measure": run_line(MEASURED_SEED), "folder": folder}
        sh(OPTIMISE, folder)
        with open_project(Settings(build=BUILD, **runs)) as project:
            ours = {label: project.make(each).image[project.binary] for label, each in OURS.items()}
            falls = print_table(project, ours | rivals)
    print(f"load: {os.getloadavg()[1]:.1f}")
    return not verdict("fall in misses at 32 KB", falls["all three"][32], 0.65, at_most=False)


if __name__ == "__main__":
    sys.exit(main())
