"""`hls-legup-v0` as Gymnasium's and CompilerGym's users call it."""

import copy
import pickle
import shlex
import subprocess
import sys
import warnings
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from support import KERNELS, cli_json

from hls_gym import InputError
from hls_gym.benchmarks import find_benchmark, make_benchmark
from hls_gym.envs.hls import HlsEnv, score_against_o3
from hls_service.llvm.passes import AUTOPHASE_PASSES

GOOD = ["mem2reg", "instcombine", "simplifycfg", "loop-rotate"]


def play(env, names):
    return [env.step(env.action_space[name]) for name in names]


def test_the_default_is_the_base_strategy(make):
    env = make()
    observation, _ = env.reset()
    assert env.action_space.n == 45
    assert [env.action_space.names[n] for n in (0, 23, 38, 44)] == [
        *("correlated-propagation", "loop-rotate", "mem2reg", "loweratomic")
    ]
    assert not observation.any()
    actions = [38, 31, *range(43)]
    steps = [env.step(action) for action in actions]
    assert [step[1:4] for step in steps[:-1]] == [(0, False, False)] * 44
    observation, reward, terminated, truncated, _ = steps[-1]
    assert (terminated, truncated) == (True, False)
    assert observation.tolist() == np.bincount(actions, minlength=45).tolist()
    assert reward == env.episode_reward == pytest.approx(1 - env.observation["Cycles"] / env.observation["CyclesO0"])
    assert 0 < reward < 1
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


@pytest.mark.parametrize("observation", [*HlsEnv.OBSERVATIONS, ["Cycles", "ActionHistogram"]], ids=str)
def test_gymnasium_accepts_every_observation(make, observation):
    # Each new circuit takes seconds to simulate, so that observation gets few.
    few = {"benchmark": "kernels-v0/crc32", "passes": ["mem2reg"]}
    settings = few if observation == "SimulatedCycles" else {"benchmarks": "kernels-v0"}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(observation_space=observation, **settings))


def test_the_simulation_takes_the_predicted_cycles(make):
    env = make(benchmark="kernels-v0/crc32")
    env.reset()
    env.step(env.action_space["mem2reg"])
    assert env.observation["SimulatedCycles"] == env.observation["Cycles"] < env.observation["CyclesO0"]


@pytest.mark.parametrize(
    "code",
    [
        "import hls_gym, sys; assert 'numpy' not in sys.modules; import gymnasium; gymnasium.make('hls-legup-v0')",
        "import gymnasium, sys; gymnasium.make('hls_gym:hls-legup-v0').reset(); assert 'numba' not in sys.modules",
    ],
)
def test_either_order_of_imports_registers_it(code, tmp_path):
    (tmp_path / "numba.py").write_text("raise SystemExit('a file in the working directory was imported')")
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0


def test_history_keeps_the_order(make):
    env = make(observation_space="ActionHistory", episode_length=4)
    env.reset()
    assert env.multistep([7, 0])[0].tolist() == [8, 1, 0, 0]


def test_rewards_by_name(make):
    env = make(passes=["O3", "mem2reg"], reward_space="Cycles", reward_every=1)
    env.reset()
    o0, o3 = env.observation["CyclesO0"], env.observation["CyclesO3"]
    assert env.step(0)[1] == o0 - o3 > 0
    assert (env.reward["CyclesO3"], env.reward["CyclesNorm"]) == (1.0, (o0 - o3) / o0)
    assert env.reward["CyclesO3"] == 0
    assert env.step(1)[1] == 0


@given(st.integers(1, 10**9), st.integers(1, 2 * 10**9), st.integers(1, 10**9))
def test_the_score_against_o3_is_always_sane(unoptimised, o3, cycles):
    score = score_against_o3(unoptimised, o3, cycles)
    assert np.sign(score) == np.sign(unoptimised - cycles)
    assert score <= 11
    assert score > score_against_o3(unoptimised, o3, cycles + 1)
    assert o3 >= unoptimised or score_against_o3(unoptimised, o3, o3) == 1


def test_spaces_can_be_assigned(make):
    env = make(episode_length=None)
    env.observation_space, env.reward_space = "Cycles", "Cycles"
    before, _ = env.reset()
    after, reward, *_ = env.step(env.action_space.flags.index("-mem2reg"))
    assert reward == before - after > 0
    observations, rewards, *_ = env.step(31, observation_spaces=["Ir", "Area"], reward_spaces=["CyclesNorm"])
    assert ("@main" in observations[0], observations[1]["luts"] > 0, rewards[0] > 0) == (True, True, True)


def test_action_had_no_effect(make):
    env = make()
    env.reset()
    infos = [step[-1] for step in play(env, ["mem2reg", "mem2reg", "strip", "simplifycfg"])]
    env.reset()  # an info still answers for its own step
    assert [info["action_had_no_effect"] for info in infos] == [False, True, True, False]
    assert pickle.loads(pickle.dumps(infos[1])) == {"action_had_no_effect": True}


def test_source_lines_survive_every_pass(make):
    env = make()
    env.reset()
    env.multistep(range(45))
    assert any(loop.place.startswith("fir.c:") for function in env.ask("Report").functions for loop in function.loops)


