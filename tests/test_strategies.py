"""Learning strategies, as settings of an environment."""

import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cli_json

from hls_gym import InputError
from hls_gym.envs.strategy import PAPER, STRATEGIES, Strategy, find_strategy

ANY_STRATEGY = st.builds(
    lambda rewards, **others: Strategy(**rewards, **others),
    rewards=st.sampled_from([{}, {"reward_every": 1}, {"reward_every": 4}, {"rewards_per_episode": 3}]),
    observation_space=st.sampled_from([None, "ActionHistory", "AutophaseNorm", ("ActionHistogram", "InstCount")]),
    episode_length=st.none() | st.integers(1, 12),
    passes_per_step=st.none() | st.integers(1, 5),
    stop_action=st.none() | st.booleans(),
    append_baseline=st.none() | st.booleans(),
)


def play(env, seed=0):
    """How many passes there were at each measurement of the reward, and the number of steps."""
    env.reset()
    env.action_space.seed(seed)
    measured, steps, is_over = [], 0, False
    while not is_over:
        observation, _, is_over, _, info = env.step(env.action_space.sample())
        assert observation in env.observation_space and "error_type" not in info
        measured += [len(env.actions)] * (env.evaluations - len(measured))
        steps += 1
    return measured, steps


@pytest.mark.parametrize(
    ("name", "measured", "steps"),
    [
        ("base", [45], 45),
        ("history", [45], 45),
        ("rewards-2", [23, 45], 45),
        ("rewards-all", list(range(1, 46)), 45),
        ("tuple-2", [46], 23),
        ("tuple-5", [45], 9),
        ("length-25", [25], 25),
        ("length-100", [100], 100),
        ("o3", [25], 25),
        ("tuple-5+rewards-2+length-100", [50, 100], 20),
    ],
)
def test_episodes_have_the_papers_shape(make, name, measured, steps):
    assert play(make(strategy=name)) == (measured, steps)


@pytest.mark.parametrize("name", STRATEGIES)
def test_each_strategy_passes_gymnasiums_checker_and_has_the_papers_label(make, name):
    check_env(make(strategy=name), skip_render_check=True)
    assert find_strategy(PAPER[name].label) == STRATEGIES[name] and STRATEGIES[name].name == name


def test_the_history_tells_apart_orders_that_the_histogram_cannot(make):
    for name, are_equal in (("base", True), ("history", False)):
        env, seen = make(strategy=name), []
        for order in (["gvn", "mem2reg"], ["mem2reg", "gvn"]):
            env.reset()
            seen.append(env.multistep(order)[0].tolist())
        assert (seen[0] == seen[1]) == are_equal


def test_a_stop_ends_the_episode_pays_and_drops_the_rest_of_its_tuple(make):
    env = make(strategy="stop+tuple-3", reward_space="Cycles")
    env.reset()
    observation, reward, is_over, _, _ = env.step([env.passes["mem2reg"], env.stop, env.passes["gvn"]])
    assert is_over and env.spelled_passes() == ["mem2reg"] and observation.sum() == 1
    assert reward == env.observation["CyclesO0"] - env.observation["Cycles"] > 0


def test_the_appended_o3_is_part_of_the_state(make):
    env = make(strategy="o3", reward_space="CyclesO3")
    env.reset()
    assert env.multistep(["strip"] * 25)[1] == 1
    assert env.commandline().endswith("strip O3'")
    assert cli_json(*env.commandline().split()[1:3], "--passes", "O3")["cycles"] == env.observation["Cycles"]


def test_keywords_change_a_named_strategy(make):
    env = make(strategy="o3", episode_length=6, passes_per_step=2, rewards_per_episode=3)
    assert play(env) == ([2, 4, 6], 3) and env.spelled_passes()[-1] == "O3"


@given(ANY_STRATEGY)
def test_a_name_reads_back(strategy):
    assert find_strategy(strategy.name) == strategy


@settings(max_examples=60)
@given(ANY_STRATEGY, st.integers(0, 1000))
def test_any_combination_pays_the_cycles_saved_and_replays(make, strategy, seed):
    env = make(strategy=strategy, reward_space="Cycles", passes=["mem2reg", "gvn", "loop-rotate", "instcombine"])
    play(env, seed)
    assert env.episode_reward == env.observation["CyclesO0"] - env.observation["Cycles"]
    assert env.validate().okay()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"strategy": "tuples"}, "no strategy 'tuples'. Choose from base"),
        ({"strategy": "tuple-0"}, "positive whole number"),
        ({"strategy": ""}, "no strategy"),
        ({"stop_action": "yes"}, "True or False"),
        ({"reward_every": 2, "rewards_per_episode": 2}, "not both"),
        ({"strategy": "o3", "episode_length": None}, "need an `episode_length`"),
        ({"episode_lenght": 3}, "no setting 'episode_lenght'"),
    ],
)
def test_bad_settings_are_named(make, keywords, message):
    with pytest.raises(InputError, match=message):
        make(**keywords)


@pytest.mark.parametrize("action", [3, [1], [1, 2, 3], "ab", [[1], [2, 3]], [1, 45]])
def test_a_bad_tuple_changes_nothing(make, action):
    env = make(strategy="tuple-2")
    env.reset()
    with pytest.raises(InputError, match="an action is"):
        env.step(action)
    assert env.actions == []
