"""gcc-reorder-v0."""

import os
import pickle
import runpy
import shlex
import sys

import gymnasium
import numpy as np
import pytest
from gcc_support import COMPILERS, sh
from gymnasium.utils.env_checker import check_env
from support import ROOT, cli, cli_json

from hls_gym import InputError
from hls_gym.leaderboard.validation import validate_all
from hls_gym.learning import STRATEGIES, study, train, write_report
from hls_gym.search.gcc_genetic import genetic_order
from hls_service.gcc.embedding import RANK, embed
from hls_service.gcc.features import COUNT_NAMES, Graph

NAME, BOARD = "gcc-reorder-v0", ROOT / "leaderboard" / "gcc"


def make(**settings):
    env = gymnasium.make(NAME, **settings)
    env.reset(seed=0)
    return env


def play(env, seed=0):
    env.action_space.seed(seed)
    while not (result := env.step(env.action_space.sample()))[2]:
        pass
    return result


def test_gymnasiums_checker_passes_and_every_observation_is_in_its_space():
    check_env(make(episode_length=5), skip_render_check=True)
    env = make()
    env.step(env.action_space["gimple:fre"])
    for name, space in env.observation.spaces.items():
        value = env.observation[name]
        assert space.contains(value if isinstance(value, str) else np.asarray(value)), name
    parts = [env.observation[name] for name in ("Autophase", "ControlFlowEmbedding", "ValueFlowEmbedding")]
    assert list(map(len, parts)) == [47, 50, 50] and np.array_equal(np.concatenate(parts), env.observation["Embedding"])


def test_it_needs_no_llvm():
    done = cli("gcc", "measure", "kernels-v0/fir", "--passes", "O2", env={**os.environ, "HLS_GYM_LLVM": "/nowhere"})
    assert "+0.00%" in done.stdout, done.stderr


@pytest.mark.parametrize("target", ["native", "aarch64", "newer"])
def test_the_size_is_that_of_a_plain_compile_with_the_order_file(target, tmp_path):
    env = make(compiler=COMPILERS[target][0], benchmark="kernels-v0/huffman")
    source = env.benchmark.source.files[0]

    def size(*flags):
        sh(f"{env.gcc.driver} -O2 {' '.join(flags)} -c {source} -o x.o", tmp_path)
        return int(sh("size x.o", tmp_path).stdout.splitlines()[1].split()[0])

    assert env.observation["Size"] == env.observation["SizeO2"] == size()
    _, reward, *_ = play(env)
    (tmp_path / "order").write_bytes(env.order_file())
    now, before = (np.array([env.observation[f"{name}{end}"] for name in ("Size", "Runtime")]) for end in ("", "O2"))
    assert now[0] == size(f"-fplugin={env.gcc.plugin}", "-fplugin-arg-hls_gym-order=order") != before[0]
    assert reward == pytest.approx(1 - now[0] / before[0] - max(now[1] / before[1] - 1, 0))


def test_the_default_order_and_the_baseline_earn_nothing():
    env = make(episode_length=None)
    before = env.observation["Asm"]
    assert env.multistep(env.default_order)[1] == 0 and env.observation["Asm"] == before
    env = make(stop_action=True, append_baseline=True)
    assert env.step(env.stop)[1:3] == (0, True)


def test_the_mask_shows_the_rules_and_an_invalid_action_has_no_effect():
    env = make(stop_action=True)
    assert env.action_masks().all() and len(env.action_masks()) == env.action_space.n
    env.multistep(["gimple:loop", "ipa:modref"])
    forbidden = {env.action_space.names[at] for at in np.flatnonzero(~env.action_masks())}
    assert forbidden == {
        *(f"gimple:{n}" for n in ("loop", "sra", "bswap")),
        *(f"ipa:{n}" for n in ("icf", "devirt", "cp", "sra", "modref")),
    }
    assert env.step("gimple:sra")[-1]["action_had_no_effect"]
    assert len(make(passes_per_step=3).action_masks()) == 3 * len(env.passes.names)


def test_the_counts_are_those_of_the_gimple(write):
    env = make(benchmark=write("volatile int x; int main(void) { if (x) x = x * 3; return 0; }"))
    counts = dict(zip(COUNT_NAMES, env.observation["Autophase"], strict=True))
    wanted = {
        "Functions": 1,
        "Blocks": 3,
        "Edges": 3,
        "CriticalEdges": 1,
        "Load": 2,
        "Store": 1,
        "Mul": 1,
        "Branch": 1,
        "Return": 1,
    }
    assert counts.items() >= wanted.items() and "* 3" in env.observation["Ir"]