def test_a_fork_is_independent(make):
    env = make()
    env.reset()
    play(env, GOOD[:1])
    cycles = env.observation["Cycles"]
    for twin in (env.fork(), copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        with twin:
            play(twin, GOOD[1:])
            assert twin.observation["Cycles"] < cycles
        assert (env.actions, env.histogram.sum(), env.observation["Cycles"]) == ([38], 1, cycles)


def test_a_state_replays_and_validates(make, write):
    main = write("int twice(int); int main(void) { return twice(N); }", "a b/it's #1?.c")
    other = write('#include "two.h"\nint twice(int x) { return TWO * x; }', "other.c")
    header = write("#define TWO 2", "include/two.h")
    env = make(episode_length=4, clock_ns=10)
    env.reset(env.make_benchmark([main, other], header.parent, ["N=4"]))
    play(env, GOOD)
    state = env.state
    assert env.commandline_to_actions(state.commandline) == env.actions
    assert cli_json(*shlex.split(state.commandline)[1:])["cycles"] == env.observation["Cycles"]
    assert make(episode_length=4, clock_ns=10).validate(state).okay()
    assert "reward" in env.validate(replace(state, reward=state.reward + 0.01)).error_details
    assert not env.validate(replace(state, commandline="no-such-pass")).okay()


@pytest.mark.parametrize(("passes", "actions"), [(AUTOPHASE_PASSES, [40, 19]), (["dce", "sroa, instcombine"], [1, 0])])
def test_a_state_keeps_its_actions(make, passes, actions):
    env, other = make(passes=passes), make(passes=passes)
    env.reset()
    env.multistep(actions)
    other.apply(env.state)
    assert other.actions == actions
    assert cli_json(*shlex.split(env.commandline())[1:])["cycles"] == env.observation["Cycles"]


def test_written_ir_has_the_same_cycles(make, tmp_path):
    env = make()
    env.reset()
    play(env, GOOD)
    for path in (env.write_ir(tmp_path / "a.ll"), env.write_bitcode(tmp_path / "a.bc")):
        other = make(benchmark=path)
        other.reset()
        assert other.observation["CyclesO0"] == env.observation["Cycles"]


def test_ways_to_name_a_benchmark(make):
    env = make(benchmark="kernels-v0/crc32")
    path = KERNELS["heap"].source.files[0]
    assert env.reset()[1] == {"benchmark": "benchmark://kernels-v0/crc32"}
    counts = set()
    for name in ("benchmark://kernels-v0/heap", path, str(path), path.as_uri(), env.datasets["kernels-v0"]["heap"]):
        env.reset(options={"benchmark": name})
        counts.add(env.observation["Cycles"])
    env.benchmark = "kernels-v0/fir"
    env.reset()
    env.reset()
    assert env.benchmark == "benchmark://kernels-v0/fir"
    assert len(counts) == 1 and env.observation["Cycles"] not in counts
    assert len(env.datasets["kernels-v0"]) == 24
    assert env.datasets.benchmark(path.as_uri()).source.files == (path,)
    assert env.datasets.random_benchmark(1) in list(KERNELS)


@given(st.lists(st.text(min_size=1).filter(lambda text: "\0" not in text), min_size=3, max_size=3))
def test_any_file_name_survives_its_uri(names):
    benchmark = make_benchmark([f"/{names[0]}x", f"/{names[1]}"], defines=names[2])
    assert find_benchmark(benchmark.uri).source == benchmark.source


def test_benchmarks_are_drawn_by_seed(make):
    def draws(seed):
        env = make(benchmarks=["kernels-v0/fir", "kernels-v0/crc32", "kernels-v0/heap"])
        return [env.reset(seed=seed if n == 0 else None)[1]["benchmark"] for n in range(20)]

    assert draws(1) == draws(1) != draws(2)
    assert len(set(draws(1))) == 3


def test_an_edited_header_is_noticed(make, write):
    write("#define N 10", "n.h")
    env = make(benchmark=write('#include "n.h"\nint main(void) { for (int i = 0; i < N; i++); }'))
    env.reset()
    before = env.observation["Cycles"]
    write("#define N 100", "n.h")
    env.reset()
    assert env.observation["Cycles"] > before


def test_a_slower_clock_needs_fewer_cycles(make):
    fast, slow = make(), make(clock_ns=20)
    for env in (fast, slow):
        env.reset()
        play(env, GOOD)
    assert slow.observation["Cycles"] < fast.observation["Cycles"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"benchmark": "kernels-v0/firr"}, "Did you mean 'fir'"),
        ({"benchmark": "benchmark://nothing-v0/a"}, "no dataset"),
        ({"benchmark": "http://localhost/a.c"}, "starts with"),
        ({"benchmark": "missing.c"}, "no such file"),
        ({"benchmark": ["a.c", "b.c"]}, "make_benchmark"),
        ({"benchmarks": []}, "empty"),
        ({"observation_space": "cycles"}, "Choose from"),
        ({"reward_space": "Speed"}, "Choose from"),
        ({"passes": ["mem2rag"]}, "Did you mean 'mem2reg'"),
        ({"passes": [1]}, "names of passes"),
        ({"timeout": "3"}, "seconds"),
        ({"passes": []}, "empty"),
        ({"clock_ns": 0}, "clock period"),
        ({"episode_length": 0}, "positive"),
    ],
)
def test_bad_settings_are_explained(make, settings, message):
    with pytest.raises(InputError, match=message):
        make(**settings).reset()


@pytest.mark.parametrize("action", [45, -1, 1.5, None, "nonsense"])
def test_a_bad_action_changes_nothing(make, action):
    env = make()
    env.reset()
    with pytest.raises(InputError):
        env.multistep([1, action])
    with pytest.raises(InputError):
        env.step(1, observation_spaces=[action])
    assert env.actions == []
