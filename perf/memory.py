"""Memory over many new random episodes, drawn from all bundled kernels: `memory.py [EPISODES]`."""

import random
import sys

import gymnasium
import psutil
from common import verdict

import hls_gym  # noqa: F401


def main(episodes: int) -> bool:
    choose, client = random.Random(0), psutil.Process()
    peak, failures, workers = 0.0, 0, set()
    print(f"{'episodes':>9}{'worker MB':>11}{'client MB':>11}{'workers so far':>16}{'failures':>10}")
    with gymnasium.make("hls-legup-v0", benchmarks="kernels-v0") as env:
        env.reset(seed=0)
        for episode in range(1, episodes + 1):
            env.reset()
            failures += "error_type" in env.multistep(choose.choices(range(45), k=45))[-1]
            if episode % 100 == 0:
                workers.update(worker.pid for worker in client.children())
                size = sum(worker.memory_info().rss for worker in client.children()) / 1e6
                peak = max(peak, size)
                if episode % max(episodes // 1000 * 100, 100) == 0:
                    own = client.memory_info().rss / 1e6
                    print(f"{episode:9}{size:11.0f}{own:11.0f}{len(workers):16}{failures:10}", flush=True)
    return verdict("largest worker, MB", peak, 500)


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 100_000))
