"""Whether IR2Vec means something, and what it costs: `embeddings.py [BENCHMARK or DATASET...]`.

Meaning: is a program's nearest neighbour, among all the programs optimised another way, itself? The default programs
are Csmith's, from seeds that the shipped vocabulary was not trained on.

Cost: the walk, the embedding and the product with the vocabulary, beside an average pass run as one step.
"""

import itertools
import random
import sys
from collections import Counter

import gymnasium
import numpy as np
from common import KERNELS, seconds, verdict

import hls_gym  # noqa: F401
from hls_gym.benchmarks import Benchmark, find_benchmarks
from hls_service.hls.program import Program
from hls_service.llvm.observe import observe_module
from hls_service.llvm.passes import AUTOPHASE_PASSES, pipeline
from hls_service.llvm.states import States

NAMES = ("Ir2Vec", "Ir2VecSymbolic", "Autophase", "AutophaseNorm")
O3 = len(AUTOPHASE_PASSES)
RANDOM = range(2, 10)  # the variants after -O0 and -O3
PAIRS = {
    "two random orders": list(itertools.combinations(RANDOM, 2)),
    "-O0, random order": [(0, other) for other in RANDOM],
    "-O3, random order": [(1, other) for other in RANDOM],
    "-O0, -O3": [(0, 1)],
}


def variants(benchmark: Benchmark, choose: random.Random) -> list[dict[str, np.ndarray]]:
    with gymnasium.make("hls-legup-v0", benchmark=benchmark, passes=[*AUTOPHASE_PASSES, "O3"]) as env:
        found = []
        for actions in ([], [O3], *(choose.choices(range(O3), k=45) for _ in RANDOM)):
            env.reset()
            env.multistep(actions)
            found.append({name: env.observation[name].astype(float) for name in NAMES})
        return found


def share_matched(sides: list[np.ndarray], standardise: bool) -> float:
    """By the angle between the vectors, in both directions."""
    if standardise:
        sides = [(vectors - vectors.mean(axis=0)) / (vectors.std(axis=0) + 1e-9) for vectors in sides]
    queries, gallery = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True) for vectors in sides)
    likeness = queries @ gallery.T
    return np.mean([likeness.argmax(axis) == np.arange(len(gallery)) for axis in (0, 1)])


def print_meaning(benchmarks: list[Benchmark]) -> None:
    choose = random.Random(0)
    table = [variants(benchmark, choose) for benchmark in benchmarks]

    def cell(name: str, pairs: list[tuple[int, int]]) -> str:
        sides = [[np.array([row[side][name] for row in table]) for side in pair] for pair in pairs]
        scaled, raw = (np.mean([share_matched(both, flag) for both in sides]) for flag in (True, False))
        return f"{scaled:.0%} ({raw:.0%})".rjust(16)

    print(f"{len(table)} programs; chance is {1 / len(table):.0%}. Standardised vectors, and in brackets raw ones.")
    print(" " * 20 + "".join(f"{name:>16}" for name in NAMES))
    for label, pairs in PAIRS.items():
        print(f"{label:20}" + "".join(cell(name, pairs) for name in NAMES))


def cost_ratio(benchmark: Benchmark) -> float:
    """Timed in this process, where the pass and the embedding can be told apart."""
    evaluator, choose, spent = Program(benchmark.source).load(), random.Random(0), Counter()
    states: States = evaluator.states
    vocabulary = gymnasium.make("hls-legup-v0").vocabulary
    for _ in range(10):
        with states.take(()) as module:
            for name in choose.choices(AUTOPHASE_PASSES, k=45):
                spent["pass"] += seconds(module.run, pipeline([name]))
                spent["embedding"] += seconds(lambda m: vocabulary.embed(observe_module("FlowWeights", m)), module)
    one_pass, embedding = (1e6 * spent[part] / 450 for part in ("pass", "embedding"))
    print(f"{benchmark.uri.rpartition('/')[2]:20}{one_pass:10.0f}{embedding:12.0f}{embedding / one_pass:8.2f}")
    return embedding / one_pass


def main() -> bool:
    unseen = list(find_benchmarks(sys.argv[1:] or [f"generator://csmith-v0/{seed}" for seed in range(1000, 1050)]))
    with gymnasium.make("hls-legup-v0"):  # keeps one worker for all
        print_meaning(unseen)
    print(f"\n{'program':20}{'pass us':>10}{'Ir2Vec us':>12}{'ratio':>8}")
    timed = [*find_benchmarks([f"kernels-v0/{name}" for name in KERNELS]), *unseen[:12]]
    return verdict("Ir2Vec / average pass", max(map(cost_ratio, timed)), 1)


if __name__ == "__main__":
    sys.exit(not main())
