"""`train`, from Python and from the command line, and what it saves."""

import csv
import json
import signal
import struct
import subprocess
import sys
from statistics import fmean, geometric_mean

import numpy as np
import pytest
from support import COMMAND, KERNELS, cli, cli_json, outcome, report, wait_until

from hls_gym import InputError
from hls_gym.cli.learning_options import AGENTS
from hls_gym.cli.recommend import GOAL_NAMES
from hls_gym.files import locked
from hls_gym.learning import load_policy, train
from hls_gym.learning.agents import DEFAULTS
from hls_gym.learning.recommender import GOALS
from hls_gym.learning.runs import load_run
from hls_gym.policies import archive

CRC = "kernels-v0/crc32"
pytestmark = pytest.mark.usefixtures("_keep_the_worker")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a run")
    return folder, train(CRC, "tuple-2+length-10", iterations=30, folder=folder)


@pytest.mark.parametrize("agent", ["ppo", "pg", "dqn"])
def test_an_agent_learns(agent):
    curve = train(CRC, "length-6", agent, iterations=50).run.curve
    assert fmean(p.mean_reward for p in curve[-5:]) > 1.5 * fmean(p.mean_reward for p in curve[:2])


def test_ppo_beats_random_search_at_an_equal_number_of_evaluations():
    def ratio(agent):
        results = [train(f"kernels-v0/{name}", agent=agent, evaluations=400) for name in ("crc32", "rle", "histogram")]
        assert {result.run.last.evaluations for result in results} == {400}
        return geometric_mean(result.metrics.cycle_ratio for result in results)

    assert ratio("ppo") > ratio("random")


@pytest.mark.parametrize("agent", DEFAULTS)
def test_neither_resuming_nor_the_number_of_cores_changes_a_run(tmp_path, agent, service):
    strategy = "history+tuple-2+stop+rewards-2+length-12"
    whole = train(CRC, strategy, agent, iterations=8, jobs=3).run
    train(CRC, strategy, agent, iterations=3, jobs=1, folder=tmp_path)
    assert outcome(train(CRC, strategy, agent, iterations=8, folder=tmp_path).run) == outcome(whole)
    best = whole.records[-1]
    assert report(service, *KERNELS["crc32"].source.files, passes=best.passes).cost.cycles == best.cost


def test_the_command_line_offers_every_agent_and_goal():
    assert list(AGENTS.choices) == list(DEFAULTS) and list(GOAL_NAMES.choices) == list(GOALS)


def test_every_reward_counts_against_the_budget():
    last = train(CRC, "rewards-all+length-6", evaluations=100).run.last
    assert (last.iteration, last.episodes, last.evaluations) == (2, 20, 120)


def test_a_policy_for_a_dataset_can_observe_the_program():
    names = ["kernels-v0/fir", CRC, "generator://csmith-v0/1"]
    result = train(names, "observe-AutophaseNorm-ActionHistogram+length-5", iterations=3)
    assert len(result.run.best()) == 3 and all(point.max_reward < 1 for point in result.run.curve)
    assert [len(order) for order in result.policy.orders("kernels-v0/sobel", 2)] == [5, 5]


def test_the_curves_are_saved_as_csv_and_for_tensorboard(trained):
    from tensorboardX.proto.event_pb2 import Event

    folder, result = trained
    means = [point.mean_reward for point in result.run.curve]
    assert [float(row["mean_reward"]) for row in csv.DictReader((folder / "curve.csv").open())] == means
    assert load_run(folder / "run.json") == result.run
    (file,) = (folder / "tensorboard").iterdir()
    data, logged = file.read_bytes(), []
    while data:
        (size,) = struct.unpack_from("Q", data)
        event, data = Event.FromString(data[12 : 12 + size]), data[16 + size :]
        logged += [value.simple_value for value in event.summary.value if value.tag == "mean_reward"]
    assert logged == pytest.approx(means)


def test_tune_applies_a_policy_with_neither_ray_nor_torch(trained, tmp_path):
    folder, result = trained
    without = "import sys; sys.modules.update(ray=None, torch=None); from hls_gym.cli import main; main()"
    arguments = ["tune", CRC, "--policy", folder / "policy.npz", "--max-area", "inf", "--json"]
    done = subprocess.run([sys.executable, "-c", without, *arguments], capture_output=True, cwd=tmp_path, check=True)
    tuned = json.loads(done.stdout)
    assert tuned["evaluations"] == len({result.policy.best_order, *map(tuple, result.policy.orders(CRC, 20))})
    assert tuned["cycles"] <= min(tuned["cycles_o3"], result.run.records[-1].cost)
    assert load_policy(folder).orders(CRC, 5) == result.policy.orders(CRC, 5)