def test_the_embedding_is_the_papers_formula():
    rng = np.random.default_rng(1)
    edges = [(a, int(b)) for a in range(30) for b in rng.choice(30, rng.integers(1, 4), replace=False)]
    matrix = np.zeros((30, 30))
    matrix[tuple(np.array(edges).T)] = 1
    matrix /= matrix.sum(1, keepdims=True)
    left, values, right = np.linalg.svd(sum(np.linalg.matrix_power(0.8 * matrix, power) for power in (1, 2, 3)))
    halves = [side[:, :RANK] * np.sqrt(values[:RANK]) for side in (left, right.T)]
    wanted = np.concatenate([np.linalg.svd(half - half.mean(0))[2][0] for half in halves])
    assert np.abs(embed(Graph(30, edges))) == pytest.approx(np.abs(wanted), abs=1e-4)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_strategy_plays_and_validates(strategy):
    env = make(strategy=strategy, episode_length=10)
    play(env)
    assert env.validate().okay()


def test_a_state_replays_from_its_command_and_in_another_process():
    env = make()
    _, reward, *_ = play(env, seed=3)
    assert cli_json(*shlex.split(env.commandline())[1:])["reward"] == reward
    assert pickle.loads(pickle.dumps(env)).observation["Size"] == env.observation["Size"]


def test_an_order_that_changes_the_output_is_punished(write):
    source = write("""static int known(int x) { return __builtin_constant_p(x); }
        int main(void) { int sum = 0; for (int i = 0; i < 3; i++) sum += i; return known(sum); }""")
    env = make(benchmark=source, episode_length=2)
    _, reward, is_over, _, info = env.multistep(["early:dse", "gimple:dce"])
    assert (reward, is_over, info["error_type"]) == (-1, True, "Miscompile")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("int main( {", "program.c:1"),
        ("int f(void) { return 0; }", "main"),
        ("int main(void) { return *(volatile int *)0; }", "crashes"),
        ('#include <stdio.h>\n#include <unistd.h>\nint main(void) { printf("%d", getpid()); }', "varies by itself"),
    ],
)
def test_a_bad_program_is_refused_at_reset(write, text, message):
    with pytest.raises(InputError, match=message):
        make(benchmark=write(text))


def test_an_edited_file_is_compiled_again(write):
    env = make(benchmark=write(b"\xef\xbb\xbf/* caf\xe9 */\r\nint main(void) { return 0; }\r\n", "a b.c"))
    before = env.observation["Size"]
    write('#include <stdio.h>\nint main(void) { puts("longer"); }', "a b.c")
    env.reset()
    assert env.observation["Size"] > before


@pytest.mark.parametrize("agent", ["ppo", "dqn"])
def test_agents_train_and_take_valid_actions_only(agent, tmp_path):
    passes = "gimple:loop gimple:sra gimple:fre ipa:icf ipa:modref"
    result = train(
        "kernels-v0/fir", "length-6", agent, iterations=3, episodes=4, environment=NAME, passes=passes, folder=tmp_path
    )
    assert all(map(make().is_valid, result.policy.orders("kernels-v0/crc32", 10)))
    assert len(cli_json("gcc", "measure", "kernels-v0/crc32", "--policy", tmp_path)["passes"]) == 6
    assert f"is a policy for {NAME}" in cli("tune", "kernels-v0/fir", "--policy", tmp_path).stderr


def test_a_study_speaks_of_bytes(tmp_path):
    study("kernels-v0/fir", tmp_path, ["length-5"], ["random"], iterations=2, episodes=2, jobs=1, environment=NAME)
    write_report(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "penalised bytes" in page and "cycles" not in page and "-O3" not in page


def test_the_genetic_algorithm_beats_o2():
    env = make(benchmark="kernels-v0/huffman", episode_length=None)
    order = genetic_order(env, population=8, stale_generations=3)
    assert env.is_valid(order) and env.multistep(order)[1] > 0


def test_the_leaderboards_rows_are_true_and_its_scripts_make_more(monkeypatch, tmp_path):
    scripts = sorted(BOARD.glob("*.py"))
    assert [path.stem for path in sorted(BOARD.glob("results/kernels-v0/*.csv"))] == [path.stem for path in scripts]
    monkeypatch.setattr("hls_gym.search.gcc_genetic.evolve", lambda lists, *_, **__: tuple(lists[1][1:]))
    for script in scripts:
        output = tmp_path / f"{script.stem}.csv"
        monkeypatch.setattr(sys, "argv", [str(script), "--programs=1", "--evaluations=1", "-j1", f"-o{output}"])
        with pytest.raises(SystemExit, match="0"):
            runpy.run_path(str(script), run_name="__main__")
    assert [verdict.faults for verdict in validate_all([tmp_path, BOARD / "results"])] == [[]] * 2 * len(scripts)
