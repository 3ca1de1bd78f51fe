"""The back end for a real LegUp, against stand-ins for its tools."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support import COMMAND, cli, cli_json, is_gone, wait_until

from hls_gym import InputError, ToolError

SQUARES = """int printf(const char *, ...);
    volatile int n = 3;
    int square(int x) { return x * x; }
    int main(void) { int s = 0; for (int i = 0; i < n; i++) s += square(i);
    printf("%d", s); printf("!\\n"); return 4; }"""


@pytest.fixture
def legup(tmp_path, monkeypatch):
    root = tmp_path / "Leg Up"
    script = f"#!{sys.executable} -S\n" + Path(__file__).with_name("legup_stand_in.py").read_text()
    files = dict.fromkeys((f"llvm/Release+Asserts/bin/{t}" for t in ("clang-3.5", "opt", "llvm-link", "llc")), script)
    files |= dict.fromkeys(("llvm/Release+Asserts/lib/LLVMLegUp.so", "examples/legup.tcl"), "")
    files |= dict.fromkeys(("examples/lib/llvm/liblegup.bc", "examples/lib/llvm/libm.bc"), "")
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        (root / name).chmod(0o755)
    monkeypatch.setenv("LEGUP_PATH", str(root))
    return root


def calls(legup):
    return [json.loads(line) for line in (legup / "log").read_text().splitlines()]


def test_cycles_are_the_traced_states_and_calls(legup, write):
    answer = cli_json("cycles", write(SQUARES), "--backend", "legup", "--passes", "mem2reg", "--clock-ns", 7.5)
    assert (answer["output"], answer["exit_code"]) == ("5!\n", 4)
    assert list(answer["blocks"]["square"].values()) == [{"states": 2, "count": 3}]
    assert [block["count"] for block in answer["blocks"]["main"].values()] == [1, 4, 3, 3, 1]
    assert answer["cycles"] == (1 + 4 * 5 + 3 * 3 + 3 * 2 + 3) + 3 * 2 + 3
    assert answer["area"]["dsps"] == 3
    assert (legup / "clock.tcl").read_text() == "set_parameter CLOCK_PERIOD 7.5\n"


def test_the_tools_run_in_the_documented_order(legup, write):
    cli_json("cycles", write(SQUARES), "--backend", "legup", "--passes", "module(scalarrepl,function-attrs) O3")
    compile_call, *others = calls(legup)
    assert {"-m32", "-O0", "-fno-builtin", str(legup / "examples/lib/include")} <= set(compile_call[2])
    config = f"-legup-config={legup}/examples/legup.tcl -legup-config=clock.tcl"
    opt = f"opt -load={legup}/llvm/Release+Asserts/lib/LLVMLegUp.so {config}"
    last = [call for call in others if call[1] == others[-1][1]]
    assert [" ".join([tool, *(a for a in arguments[:-2] if a[0] in "-/")]) for tool, _, arguments in last] == [
        "opt -scalarrepl -functionattrs -O3",
        *(f"{opt} {passes}" for passes in ("-std-link-opts", "-legup-prelto", "-std-link-opts")),
        f"llvm-link {legup}/examples/lib/llvm/liblegup.bc {legup}/examples/lib/llvm/libm.bc",
        "opt -internalize-public-api-list=main -internalize -globaldce",
        f"{opt} -instcombine -std-link-opts",
        f"{opt} -basicaa -loop-simplify -indvars2 -loop-pipeline",
        f"{opt} -instcombine",
        f"llc {config} -march=v",
        f"{opt} -legup-track-bb",
        "llc -march=x86 -mattr=+sse2",
    ]


def test_the_environment_is_the_same(legup, write, make):
    main, other = write(SQUARES.replace("{ return x * x; }", ";")), write("int square(int x) { return x * x; }", "b.c")
    env = make(backend="legup", observation_space="AutophaseDict", episode_length=1)
    before, _ = env.reset(env.make_benchmark([main, other]))
    after, reward, *_ = env.step(env.action_space["mem2reg"])
    assert before["NumAllocaInst"] > after["NumAllocaInst"] == 0 and 0 < reward < 1
    assert "--backend legup" in env.commandline() and env.validate().okay()
    assert env.observation["Schedule"]["square"] and "@square" in env.observation["Ir"]
    with pytest.raises(InputError, match="no such pass"):
        make(backend="legup", benchmark=write(SQUARES), passes=["nonsense"]).reset()
    with pytest.raises(InputError, match="without parameters"):
        make(backend="legup", benchmark=write(SQUARES), passes=["load=other.so"]).reset()


def test_tuning_in_parallel_leaves_nothing_behind(legup, write, tmp_path):
    result = cli_json("tune", write(SQUARES), "--backend", "legup", "--evaluations", 4, "-j", 2, cwd=tmp_path)
    assert result["cycles"] <= result["cycles_o3"] < result["cycles_o0"] and result["backend"] == "legup"
    folders = {Path(folder) for tool, folder, _ in calls(legup) if tool == "llc"}
    assert len({folder.parent for folder in folders}) == 2
    assert not any(folder.parent.exists() for folder in folders)


@pytest.mark.parametrize(
    ("behaviour", "timeout", "error_type"),
    [("crash", None, "CompilerCrash"), ("hang", 2, "CompilerTimeout"), ("miscompile", None, "Miscompile")],
)
def test_a_failure_ends_only_the_episode(legup, write, make, behaviour, timeout, error_type):
    (legup / "behaviour").write_text(behaviour)
    env = make(backend="legup", benchmark=write(SQUARES), episode_length=1, timeout=timeout)
    env.reset()
    assert env.step(env.action_space["sink"])[-1]["error_type"] == error_type
    assert not Path(calls(legup)[-1][1]).exists()
    env.reset()
    assert env.observation["Cycles"] > 0


def test_no_tool_or_file_outlives_a_killed_parent(legup, write, tmp_path):
    (legup / "behaviour").write_text("hang")
    (scratch := tmp_path / "scratch").mkdir()
    command = [*COMMAND, "cycles", write(SQUARES), "--backend", "legup", "--passes", "sink"]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(scratch)}) as parent:
        wait_until(lambda: (legup / "log").exists() and "-sink" in (legup / "log").read_text())
        descendants = psutil.Process(parent.pid).children(recursive=True)
        assert len(descendants) == 2 and list(scratch.iterdir())
        parent.send_signal(signal.SIGKILL)
    wait_until(lambda: all(map(is_gone, descendants)), seconds=5)
    assert list(scratch.iterdir()) == []


def test_without_legup_it_names_the_built_in_back_end(legup, make, monkeypatch):
    (legup / "llvm/Release+Asserts/bin/llc").unlink()
    with pytest.raises(ToolError, match=r"needs llc.*built-in back end"):
        make(backend="legup")
    monkeypatch.delenv("LEGUP_PATH")
    done = cli("cycles", "kernels-v0/fir", "--backend", "legup")
    assert done.returncode == 1 and "set LEGUP_PATH" in done.stderr and "built-in back end" in done.stderr


def test_the_three_examples_are_a_dataset(legup, write, make):
    env = make(backend="legup")
    with pytest.raises(InputError, match="LEGUP_PATH"):
        env.reset("legup-v0/qsort")
    for name, file in (("matrixmultiply", "matrixmultiply"), ("dhrystone", "dry"), ("qsort", "qsort"), ("more", "a")):
        write(SQUARES, f"Leg Up/examples/{name}/{file}.c")
    names = [uri.rpartition("/")[2] for uri in env.datasets["legup-v0"].benchmark_uris()]
    assert sorted(names) == ["dhrystone", "matrixmultiply", "qsort"]
    env.reset("legup-v0/dhrystone")
    assert env.observation["Cycles"] > 0
