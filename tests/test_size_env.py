"""`llvm-size-speed-v0`: its graph, its rewards, its code generator, and its leaderboard."""

import bisect
import io
import json
import re
import runpy
import sys
from xml.etree import ElementTree

import gymnasium
import pytest
from elftools.dwarf.callframe import FDE
from elftools.elf.elffile import ELFFile
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st
from size_support import NATIVE, clang, output_of, size_of, tool
from support import ROOT, cli

from hls_gym import InputError
from hls_gym.envs.oz_graph import critical_nodes, dependence_graph, installed_pipeline, walks
from hls_gym.envs.size_actions import LATE_PASSES, PAPERS_SUBSEQUENCES, SPACES
from hls_gym.leaderboard.table import table_file
from hls_gym.leaderboard.validation import validate_all
from hls_gym.learning import load_policy, train
from hls_service.cpu.choices import CHOICES, OF_FILE
from hls_service.cpu.targets import AARCH64, X86
from hls_service.cpu.throughput import find_mca

NAME, BOARD = "llvm-size-speed-v0", ROOT / "leaderboard" / "size"
pytestmark = pytest.mark.usefixtures("_keep_the_worker")
both_targets = pytest.mark.parametrize("target", [X86, AARCH64], ids=lambda target: target.name)


def after(actions, file, target=X86):
    env = gymnasium.make(NAME, benchmark=file, passes=actions, target=target.name, episode_length=None)
    env.reward_space, env.observation_space = "Size", "ActionHistogram"
    env.reset()
    assert "error_type" not in env.multistep(actions)[-1]
    return env


def test_llvm_10s_sequence_has_the_papers_graph():
    passes = " ".join(PAPERS_SUBSEQUENCES).split()
    passes.remove("mem2reg")
    passes.insert(passes.index("globalopt") + 1, "mem2reg")
    passes.remove("barrier")
    graph = dependence_graph(passes)
    assert (len(passes), len(graph), len(graph.edges)) == (90, 54, 74)
    degrees = {node: graph.degree[node] for node in critical_nodes(graph)}
    assert degrees == {"simplifycfg": 11, "instcombine": 10, "loop-simplify": 8}
    assert len(walks(graph)) == 34


@given(st.text("abcdef", min_size=2, max_size=20), st.integers(1, 2))
def test_a_walk_follows_edges_from_one_critical_node_to_the_next(passes, degree):
    graph = dependence_graph(passes + passes[0])
    critical = critical_nodes(graph, degree := max(degree, *dict(graph.degree).values()))
    for first, *others in walks(graph, degree):
        assert first in critical and not set(others) & set(critical) and len(set(others)) == len(others)
        assert all(map(graph.has_edge, [first, *others], others)) and set(graph[[first, *others][-1]]) & set(critical)


def test_odg_draws_the_installed_pipeline(tmp_path):
    facts = json.loads(cli("odg", "--level=O3", "--degree=10", "--json", cwd=tmp_path).stdout)
    assert set(facts["nodes"]) == set(installed_pipeline("O3")) > set(installed_pipeline("Oz")) & {"inline", "gvn"}
    assert "instcombine" in facts["critical"] and min(facts["critical"].values()) >= 10
    labels = ElementTree.parse(tmp_path / "odg.svg").iter("{http://www.w3.org/2000/svg}text")
    assert [label.text for label in labels] == facts["nodes"]
    assert "The highest is" in cli("odg", "--degree=99", cwd=tmp_path).stderr


def test_gymnasiums_checker_accepts_it():
    with gymnasium.make(NAME, benchmark="kernels-v0/crc32", episode_length=3) as env:
        check_env(env)
        assert env.observation_space.shape == (300,)


@pytest.mark.parametrize("space", SPACES)
def test_every_action_of_a_space_runs_and_keeps_the_output(space, tmp_path):
    with gymnasium.make(NAME, passes=space) as env:
        actions = env.passes.names
    with after(actions, NATIVE / "other.c") as env:
        made = env.write_object(tmp_path / "other.o")
    assert output_of(X86, tmp_path, NATIVE / "main.c", made) == output_of(X86, tmp_path, *NATIVE.glob("*.c"))


@both_targets
def test_size_and_throughput_at_oz_are_those_of_the_real_tools(target, tmp_path):
    for kind in "cS":
        clang(target, "-Oz", f"-{kind}", NATIVE / "main.c", "-o", tmp_path / kind)
    report = tool(find_mca(), f"-mtriple={target.triple}", f"-mcpu={target.processor}", "-iterations=2", tmp_path / "S")
    with after(["sroa"], NATIVE / "main.c", target) as env:
        assert env.observation["SizeOz"] == size_of(tmp_path / "c")
        assert env.observation["ThroughputOz"] == float(re.search(r"RThroughput: (\S+)", report)[1])


def test_the_reward_is_the_papers_and_an_action_is_masked_once_used():
    with gymnasium.make(NAME, benchmark="kernels-v0/huffman", passes=["Oz", "reg2mem", "share-unwind"]) as env:
        env.reset()
        first = last = env.observation["Size"], env.observation["Throughput"]
        for action in range(3):
            assert env.action_masks().tolist() == [number >= action for number in range(3)]
            reward, now = env.step(action)[1], (env.observation["Size"], env.observation["Throughput"])
            size, speed = (min(max((a - b) / c, -0.2), 0.2) for a, b, c in zip(last, now, first, strict=True))
            assert reward == pytest.approx(10 * size + 5 * speed) and reward
            last = now
        assert env.reward["Size"] == pytest.approx(1 - last[0] / first[0])
        assert env.reward["Throughput"] == pytest.approx(1 - last[1] / first[1])
        assert env.validate().okay()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"target": "mips"}, "no target"),
        ({"passes": ["gvm"]}, "Did you mean 'gvn'"),
        ({"passes": ["outline@main"]}, "whole file"),
        ({"level": "O1"}, "no level"),
        ({"flags": "-ffunction-sections"}, "not supported"),
    ],
)
def test_a_bad_setting_is_named(setting, message):
    with pytest.raises(InputError, match=message), gymnasium.make(NAME, **setting) as env:
        env.reset()


