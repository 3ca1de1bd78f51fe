"""A top function and a project, through each command, the environment and datasets."""

import json
import shlex
import shutil

import pytest
from support import ROOT, cli, cli_json

from hls_gym.benchmarks import Datasets, find_benchmark, find_benchmarks, make_benchmark
from hls_gym.benchmarks.store import INDEX
from hls_gym.search import tune
from hls_service.errors import InputError

KERNEL = """
static int twice(int x) { return 2 * x; }
void kernel_scale(int *a) {
  each: for (int i = 0; i < 32; i++) a[i] = twice(a[i]) + OFFSET;
}
"""
TESTBENCH = """#include <stdio.h>
#include <stdlib.h>
void kernel_scale(int *);
int main(int argc, char **argv) {
  int a[32] = {0};
  if (fscanf(fopen("seed.txt", "r"), "%d", a) != 1) return 1;
  for (int n = argc > 1 ? atoi(argv[1]) : 1; n; n--) kernel_scale(a);
  printf("%d\\n", a[0]);
}
"""
SCRIPT = """open_project scale
set_top kernel_scale
add_files src/scale.c -cflags "-DOFFSET=1"
add_files -tb {tb/main.c data/seed.txt}
create_clock -period 100MHz
set_directive_unroll -factor 4 kernel_scale/each
set_directive_inline twice
set_directive_pipeline kernel_scale/each
exec touch ran
csim_design -argv "3"
"""


@pytest.fixture
def project(write):
    for name, text in {"src/scale.c": KERNEL, "tb/main.c": TESTBENCH, "data/seed.txt": "5"}.items():
        write(text, f"my project/{name}")
    return write(SCRIPT, "my project/run_hls.tcl").parent


def test_the_example_tunes_and_its_files_reproduce_the_result(tmp_path):
    tuned = cli_json("tune", ROOT / "examples/fir", "--evaluations", 30, cwd=tmp_path)
    assert tuned["top"] == "fir" and tuned["folder"] == "fir-tuned" and tuned["cycles"] <= tuned["cycles_o3"]
    assert len(tuned["call_cycles"]) == 3 and sum(tuned["call_cycles"]) == tuned["cycles"]
    assert f"CYCLES = 64'd{tuned['cycles']};" in (tmp_path / "fir-tuned/verilog/test/testbench.v").read_text()
    again = cli_json("cycles", tmp_path / "fir-tuned/optimised.ll", ROOT / "examples/fir/fir_test.cpp", "--top", "fir")
    assert again["call_cycles"] == tuned["call_cycles"] and again["output"].startswith("largest error")


def test_a_script_gives_everything_and_options_override_it(project):
    found = cli_json("cycles", project)
    assert (found["output"], found["clock_ns"], len(found["call_cycles"])) == ("47\n", 10, 3)
    assert found["not_modelled"] == ["pipeline"] and not (project / "ran").exists()
    assert list(found["functions"]) == ["kernel_scale"]
    assert found["functions"]["kernel_scale"]["loops"][0]["iterations"] == 3 * 8
    changed = cli_json("cycles", project / "run_hls.tcl", "--tb-args", "1", "--clock-ns", 4, "-DOFFSET=2")
    assert (changed["output"], changed["clock_ns"]) == ("12\n", 4)


def test_a_directive_that_names_nothing_gets_a_warning(project):
    (project / "run_hls.tcl").write_text(SCRIPT.replace("4 kernel_scale/each", "4 kernel_scale/eahc"))
    assert "the kernel has no kernel_scale/eahc, so its unroll directive does nothing" in cli("cycles", project).stderr


def test_a_failing_testbench_fails_the_command(project):
    (project / "data/seed.txt").write_text("five")
    done = cli("tune", project, cwd=project)
    assert (done.returncode, done.stderr) == (1, "error: the testbench fails (exit status 1).\n")
    assert not list(project.glob("*-tuned"))


