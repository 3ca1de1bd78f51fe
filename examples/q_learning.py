"""Tabular Q-learning of a short pass order, written for CompilerGym's `llvm-v0`.

To learn for a circuit instead, change the names:

    python examples/q_learning.py --env hls-legup-v0 --benchmark kernels-v0/fir --reward CyclesNorm
"""

import argparse
import random
from collections import defaultdict

import compiler_gym
from compiler_gym.wrappers import ConstrainedCommandline, TimeLimit

import hls_gym  # noqa: F401 (it registers its environments)

PASSES = "mem2reg instcombine simplifycfg gvn loop-rotate licm indvars loop-unroll inline reassociate"
LEARNING_RATE = 0.5
EXPLORATION = 0.3


def play(env, table, explore):
    """One episode, which improves the table as it goes. A state is the step's number and the program's features."""
    state, done = (0, *env.reset()), False
    while not done:
        values = table[state]
        action = env.action_space.sample() if random.random() < explore else values.index(max(values))
        features, reward, done, _ = env.step(action)
        state = (len(env.actions), *features)
        values[action] += LEARNING_RATE * (reward + (0 if done else max(table[state])) - values[action])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--env", default="llvm-v0")
    parser.add_argument("--benchmark", default="cbench-v1/crc32")
    parser.add_argument("--reward", default="IrInstructionCountNorm")
    parser.add_argument("--passes", default=PASSES, help="their names, with spaces between")
    parser.add_argument("--steps", type=int, default=5, help="in an episode")
    parser.add_argument("--episodes", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    env = compiler_gym.make(
        options.env, benchmark=options.benchmark, observation_space="Autophase", reward_space=options.reward
    )
    env = ConstrainedCommandline(env, [f"-{name}" for name in options.passes.split()])
    with TimeLimit(env, options.steps) as env:
        random.seed(options.seed)
        env.action_space.seed(options.seed)
        table = defaultdict(lambda: [0.0] * env.action_space.n)
        for episode in range(options.episodes + 1):
            is_test = episode % 100 == 0 or episode == options.episodes
            play(env, table, explore=0 if is_test else EXPLORATION)
            if is_test:
                print(f"episode {episode}: reward {env.episode_reward:.4f}")
        print(env.commandline())


if __name__ == "__main__":
    main()
