"""An episode through `gymnasium.make`, beside the same passes run bare in LLVM.

The bare figure is one `LLVMRunPasses` call and nothing else: no copy of the module, no line tables, and
analyses kept between passes. The two alternate in tens, so both see the same machine, and our episodes
run back to back with no time to prepare between them.
"""

import random
import signal
import sys
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache

import gymnasium
from common import programs, seconds, verdict

import hls_gym  # noqa: F401
from hls_gym.benchmarks import Benchmark
from hls_service.llvm.module import Context, Module
from hls_service.llvm.passes import AUTOPHASE_PASSES, llvm_text

EPISODES = 100
BARE_LIMIT_SECONDS = 5


def play(env: gymnasium.Env, actions: list[int]) -> None:
    env.reset()
    for action in actions:
        env.step(action)


@cache
def bare_module(bitcode: bytes) -> Module:
    context = Context()
    context.keep_names(False)
    module = context.parse(bitcode)
    module.run("strip")
    with module.clone() as copy:
        copy.run("default<O3>")  # so that LLVM's code is paged in
    return module


def bare_seconds(bitcode: bytes, actions: list[int]) -> float:
    pipeline = ",".join(["no-op-module", *(llvm_text(AUTOPHASE_PASSES[action]) for action in actions)])
    with bare_module(bitcode).clone() as copy:
        signal.alarm(BARE_LIMIT_SECONDS)  # which ends this process
        taken = seconds(copy.run, pipeline)
        signal.alarm(0)
    return taken


def measure(benchmark: Benchmark, choose: random.Random) -> list[float]:
    """Mean milliseconds of a bare, a new and a repeated episode."""
    rows = []
    llvm = ProcessPoolExecutor(1)
    with gymnasium.make("hls-legup-v0", benchmark=benchmark) as env:
        env.reset()
        bitcode = env.ask("Bitcode")
        play(env, choose.choices(range(45), k=45))
        while len(rows) < EPISODES:
            batch = []
            while len(batch) < 10:
                actions = choose.choices(range(45), k=45)
                try:
                    batch.append((actions, llvm.submit(bare_seconds, bitcode, actions).result()))
                except BrokenProcessPool:  # stale analyses crash or hang bare LLVM on some orders, which are left out
                    llvm = ProcessPoolExecutor(1)
            new, repeated = ([seconds(play, env, actions) for actions, _ in batch] for _ in range(2))
            rows += zip((bare for _, bare in batch), new, repeated, strict=True)
    llvm.shutdown()
    return [1000 * sum(column) / EPISODES for column in zip(*rows, strict=True)]


def main() -> bool:
    choose = random.Random(0)
    new_ratios, repeated_ratios = [], []
    print(f"{'program':16}{'bare ms':>9}{'new ms':>9}{'new/bare':>10}{'repeated ms':>13}{'repeated/bare':>15}")
    with programs() as benchmarks:
        for name, benchmark in benchmarks.items():
            bare, new, repeated = measure(benchmark, choose)
            new_ratios.append(new / bare)
            repeated_ratios.append(repeated / bare)
            print(f"{name:16}{bare:9.2f}{new:9.2f}{new / bare:10.2f}{repeated:13.3f}{repeated / bare:15.4f}")
    is_fast = verdict("new episode / bare", max(new_ratios), 1.5)
    return verdict("repeated episode / bare", max(repeated_ratios), 0.1) and is_fast


if __name__ == "__main__":
    sys.exit(not main())