def test_a_file_that_the_project_forgets_is_found_beside_the_others(project, write):
    write("int atoi3(void) { return 3; }", "my project/tb/support.c")
    write("int main(void) { return atoi3(); }", "my project/tb/generate.c")
    write(TESTBENCH.replace("atoi(argv[1])", "atoi3()"), "my project/tb/main.c")
    done = cli("cycles", project)
    assert done.stderr == "warning: run_hls.tcl does not list support.c, but needs it.\n" and "3 calls" in done.stdout


def test_the_environment_replays_from_one_line(project, make):
    env = make(benchmark=project, tb_args="2", episode_length=3).unwrapped
    env.reset()
    reward = sum(env.step(env.action_space[name])[1] for name in ("sroa", "instcombine", "gvn"))
    assert reward > 0 and env.clock_ns == 10 and env.observation["CallCycles"].sum() == env.observation["Cycles"]
    assert len(env.observation["CallCycles"]) == 2 and env.observation["Autophase"].any()
    assert cli_json(*shlex.split(env.commandline())[1:])["cycles"] == env.observation["Cycles"]
    assert make(episode_length=3).unwrapped.validate(env.state).okay()


@pytest.mark.parametrize("options", [{}, {"top": "a*"}, {"tb_args": ""}, {"tb_args": ["a b", "&c=?"], "defines": "N"}])
def test_a_uri_names_all_of_a_project(project, options):
    benchmark = make_benchmark([project, project / "extra.c"], **options)
    assert find_benchmark(benchmark.uri).source == benchmark.source


def test_training_runs_the_testbench_once(project, tmp_path):
    count = tmp_path / "count"
    main = project / "tb/main.c"
    main.write_text(main.read_text().replace("int a[32]", f'system("echo x >> {count}"); int a[32]'))
    trained = cli_json("train", project, "--top", "kernel_*", "--iterations", 1, "--episode-length", 4, cwd=tmp_path)
    assert count.read_text() == "x\n" and "top=kernel_*" in next(iter(trained["best"]))
    tuned = cli_json("tune", project, "--policy", trained["folder"], cwd=tmp_path)
    assert count.read_text() == "x\nx\n" and tuned["clock_ns"] == 10


def test_a_dataset_finds_projects_and_takes_a_pattern(project, write, tmp_path, make):
    plain = KERNEL.replace("OFFSET", "1") + "int main(void) { int *a = calloc(32, 4); kernel_scale(a); }"
    write("#include <stdlib.h>\n" + plain, "plain/plain.c")
    write(SCRIPT.replace("kernel_scale\n", "[exec cat top]\n"), "broken/run_hls.tcl")
    added = cli("datasets", "add", "tops", tmp_path)
    assert "a project is left out: broken/run_hls.tcl:2" in added.stderr
    shutil.rmtree(project)
    try:
        dataset = Datasets()["tops"]
        assert list(dataset.contents().programs) == ["my project", "plain"]
        assert list(dataset.problems()) == ["plain"]
        assert tune("tops/my project", evaluations=2).program.clock_ns == 10
        assert cli_json("datasets", "list", "tops", "--top", "kernel_*")["usable"] == 2
        env = make(benchmarks="tops", top="kernel_*").unwrapped
        uris = {env.reset(seed=seed)[1]["benchmark"] for seed in range(8)}
        assert uris == {"benchmark://tops/my project?top=kernel_*", "benchmark://tops/plain?top=kernel_*"}
        assert all(find_benchmark(uri).source.top == "kernel_*" for uri in uris)
        with pytest.raises(InputError, match="only HLS projects"):
            find_benchmarks("tops", with_data=False)
        assert not Datasets().add("tops", tmp_path, top="kernel_*").problems()
    finally:
        Datasets().remove("tops")


def test_a_dataset_of_the_first_format_opens(write, tmp_path):
    write("int main(void) { return N; }", "one.c")
    dataset = Datasets().add("first-format", tmp_path, defines="N=1")
    try:
        index, source = dataset.folder.parent / INDEX, dataset["one"].source
        programs = {"one": {"files": ["files/one.c"], "I": [], "D": ["N=1"]}}
        index.write_text(json.dumps({**json.loads(index.read_text()), "format": 1, "programs": programs}))
        assert Datasets()["first-format"]["one"].source == source
    finally:
        Datasets().remove("first-format")
