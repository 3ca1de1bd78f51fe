"""The adapter behaves as CompilerGym's environments do."""

import copy
import math

import compiler_gym
import gymnasium
import numpy as np
import pytest
from compiler_gym import CompilerEnvState, ValidationError, ValidationResult, spaces
from compiler_gym.datasets import Benchmark, BenchmarkUri
from compiler_gym.errors import BenchmarkInitError, ServiceError, SessionNotFound
from compiler_gym.views import ObservationView, RewardView

import hls_gym
from hls_gym.envs.strategy import STRATEGIES


@pytest.mark.parametrize("name", hls_gym.ENVIRONMENTS)
def test_every_environment_has_true_spaces_and_validates(name):
    with compiler_gym.make(name) as env:
        assert isinstance(env.observation, ObservationView) and isinstance(env.reward, RewardView)
        env.reward_space = next(iter(env.reward.spaces))
        env.reset()
        env.step(0)
        for spec in env.observation.spaces.values():
            assert spec.space.contains(env.observation[spec.id]), spec.id
        assert env.validate().okay()


def test_alpha_reaches_the_reward_and_its_forks(make):
    names = ["Impact", "CyclesNorm", "Area"]
    env = make(reward_space="Impact", alpha=0.9)
    env.reset()
    with env.fork() as twin:
        _, (impact, cycles, area), *_ = twin.step(env.pass_env.passes["mem2reg"], reward_spaces=names)
    assert cycles != area and impact == pytest.approx(0.9 * cycles + 0.1 * area)


def test_nothing_is_computed_or_limited_until_asked_for(make):
    env = make(passes=["function(loop(licm))"])  # which would crash LLVM
    assert (env.observation_space, env.observation_space_spec, env.reward_space, env.reset()) == (None,) * 4
    assert {env.step(0)[:3] for _ in range(100)} == {(None, None, False)}
    assert env.episode_reward is None and env.state.reward is None and env.reward_range == (-math.inf, math.inf)


def test_an_episode_length_ends_the_episode(make):
    env = make(episode_length=2, reward_space="Cycles")
    env.reset()
    assert [env.step(38)[2] for _ in range(2)] == [False, True]
    assert env.episode_reward > 0 and env.fork().actions == [38, 38] and env.validate().okay()


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_strategy_ends_its_episode_and_validates(make, strategy):
    env = make(strategy=strategy, reward_space="CyclesO3")
    env.reset()
    env.action_space.seed(0)
    while not env.step(env.action_space.sample())[2]:
        assert len(env.actions) < 100
    assert env.validate().okay() and env.commandline().endswith(" O3'") == (strategy == "o3")


def test_steps_equal_gymnasium_s(env, good_actions):
    with gymnasium.make("hls-legup-v0", observation_space="Autophase", reward_space="Cycles", reward_every=1) as plain:
        assert np.array_equal(env.reset(), plain.reset()[0])
        for action in good_actions:
            observation, reward, done, _ = env.step(action)
            expected = plain.step(action)
            assert np.array_equal(observation, expected[0]) and (reward, done) == expected[1:3]
    assert env.actions == good_actions
    assert env.episode_reward == env.observation.CyclesO0() - env.observation["Cycles"] > 0


def test_the_action_space(env):
    space = env.action_space
    assert isinstance(space, spaces.Commandline) and env.action_spaces == [space]
    assert space.n == 45 and space.names[space["-gvn"]] == space.flags[7] == "-gvn"
    env.reset(action_space=space.name)
    env.step(np.int64(1)), env.step([2, 3]), env.step(np.array([4])), env.multistep(iter([5]))
    assert env.actions == [1, 2, 3, 4, 5]
    with pytest.raises(ValueError, match="0 to 44"):
        env.step(45)


def test_info(env):
    infos = [env.step(env.action_space["-mem2reg"])[3] for _ in range(2)]
    assert [(info["action_had_no_effect"], info["new_action_space"]) for info in infos] == [(0, 0), (1, 0)]


