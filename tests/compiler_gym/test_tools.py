"""CompilerGym's own wrappers, search, validation and commands, and a script written for llvm-v0."""

import os
import re
import subprocess
import sys
from pathlib import Path

import gym
import numpy as np
import pytest
from compiler_gym import CompilerEnvStateReader, CompilerEnvStateWriter, random_search, validate_states, wrappers
from compiler_gym.util.minimize_trajectory import minimize_trajectory_iteratively

EXAMPLES = Path(__file__).parents[2] / "examples"
URIS = ["benchmark://kernels-v0/crc32", "benchmark://kernels-v0/fir"]


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_time_limit(make, env):
    env = wrappers.TimeLimit(env, 2)
    env.reset()
    assert not env.step(0)[2]
    assert env.fork().step(0)[3]["TimeLimit.truncated"]
    assert make().spec.max_episode_steps is None


def test_constrained_commandline_with_a_terminal_action(env):
    constrained = wrappers.ConstrainedCommandline(env, ["-gvn", "-mem2reg"])
    env = wrappers.CommandlineWithTerminalAction(constrained)
    env.reset()
    assert env.step(1)[1] > 0 and env.actions == [1] and env.commandline().endswith("mem2reg")
    _, reward, done, info = env.step(2)
    assert (reward, done, info["terminal_action"]) == (0, True, True)
    assert constrained.fork().state == env.state


@pytest.mark.parametrize(
    "wrap",
    [
        wrappers.CycleOverBenchmarks,
        lambda env, benchmarks: wrappers.IterateOverBenchmarks(env, benchmarks * 4),
        lambda env, benchmarks: wrappers.CycleOverBenchmarksIterator(env, lambda: benchmarks),
        lambda env, benchmarks: wrappers.RandomOrderBenchmarks(env, benchmarks, np.random.default_rng(0)),
    ],
)
@pytest.mark.parametrize("as_objects", [False, True])
def test_benchmark_wrappers(env, wrap, as_objects):
    env = wrap(env, [env.datasets.benchmark(uri) for uri in URIS] if as_objects else URIS)
    seen = set()
    for _ in range(8):
        assert env.reset() in env.observation_space
        seen.add(str(env.benchmark))
    assert seen == set(URIS)


def test_observation_and_reward_wrappers(env, good_actions):
    class Total(wrappers.ObservationWrapper):
        def convert_observation(self, observation):
            return observation.sum()

    class Sign(wrappers.RewardWrapper):
        def convert_reward(self, reward):
            return np.sign(reward)

    env = Sign(Total(env))
    assert env.reset() == env.observation["Autophase"].sum()
    assert env.multistep(good_actions)[:2] == (env.observation["Autophase"].sum(), 1) and env.episode_reward == 1


def test_fork_on_step_undoes(env, good_actions):
    counter = wrappers.Counter(env)
    with wrappers.ForkOnStep(counter) as env:
        env.reset()
        reward = env.step(good_actions[0])[1]
        env.undo()
        assert (env.actions, env.episode_reward, counter.counters["fork"]) == ([], 0, 1)
        assert env.step(good_actions[0])[1] == reward > 0


def test_validation_after_every_step(make, overflow):
    env = wrappers.ValidateBenchmarkAfterEveryStep(make(benchmark=overflow), reward_penalty=-7)
    env.reset()
    assert env.step(env.action_space["-mem2reg"])[1:3] == (None, False)
    assert env.step(env.action_space["-instcombine"])[1:3] == (-7, True)


def test_minimising_a_miscompile(make, overflow):
    env = make(benchmark=overflow)
    env.reset()
    env.multistep(env.action_space.from_commandline("-adce -mem2reg -instcombine -sink"))
    list(minimize_trajectory_iteratively(env))
    assert env.action_space.commandline(env.actions) == "-instcombine"


def test_gym_s_vector_environment():
    envs = gym.vector.make("hls-legup-v0", 2, asynchronous=False, observation_space="Autophase", reward_space="Cycles")
    assert envs.reset().shape == (2, 56)
    assert list(envs.step([38, 2])[1] > 0) == [True, False]
    envs.close()


def test_random_search(make):
    random_search(lambda: make(reward_space="CyclesO3"), total_runtime=1, patience=10, nproc=2)
    (best,) = Path(os.environ["COMPILER_GYM_LOGS"]).rglob("*_commandline.txt")
    env = make(reward_space="CyclesO3")
    env.reset()
    assert env.multistep(env.commandline_to_actions(best.read_text()))[1] > 0


@pytest.fixture
def leaderboard(env, good_actions, tmp_path):
    """A CSV of more states than CompilerGym's pool has threads."""
    with CompilerEnvStateWriter((tmp_path / "results.csv").open("w")) as writer:
        for uri in URIS * os.cpu_count():
            env.reset(uri)
            env.multistep(good_actions)
            writer.write_state(env.state)
    return tmp_path / "results.csv"


def test_validate_states_finds_the_false_one(make, leaderboard):
    states = list(CompilerEnvStateReader.read_paths([str(leaderboard)]))
    states[0].reward += 100
    results = list(validate_states(lambda: make(reward_space="Cycles"), states))
    assert len(results) == len(states) and [result.state for result in results if not result.okay()] == states[:1]


def test_the_validate_command(leaderboard):
    code = "import hls_gym, runpy; runpy.run_module('compiler_gym.bin.validate', run_name='__main__')"
    command = ("-c", code, "--env=hls-legup-v0", "--reward=Cycles", leaderboard)
    assert python(*command, cwd=leaderboard.parent).count("✅") == len(URIS) * os.cpu_count()


def test_q_learning_learns_with_only_the_names_changed():
    names = ("--env", "hls-legup-v0", "--benchmark", "kernels-v0/fir", "--reward", "CyclesNorm")
    output = python(EXAMPLES / "q_learning.py", *names, "--episodes", 300)
    first, *_, last = map(float, re.findall(r"reward (\S+)", output))
    assert last > first > 0 and "hls-gym cycles" in output
