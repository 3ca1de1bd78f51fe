"""Episodes of gcc-reorder-v0, against the commands that would give the same two figures.

python perf/gcc_episodes.py [BENCHMARK...]
"""

import statistics
import subprocess
import sys
import tempfile
import time

import gymnasium

import hls_gym  # noqa: F401

EPISODES = 15
KERNELS = [f"kernels-v0/{name}" for name in ("fir", "crc32", "huffman", "viterbi")]


def median_ms(function, repeats: int = EPISODES) -> float:
    times = []
    for repeat in range(repeats):
        start = time.perf_counter()
        function(repeat)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def measure(benchmark: str, folder: str) -> list[float]:
    with gymnasium.make("gcc-reorder-v0", benchmark=benchmark) as env:

        def episode(seed: int) -> None:
            env.reset()
            env.action_space.seed(seed)
            while not env.step(env.action_space.sample())[2]:
                pass

        def run(*commands: list) -> None:
            for command in commands:
                subprocess.run(command, cwd=folder, capture_output=True)

        env.reset()
        source = env.benchmark.source
        compiling = ["gcc", "-O2", "-w", "-c", *source.flags, *source.files]
        objects = [f"{file.stem}.o" for file in source.files]
        counting = ["size", *objects], ["gcc", *objects, "-lm"], ["valgrind", "--tool=callgrind", "./a.out"]
        times = [median_ms(lambda _: run(compiling), 5), median_ms(lambda _: run(compiling, *counting), 5)]
        times += median_ms(episode), median_ms(episode)
        env.observation_space = "Embedding"
        env.reset()
        return [*times, median_ms(lambda _: env.step(env.action_space.sample()), 40)]


def main() -> None:
    print(f"{'ms':24}{'gcc -c':>10}{'commands':>10}{'episode':>10}{'repeated':>10}{'embedding':>10}")
    for benchmark in sys.argv[1:] or KERNELS:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{benchmark[-23:]:24}" + "".join(f"{ms:10.1f}" for ms in measure(benchmark, folder)))


if __name__ == "__main__":
    main()