def test_choosing_spaces(make, env):
    assert env.observation_space_spec.id == "Autophase" and env.observation_space.shape == (56,)
    assert isinstance(env.reward_space, spaces.Reward) and env.reward_space.name == "Cycles"
    other = make(observation_space=env.observation.spaces["Ir"], reward_space=env.reward_space)
    assert other.reset() == other.ir and other.reward_space is not env.reward_space
    assert type(other.reset(observation_space="Cycles", reward_space=None)) is int and other.step(0)[1] is None
    for setting in ("observation_space", "reward_space", "action_space"):
        with pytest.raises(LookupError):
            setattr(env, setting, "Nothing")
    with pytest.raises(hls_gym.InputError, match="every step"):
        make(reward_every=5)


def test_a_step_can_ask_for_other_spaces(env, good_actions):
    asked = {"observation_spaces": ["Cycles", env.observation.spaces["CyclesO0"]], "reward_spaces": ["CyclesNorm"]}
    (now, before), (share,), _, _ = env.multistep(good_actions, **asked)
    assert share == (before - now) / before and env.reward["CyclesNorm"] == 0
    assert env.step(2, observations=["Cycles"], rewards=["Cycles"])[:2] == ([now], [before - now])
    (features, counts), *_ = env.step(0, ["AutophaseDict", "InstCount"])
    assert features["TotalInsts"] == counts[0] == env.observation["IrInstructionCount"]


def test_a_user_s_own_observation_and_reward(env):
    class FewerLines(spaces.Reward):
        def reset(self, benchmark, observation_view):
            self.lines = observation_view["Lines"]

        def update(self, actions, observations, observation_view):
            saved, self.lines = self.lines - observations[0], observations[0]
            return saved

    env.observation.add_derived_space("Lines", "Ir", translate=lambda ir: ir.count("\n"))
    env.reward.add_space(FewerLines("FewerLines", ["Lines"], deterministic=True))
    before = env.reset(observation_space="Lines", reward_space="FewerLines")
    with env.fork() as twin:
        for each in (twin, env):
            after, reward, _, _ = each.step(env.action_space["-mem2reg"])
            assert reward == before - after > 0
    assert env.validate().reward_validated


@pytest.mark.parametrize("duplicate", [lambda env: env.fork(), copy.deepcopy])
def test_a_fork_is_independent(env, good_actions, duplicate):
    env.step(good_actions[0])
    state = env.state
    with duplicate(env) as twin:
        assert twin.state == state and twin.spec.id == "hls-legup-v0"
        reward = twin.multistep(good_actions[1:])[1]
        assert env.state == state
    assert env.multistep(good_actions[1:])[1] == reward > 0


def test_calls_outside_an_episode(make):
    env = make()
    for _ in ("before reset", "after close"):
        assert not env.in_episode
        for call in (lambda: env.step(0), lambda: env.observation["Cycles"], lambda: env.reward["Cycles"]):
            with pytest.raises(SessionNotFound):
                call()
        with env.fork() as twin:
            assert twin.in_episode
        env.close()


def test_a_miscompile_ends_the_episode_with_no_gain(env, overflow):
    env.reset(overflow)
    assert env.step(env.action_space["-mem2reg"])[1] > 0
    observation, _, done, info = env.step(env.action_space["-instcombine"])
    assert (done, info["error_type"], env.episode_reward, env.in_episode) == (True, "Miscompile", 0, False)
    assert info["error_details"] and observation in env.observation_space
    with pytest.raises(ServiceError):
        env.observation["Cycles"]
    assert env.validate().actions_replay_failed
    env.reset()
    assert env.step(0)[2] is False


def test_states_apply_and_validate(make, env, good_actions):
    env.reset("kernels-v0/crc32")
    env.multistep(good_actions)
    state, other = env.state, make(reward_space="Cycles")
    assert isinstance(state, CompilerEnvState) and other.commandline_to_actions(state.commandline) == good_actions
    result = other.validate(state)
    assert isinstance(result, ValidationResult) and result.okay()
    assert result.reward_validated and result.benchmark_semantics_validated
    other.apply(state)
    assert other.state == state
    other.reset("kernels-v0/fir")
    with pytest.warns(UserWarning, match="crc32"):
        other.apply(state)
    with pytest.warns(UserWarning, match="not checked"):
        assert not make().validate(state).reward_validated