_IN_A_FUNCTION = st.builds(
    "{}@{}".format,
    st.sampled_from([name for name in CHOICES if name not in OF_FILE]),
    st.sampled_from(["main", "pick"]),
)


@both_targets
def test_any_choices_keep_the_output(target, tmp_path):
    clang(target, "-Oz", "-c", NATIVE / "other.c", "-o", other := tmp_path / "other.o")
    expected = output_of(target, tmp_path, NATIVE / "main.c", other)

    @settings(max_examples=8)
    @given(st.lists(st.sampled_from([*CHOICES, *LATE_PASSES]) | _IN_A_FUNCTION, min_size=10, max_size=30, unique=True))
    def check(actions):
        with after(["Oz", *actions], NATIVE / "main.c", target) as env:
            assert output_of(target, tmp_path, env.write_object(tmp_path / "main.o"), other) == expected

    check()


@pytest.mark.parametrize("choice", ["no-lsr", "no-machine-licm", "no-instcombine", "no-indvars"])
def test_a_choice_for_one_function_changes_only_that(choice, write):
    body = "(int *a, int n) { for (int i = 0; i < n; i++) a[i * 3] = put(a[i] * 2 * 4 + 123456789, i, 1e9); }\n"
    file, bodies = write(f"int put(int, int, double);\nvoid f{body}void g{body}"), []
    for actions in (["Oz"], ["Oz", f"{choice}@g"], ["Oz", choice, f"{choice}@f"]):
        with after(actions, file) as env:
            bodies.append(re.findall(r"^[fg]:.*?\.Lfunc_end", env.observation["Asm"], re.DOTALL | re.MULTILINE))
    plain, changed, reversed_in_f = bodies
    assert plain[0] == changed[0] and plain[1] != changed[1] and changed == reversed_in_f


def unwinding_rules(program):
    """For every address, and the number of records."""
    entries = ELFFile(io.BytesIO(program.read_bytes())).get_dwarf_info().EH_CFI_entries()
    records, rules = [entry for entry in entries if isinstance(entry, FDE)], {}
    for record in records:
        rows, start = record.get_decoded().table, record["initial_location"]
        for address in range(start, start + record["address_range"]):
            row = rows[max(bisect.bisect([it["pc"] for it in rows], address) - 1, 0)]
            rules[address] = {name: repr(rule) for name, rule in row.items() if name != "pc"}
    return rules, len(records)


@both_targets
def test_shared_records_unwind_every_address_as_before(target, tmp_path):
    found = []
    for actions in (["Oz"], ["Oz", "share-unwind"]):
        with after(actions, NATIVE / "throwing.cpp", target) as env:
            output = output_of(target, tmp_path, env.write_object(tmp_path / "throwing.o"))
        found.append((output, *unwinding_rules(tmp_path / "program")))
    (output, rules, records), (shared_output, shared_rules, shared_records) = found
    assert output == shared_output == "early\nlate\n" + "unwound\n" * 4 + "2049\n"
    assert rules.items() <= shared_rules.items() and shared_records < records


@settings(max_examples=12)
@given(st.sampled_from([7, 8, 15, 16, 31, 32, 40]), st.booleans(), st.booleans(), st.randoms(use_true_random=True))
def test_a_narrowed_table_holds_the_same_values(tmp_path_factory, bits, is_signed, escapes, random):
    low, folder = -(1 << bits) * is_signed, tmp_path_factory.mktemp("table")
    values = [low, (1 << bits) - 1, *(random.randrange(low + 1, 1 << bits) for _ in range(62))]
    (file := folder / "table.c").write_text(
        f"#include <stdio.h>\nstatic const long t[64] = {{{str(values)[1:-1]}}};\n"
        f"const long *kept = {'t' if escapes else 0};\n"
        'int main() { for (int i = 0; i < 63; i++) printf("%ld %ld\\n", t[i], (t + 1)[i]); }'
    )
    with after(["Oz", "narrow-tables"], file) as env:
        assert (env.observation["Size"] < env.observation["SizeOz"]) == (bits + is_signed <= 32 and not escapes)
        printed = output_of(X86, folder, env.write_object(folder / "table.o"))
    assert printed.split()[::2] == list(map(str, values[:-1])) and printed.split()[1::2] == list(map(str, values[1:]))


def test_double_dqn_trains_a_policy_that_remembers_its_start(tmp_path):
    rules = {"passes": "share-unwind no-lsr sink", "start": "Oz", "episode_length": 2}
    train("kernels-v0/crc32", agent="dqn", environment=NAME, iterations=2, episodes=2, folder=tmp_path, jobs=1, **rules)
    first, *others = load_policy(tmp_path, NAME).orders("kernels-v0/fir")[0]
    assert first == "Oz" and len(set(others)) == 2


def test_the_leaderboards_rows_are_true_and_its_scripts_make_more(monkeypatch, tmp_path):
    path, text = table_file(BOARD / "results" / "kernels-v0")
    assert path.read_text() == text
    for script in BOARD.glob("*.py"):
        assert script.stem in text
        monkeypatch.setattr(sys, "argv", [str(script), "--programs=1", f"-o{tmp_path / script.stem}.csv"])
        with pytest.raises(SystemExit, match="0"):
            runpy.run_path(str(script), run_name="__main__")
    assert [verdict.faults for verdict in validate_all([tmp_path])] == [[]] * 4
