"""A step of llvm-size-speed-v0 with its reward, against `opt`, `llc` and `llvm-mca` as commands.

    python perf/size_steps.py [FILE.c ...]

Both sides take the same random walks of the graph, none of which the environment has seen. Ours also computes IR2Vec.
Times are CPU times, with every child process, so other work on the machine matters little.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from common import programs, verdict

from hls_gym.benchmarks import Benchmark
from hls_gym.envs.size import SizeEnv
from hls_service.cpu.targets import TARGETS, Target
from hls_service.llvm.passes import llvm_text, single_passes
from hls_service.llvm.toolchain import find_toolchain

STEPS, TARGET = 15, 3


def cpu_seconds() -> float:
    workers = sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children())
    return time.process_time() + sum(os.times()[2:4]) + workers


def tool(folder: Path, name: str, *arguments: str) -> float:
    start = cpu_seconds()
    subprocess.run([find_toolchain().prefix / "bin" / name, *arguments], cwd=folder, check=True, capture_output=True)
    return cpu_seconds() - start


def with_commands(bitcode: bytes, actions: list[str], target: Target) -> tuple[float, float]:
    """The seconds with each tool's defaults, and with the quickest calls that give the same two figures."""
    plain = quickest = 0.0
    mca = ("llvm-mca", f"-mtriple={target.triple}", f"-mcpu={target.processor}", "state.s")
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).joinpath("state.bc").write_bytes(bitcode)
        for action in actions:
            passes = ",".join(map(llvm_text, single_passes([action])))
            both = tool(folder, "opt", f"-passes=module({passes})", "state.bc", "-o", "state.bc")
            both += tool(folder, "llc", "-relocation-model=pic", "state.bc")
            plain += (
                both + tool(folder, "llc", "-relocation-model=pic", "-filetype=obj", "state.bc") + tool(folder, *mca)
            )
            quickest += both + tool(folder, "llvm-mc", f"-triple={target.triple}", "-filetype=obj", "state.s")
            quickest += tool(folder, *mca, "-iterations=1", "-call-latency=1", "-all-views=false", "-summary-view")
    return plain, quickest


def compare(name: str, benchmark: Benchmark, target: Target) -> tuple[float, float]:
    with SizeEnv(benchmark=benchmark, target=target.name) as env:
        env.reset()
        env.reward["SizeThroughput"]  # of the start, which the commands are not charged for either
        actions, start = random.Random(name).sample(env.passes.names, STEPS), cpu_seconds()
        for action in actions:
            env.step(action)
        ours = cpu_seconds() - start
        size, (plain, quickest) = (
            env.observation["SizeOz"],
            with_commands(env.session.program.units[0].ir, actions, target),
        )
    times = "".join(f"{1000 * seconds / STEPS:10.0f}" for seconds in (ours, plain, quickest))
    print(f"{name:16}{target.name:8}{size:8,}{times}{plain / ours:8.1f}{quickest / ours:9.1f}", flush=True)
    return plain / ours, quickest / ours


if __name__ == "__main__":
    print(f"{'ms a step':24}{'bytes':>8}{'ours':>10}{'commands':>10}{'quickest':>10}{'ratio':>8}{'quickest':>9}")
    with programs() as found, SizeEnv():  # which keeps the worker
        ratios = [compare(*program, target) for program in found.items() for target in TARGETS.values()]
    sys.exit(not verdict("times faster than the commands, at worst", min(ratios)[0], TARGET, at_most=False))
