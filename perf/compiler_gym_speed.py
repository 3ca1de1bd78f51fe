"""CompilerGym's `llvm-v0` beside ours, on the same C files and passes. Run it with `make perf-compiler-gym`.

Both observe `Autophase` and pay no reward. They take turns by episode, so both see the same machine. No two
of our episodes on a program start with the same pass, so no step is answered from memory.
The last column is what LLVM's passes alone take of our step: no design that runs them can go below it.
"""

import os
import random
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import compiler_gym
import gymnasium
import requests
from common import KERNELS, seconds, verdict

from hls_gym.benchmarks import find_benchmark
from hls_service.llvm.module import Context
from hls_service.llvm.passes import AUTOPHASE_PASSES, pipeline

TARGETS = {"step": 2, "reset": 5, "fork and step": 2}
STEPS = 45
STEPS_BETWEEN_FORKS = 3

Times = Iterator[tuple[str, float]]


def time_steps(env: Any, order: list[int]) -> Times:
    yield "reset", seconds(env.reset)
    for action in order:
        yield "step", seconds(step, env, action)


def time_forks(env: Any, order: list[int]) -> Times:
    """Each fork tries the pass that its parent took last, which `new_orders` never lets the parent take next."""

    def fork_and_step(action: int) -> None:
        twins.append(env.fork())
        step(twins[-1], action)

    twins: list[Any] = []
    env.reset()
    for number, action in enumerate(order, 1):
        step(env, action)
        if number % STEPS_BETWEEN_FORKS == 0:
            yield "fork and step", seconds(fork_and_step, action)
            twins.pop().close()


class PassesFailed(Exception):
    """The order crashed one of the compilers."""


def step(env: Any, action: int) -> None:
    if env.step(action)[2]:
        raise PassesFailed


def new_orders(flags: list[str], choose: random.Random) -> Iterator[list[str]]:
    """One that starts with each pass. No pass follows itself."""
    for first in choose.sample(flags, len(flags)):
        order = [first]
        while len(order) < STEPS:
            order.append(choose.choice([flag for flag in flags if flag != order[-1]]))
        yield order


def measure(theirs: Any, ours: Any, orders: list[list[str]]) -> dict[str, tuple[float, float]]:
    """The mean milliseconds of each call, theirs and ours."""
    samples: dict[tuple[Any, str], list[float]] = defaultdict(list)
    for number, order in enumerate(orders):
        timer = time_forks if number % 2 else time_steps
        try:
            times = {env: list(timer(env, [env.action_space[flag] for flag in order])) for env in (theirs, ours)}
        except PassesFailed:
            theirs.reset(), ours.reset()  # a new compiler process is not what `reset` should be timed on
            continue
        for env, calls in times.items():
            for call, duration in calls:
                samples[env, call].append(1000 * duration)
    return {call: (statistics.mean(samples[theirs, call]), statistics.mean(samples[ours, call])) for call in TARGETS}


def pass_milliseconds(bitcode: bytes, orders: list[list[str]]) -> float:
    durations = []
    with Context() as context:
        context.keep_names(False)
        for order in orders:
            with context.parse(bitcode) as module:
                durations += [seconds(module.run, pipeline([flag[1:]])) for flag in order]
    return 1000 * statistics.mean(durations)


def compare(path: Path, choose: random.Random) -> Iterator[tuple[str, dict[str, tuple[float, float]], float]]:
    """Each of our two interfaces has half of the orders, because they share their memory."""
    settings = {"benchmark": path, "observation_space": "Autophase"}
    their_benchmark = compiler_gym.envs.llvm.make_benchmark(path)
    with (
        compiler_gym.make("llvm-v0", benchmark=their_benchmark, observation_space="Autophase") as theirs,
        compiler_gym.make("hls-legup-v0", **settings) as adapter,
        gymnasium.make("hls-legup-v0", **settings, episode_length=2 * STEPS) as plain,  # which pays only at its end
    ):
        flags = sorted({f"-{name}" for name in AUTOPHASE_PASSES} & set(theirs.action_space.flags))
        warm_up, *orders = new_orders(flags, choose)
        for env in (theirs, adapter):
            env.reset()
            env.multistep([env.action_space[flag] for flag in warm_up])
        plain.reset()
        bitcode = plain.ask("Bitcode")
        for interface, env, own in (("CompilerEnv", adapter, orders[::2]), ("Gymnasium", plain, orders[1::2])):
            yield interface, measure(theirs, env, own), pass_milliseconds(bitcode, own[::2])


def refuse_download(url: str, **_: object) -> None:
    sys.exit(f"CompilerGym wanted to download {url}.")


def main() -> bool:
    if not os.environ.get("LLVM_V0_IS_OFFLINE"):
        sys.exit("llvm-v0 would download LLVM and listen on every interface. Run this through scripts/with-llvm-v0.")
    requests.get = refuse_download
    programs = {name: find_benchmark(f"kernels-v0/{name}").source.files[0] for name in KERNELS}
    programs |= {f"{path.parent.name}/{path.stem}": path for path in map(Path, sys.argv[1:])}
    choose = random.Random(0)
    ratios = defaultdict(list)
    print(f"{'':32}" + "".join(f"{call + ', ms':>26}" for call in TARGETS))
    print(
        f"{'program':20}{'interface':12}" + f"{'llvm-v0':>10}{'ours':>8}{'ratio':>8}" * len(TARGETS) + f"{'passes':>10}"
    )
    for name, path in programs.items():
        for interface, means, passes in compare(path, choose):
            columns = "".join(f"{theirs:10.2f}{ours:8.3f}{theirs / ours:8.1f}" for theirs, ours in means.values())
            print(f"{name:20}{interface:12}{columns}{passes:10.3f}", flush=True)
            for call, (theirs, ours) in means.items():
                ratios[call, interface].append(theirs / ours)
    verdicts = [
        verdict(f"{call}, llvm-v0 / {interface}", min(figures), TARGETS[call], at_most=False)
        for (call, interface), figures in ratios.items()
    ]
    return all(verdicts)


if __name__ == "__main__":
    sys.exit(not main())
