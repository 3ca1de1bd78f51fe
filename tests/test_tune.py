"""`hls-gym tune` and the search behind it."""

import json
import signal
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import COMMAND, KERNELS, busy_workers, cli, cli_json, is_gone, report

from hls_gym.search import tune
from hls_gym.search.shorten import shorten

SOBEL = "kernels-v0/sobel"


def test_the_result_is_better_and_replays(tmp_path, service):
    result = cli_json("tune", SOBEL, "--evaluations", 150, "-o", tmp_path / "new" / "folder")
    folder, passes = tmp_path / "new" / "folder", result["passes"]
    assert result["cycles"] < result["cycles_o3"] < result["cycles_o0"]
    assert result["evaluations"] == 150 and result["area_ratio"] <= 1.5
    replay = cli_json("cycles", SOBEL, "--passes", (folder / "passes.txt").read_text())
    assert (replay["cycles"], replay["area"]) == (result["cycles"], result["area"])
    assert cli_json("cycles", folder / "optimised.ll")["cycles"] == result["cycles"]
    assert json.loads((folder / "result.json").read_text()).items() <= result.items()
    for at in range(len(passes)):  # every pass is needed
        cycles, area = report(service, *KERNELS["sobel"].source.files, passes=passes[:at] + passes[at + 1 :]).cost
        is_too_large = area.logic > 1.5 * result["area_o3"]["logic"]
        assert is_too_large or (cycles, area.logic) > (result["cycles"], result["area"]["logic"])


def test_the_same_seed_gives_the_same_result_on_any_number_of_cores():
    first, second = (tune("kernels-v0/huffman", evaluations=120, seed=3, jobs=jobs) for jobs in (1, 3))
    assert first == second


@pytest.mark.parametrize("name", ["sobel", "matmul_int", "cordic"])
def test_it_stays_within_the_area_and_never_loses_to_o3(name):
    result = tune(f"kernels-v0/{name}", evaluations=60, max_area=1)
    assert result.area_ratio <= 1 and result.tuned.cycles <= result.o3.cycles


def test_the_table_and_a_new_folder_each_time(tmp_path):
    for folder in ("fir-tuned", "fir-tuned-2"):
        done = cli("tune", "kernels-v0/fir", "--seconds", 0.5, cwd=tmp_path)
        assert done.stdout.split()[:3] == ["unoptimised", "-O3", "tuned"]
        assert sorted(path.name for path in (tmp_path / folder).iterdir()) == [
            "optimised.ll",
            "passes.txt",
            "result.json",
            "verilog",
        ]


def test_ctrl_c_keeps_the_best_so_far(tmp_path):
    command = [*COMMAND, "tune", SOBEL, "--seconds", "1000", "-j", "2", "--json", "-o", tmp_path]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        workers = busy_workers(process.pid, 2, cpu_seconds=2)
        for _ in range(10):  # as an impatient user would
            process.send_signal(signal.SIGINT)
            time.sleep(0.005)
        result = json.loads(process.communicate(timeout=60)[0])
    assert process.returncode == 0 and result["interrupted"] and result["cycles"] < result["cycles_o3"]
    assert (tmp_path / "optimised.ll").exists() and all(map(is_gone, workers))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--seconds", 1, "--evaluations", 1], "not both"),
        (["--seconds", 0], "must be positive"),
        (["--max-area", 0.5], "at least 1"),
        (["-o", "optimised.ll/sub"], "not a writable folder"),
        (["-o", "."], "would overwrite optimised.ll"),
    ],
)
def test_bad_arguments(write, tmp_path, arguments, message):
    path = write("define i32 @main() { ret i32 0 }", "optimised.ll")
    done = cli("tune", path.name, *arguments, cwd=tmp_path)
    assert done.returncode == 1 and message in done.stderr


def test_a_program_that_o3_breaks_is_refused(write, tmp_path):
    path = write("volatile int big = 2147483647; int main(void) { int x = big; return x + 1 > x; }")
    assert "undefined behaviour" in cli("tune", path, cwd=tmp_path).stderr


@given(st.text("abcd", max_size=20), st.data())
def test_shortening_leaves_only_what_is_needed(actions, data):
    needed = "".join(letter for letter in actions if data.draw(st.booleans()))

    def no_worse(candidates):
        return [all(letter in rest for letter in needed) for rest in (iter(c.actions) for c in candidates)]

    *_, shortest = [tuple(actions), *shorten(tuple(actions), no_worse)]
    assert "".join(shortest) == needed