def test_a_policy_is_a_function_of_an_environment(trained, make):
    policy = trained[1].policy
    env = make(**policy.env_settings)
    env.reset(seed=0)
    policy(env)
    assert len(env.actions) == 10 and env.episode_reward > 0


def test_tune_takes_a_suggestion_that_beats_o3():
    from hls_gym.search import tune

    found = tune("kernels-v0/sobel", evaluations=100, actions="autophase")
    assert tune("kernels-v0/sobel", evaluations=1, suggestions=[found.passes]).tuned == found.tuned != found.o3


@pytest.mark.parametrize("kill", [signal.SIGKILL, signal.SIGINT])
def test_the_same_command_resumes_after_a_kill(tmp_path, kill):
    arguments = ["train", CRC, "--strategy", "tuple-5", "--episode-length", "10", "--set", "lr=0.001"]
    process = subprocess.Popen([*COMMAND, *arguments, "--iterations", "100000"], cwd=tmp_path, stderr=subprocess.PIPE)
    (saved,) = wait_until(lambda: list(tmp_path.glob("runs/*/run.json")))
    process.send_signal(kill)
    assert b"Traceback" not in process.communicate()[1]
    before = load_run(saved).curve
    resumed = cli_json(*arguments, "--iterations", len(before) + 2, cwd=tmp_path)
    assert resumed["iterations"] == len(before) + 2 and load_run(saved).curve[:-2] == before
    assert load_policy(tmp_path / resumed["policy"]).env_settings["strategy"].endswith("length-10+tuple-5")


def test_a_folder_is_never_taken_from_another_run(tmp_path, write):
    source, folder = write(KERNELS["crc32"].source.files[0].read_text(), "my kernel.c"), tmp_path / "run"
    train(source, agent="random", iterations=1, folder=folder)
    saved = (folder / "checkpoint.npz").read_bytes()
    with pytest.raises(InputError, match="seed is 0, not 1"):
        train(source, agent="random", iterations=2, folder=folder, seed=1)
    with pytest.raises(InputError, match="strategy is base, not append"):
        train(source, agent="random", iterations=2, folder=folder, append_baseline=True)
    with locked(folder), pytest.raises(InputError, match="another hls-gym"):
        train(source, agent="random", iterations=2, folder=folder)
    source.write_text(source.read_text() + "int unused;")
    with pytest.raises(InputError, match="has changed since"):
        train(source, agent="random", iterations=2, folder=folder)
    assert (folder / "checkpoint.npz").read_bytes() == saved
    with pytest.raises(InputError, match=r"holds curve\.csv"):
        train(source, agent="random", folder=write("mine", "other/curve.csv").parent)


class Trap:
    def __reduce__(self):
        return sys.exit, ("a pickle was loaded",)


def test_a_file_that_is_no_policy_is_refused(trained, tmp_path, write):
    folder, _ = trained
    good = (folder / "policy.npz").read_bytes()
    np.savez(tmp_path / "pickled.npz", facts=np.array([Trap()]))
    for file in (tmp_path / "pickled.npz", folder / "checkpoint.npz", write(good[:-99], "cut"), write("", "empty")):
        with pytest.raises(InputError, match="is not a policy"):
            load_policy(file)
    with archive.opened(folder / "policy.npz", "policy", 1) as (facts, arrays):
        newer = write(archive.pack("policy", 2, {}, arrays), "newer")
        facts["env_settings"]["strategy"] = "base"
        unfit = write(archive.pack("policy", 1, facts, arrays), "unfit")
    with pytest.raises(InputError, match="Upgrade hls-gym"):
        load_policy(newer)
    with pytest.raises(InputError, match="does not fit"):
        load_policy(unfit).orders(CRC)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--strategy", "best"], "there is no strategy 'best'"),
        (["--observation", "Ir"], "an agent cannot observe Ir"),
        (["--set", "lr=-1"], "`lr` must be a number"),
        (["--set", "speed"], "Write NAME=NUMBER"),
        (["--iterations", "1", "--evaluations", "1"], "not both"),
        (["--episode-length", "1" + "0" * 400], "1 to 1,000 passes"),
        (["--ray-address", "local"], "a Ray address is HOST:PORT"),
        (["missing.c"], "no such file"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_files(tmp_path, arguments, message):
    done = cli("train", CRC, *arguments, cwd=tmp_path)
    assert done.returncode == 1 and done.stderr.startswith("error: ") and message in done.stderr
    assert not list(tmp_path.iterdir())