@pytest.mark.parametrize(
    ("change", "failure"),
    [
        ({"reward": 1.5}, "reward_validation_failed"),
        ({"commandline": "no-such-pass"}, "actions_replay_failed"),
        ({"benchmark": "benchmark://kernels-v0/nothing"}, "actions_replay_failed"),
    ],
)
def test_a_false_state_does_not_validate(env, change, failure):
    result = env.validate(CompilerEnvState(**{**dict(env.state), **change}))
    assert getattr(result, failure) and not result.okay() and result.error_details


def test_validation_runs_the_program_and_the_user_s_callbacks(make, overflow):
    env = make(benchmark=overflow)
    env.reset()
    env.benchmark.add_validation_callback(lambda env: [ValidationError(type="Mine")])
    env.multistep(env.action_space.from_commandline("-mem2reg -instcombine"))
    result = env.validate()
    assert result.benchmark_semantics_validation_failed
    assert [error.type for error in result.errors] == ["Miscompile", "Mine"]


def test_datasets_hold_compiler_gym_s_benchmarks(make, env):
    kernels = env.datasets["benchmark://kernels-v0"]
    assert kernels in list(env.datasets) and "kernels-v0" in env.datasets and len(kernels) == 24
    benchmark = next(kernels.benchmarks())
    assert isinstance(benchmark, Benchmark) and benchmark.uri.path == "/bfs"
    assert benchmark == next(kernels.benchmark_uris()) and b"main" in benchmark.sources[0].contents
    for name in (benchmark, benchmark.uri, BenchmarkUri.from_string("kernels-v0/bfs"), "kernels-v0/bfs"):
        env.reset("kernels-v0/fir")
        env.benchmark = name
        assert env.benchmark == "benchmark://kernels-v0/fir"
        env.reset()
        assert env.benchmark == benchmark == make(benchmark=name).benchmark
    for call in (lambda: env.datasets["cbench-v1"], lambda: kernels["nothing"], lambda: env.reset("kernels-v0/no")):
        with pytest.raises(LookupError):
            call()


def test_generated_programs(env):
    csmith = env.datasets["generator://csmith-v0"]
    for benchmark in (next(csmith.benchmarks()), csmith.random_benchmark(np.random.default_rng(0))):
        env.reset(benchmark)
        env.step(env.action_space["-mem2reg"])
        assert env.benchmark.uri.scheme == "generator" and env.validate().okay()


def test_seeded_draws_from_a_dataset(make, env):
    def draws(env):
        env.seed(1)
        return [env.reset() or str(env.benchmark) for _ in range(4)]

    kernels = env.datasets["kernels-v0"]
    first, second = draws(make(benchmarks=kernels)), draws(make(benchmarks=kernels.benchmarks()))
    assert first == second and len(set(first)) > 1


def test_a_user_s_own_program(env, tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include" / "f.h").write_text("int f(void);")
    (tmp_path / "main.c").write_text("#include <f.h>\nint main(void) { return f(); }")
    (tmp_path / "f.c").write_text("int f(void) { return N; }")
    files = [tmp_path / "main.c", tmp_path / "f.c"]
    env.reset(env.make_benchmark(files, copt=["-I", tmp_path / "include", "-DN=42"]))
    assert "ret i32 42" in env.write_ir(tmp_path / "out.ll").read_text()
    assert env.write_bitcode(tmp_path / "out.bc").read_bytes().startswith(b"BC")
    state = env.state
    assert env.benchmark == state.benchmark
    env.reset("kernels-v0/fir")
    assert env.validate(state).okay()
    with pytest.raises(BenchmarkInitError, match=r"f\.h"):
        env.reset(env.make_benchmark(files))
    for copt in (["-O2"], ["-I"]):
        with pytest.raises(ValueError, match="copt"):
            env.make_benchmark(files, copt)


def test_descriptions(env, capsys):
    env.render()
    assert capsys.readouterr().out == env.ir + "\n" and len(env.ir_sha1) == 40
    assert env.render("ansi") == str(env.observation["Autophase"])
    assert env.version and env.compiler_version and env.episode_walltime > 0
