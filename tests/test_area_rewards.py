"""The rewards that weigh area, and their setting `alpha`."""

import copy
import json
import math
import pickle

import pytest
from support import cli, cli_json

from hls_gym import InputError
from hls_gym.learning.plan import Plan, prepare

CRC = "kernels-v0/crc32"


def measure(env):
    return env.observation["Cycles"], env.observation["Area"]["logic"]


@pytest.mark.parametrize(
    ("name", "settings", "score"),
    [
        ("Area", {}, lambda cycles, area: 1 - area),
        ("AreaDelay", {}, lambda cycles, area: 1 - cycles * area),
        ("Impact", {}, lambda cycles, area: 1 - (cycles + area) / 2),
        ("Impact", {"alpha": 0.9}, lambda cycles, area: 0.9 * (1 - cycles) + 0.1 * (1 - area)),
        ("Impact", {"alpha": 0}, lambda cycles, area: 1 - area),
        ("Impact", {"alpha": 1}, lambda cycles, area: 1 - cycles),
    ],
)
def test_the_steps_add_up_to_the_score(make, name, settings, score):
    env = make(benchmark=CRC, reward_space=name, reward_every=1, **settings)
    env.reset()
    before = measure(env)
    assert env.reward[name] == 0
    paid = sum(env.step(env.action_space[action])[1] for action in ("mem2reg", "loop-rotate", "loop-unroll"))
    ratios = [now / then for now, then in zip(measure(env), before, strict=True)]
    assert 1 not in ratios and paid == pytest.approx(score(*ratios))
    assert env.validate().okay()


@pytest.mark.parametrize("alpha", [-0.1, 1.01, math.nan, "0.5", None])
def test_a_bad_alpha_is_refused(make, alpha):
    with pytest.raises(InputError, match="from 0 to 1"):
        make(alpha=alpha)


def test_copies_keep_alpha(make):
    env = make(benchmark=CRC, reward_space="Impact", alpha=0.2, reward_every=1)
    env.reset()
    copies = [env.fork(), copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    reward = env.step(env.action_space["mem2reg"])[1]
    for twin in copies:
        with twin:
            assert (twin.alpha, twin.step(env.action_space["mem2reg"])[1]) == (0.2, reward)


def test_a_run_records_only_what_bears_on_its_reward():
    def recorded(**settings):
        return Plan(prepare(CRC, **settings), agent="random").new_run().settings.keys() & {"alpha", "area_model"}

    assert recorded() == set()
    assert recorded(reward_space="AreaDelay") == {"area_model"}
    assert recorded(reward_space="Impact") == {"alpha", "area_model"}


@pytest.mark.parametrize("command", ["train", "study"])
def test_a_folder_belongs_to_one_alpha(tmp_path, command):
    arguments = (command, CRC, "--agent", "random", "--iterations", 1, "-j", 1, "-o", tmp_path, "--reward", "Impact")
    cli_json(*arguments, "--alpha", 0.9)
    assert {json.loads(path.read_text())["settings"]["alpha"] for path in tmp_path.rglob("run.json")} == {0.9}
    other = cli(*arguments, "--alpha", 0.1)
    assert other.returncode == 1 and "alpha" in other.stderr


def test_alpha_needs_its_reward(tmp_path):
    done = cli("train", CRC, "--alpha", 0.9, cwd=tmp_path)
    assert done.returncode == 1 and "Add --reward Impact" in done.stderr
