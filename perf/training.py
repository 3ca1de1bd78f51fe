"""Episodes a second of `train` on one core, and where its time goes: `training.py [BENCHMARK...]`.

Each program is trained with the defaults. A sample of its episodes then runs again in bare LLVM, which is the floor for
an episode that is not remembered.
"""

import os
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean
from typing import Any

from common import verdict
from episodes import bare_seconds

from hls_gym.envs import make_env
from hls_gym.learning import folder, learners, train, trainer
from hls_service.service import Service

PROGRAMS = ("kernels-v0/crc32", "kernels-v0/heap", "kernels-v0/conv2d", "kernels-v0/parser")
LEGUP_EPISODES_A_SECOND = 2
SAMPLE = 60
spent: Counter[str] = Counter()
played: list[list[str]] = []


def clock(owner: Any, name: str, part: str, keep: Callable[[Any], None] = lambda _: None) -> None:
    function = getattr(owner, name)

    def timed(*arguments: Any, **keywords: Any) -> Any:
        start = time.perf_counter()
        keep(result := function(*arguments, **keywords))
        spent[part] += time.perf_counter() - start
        return result

    setattr(owner, name, timed)


def bare_mean(benchmark: str) -> float:
    with make_env(benchmark=benchmark) as env, ProcessPoolExecutor(1, get_context("spawn")) as llvm:
        env.reset()
        bitcode, times = env.ask("Bitcode"), []
        for passes in random.Random(0).sample(played, SAMPLE):
            try:
                times.append(llvm.submit(bare_seconds, bitcode, env.passes_to_actions(passes)).result())
            except BrokenProcessPool:  # bare LLVM crashed or hung
                break
    return fmean(times)


def main() -> bool:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    clock(Service, "_ask", "compiler")
    clock(trainer, "play", "playing", lambda episode: episode.cost and played.append(episode.passes))
    clock(learners.PolicyGradient, "learn", "learner")
    clock(folder.RunFolder, "save", "saving")
    train(PROGRAMS[0], iterations=1)  # imports what is left to import
    print("Milliseconds an episode. `start` is clang, the worker and the baselines.")
    columns = ("episodes/s", "x LegUp", "all", "compiler", "policy", "learner", "saving", "start", "bare LLVM")
    print(f"{'program':12}{''.join(f'{title:>11}' for title in columns)}")
    gains = []
    for benchmark in sys.argv[1:] or PROGRAMS:
        played.clear()
        start = time.perf_counter()
        with tempfile.TemporaryDirectory() as run_folder, make_env(benchmark=benchmark) as env:
            env.reset()
            spent.clear()
            episodes = train(benchmark, jobs=1, folder=run_folder).run.last.episodes
        total = time.perf_counter() - start
        parts = [spent["compiler"], spent["playing"] - spent["compiler"], spent["learner"], spent["saving"]]
        times = [1000 * part / episodes for part in (total, *parts, total - sum(parts))]
        gains.append(episodes / total / LEGUP_EPISODES_A_SECOND)
        figures = (episodes / total, gains[-1], *times, 1000 * bare_mean(benchmark))
        print(f"{Path(benchmark).stem:12}{''.join(f'{figure:11.1f}' for figure in figures)}", flush=True)
    return verdict("times LegUp's episodes a second", min(gains), 20, at_most=False)


if __name__ == "__main__":
    sys.exit(not main())
