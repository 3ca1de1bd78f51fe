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
    result = cli_json("tune", SOBEL, "--evaluations", 70, "-o", tmp_path / "new" / "folder")
    folder, passes = tmp_path / "new" / "folder", result["passes"]
    assert result["cycles"] < result["cycles_o3"] < result["cycles_o0"]
    assert result["evaluations"] == 70 and result["area_ratio"] <= 1.5
    replay = cli_json("cycles", SOBEL, "--passes", (folder / "passes.txt").read_text())
    assert (replay["cycles"], replay["area"]) == (result["cycles"], result["area"])
    assert cli_json("cycles", folder / "optimised.ll")["cycles"] == result["cycles"]
    assert json.loads((folder / "result.json").read_text()).items() <= result.items()
    o3 = report(service, *KERNELS["sobel"].source.files, passes=["O3"]).cost
    for at in range(len(passes)):  # every pass is needed
        cycles, area, period_ns = report(
            service, *KERNELS["sobel"].source.files, passes=passes[:at] + passes[at + 1 :]
        ).cost
        is_too_large = area.logic > 1.5 * result["area_o3"]["logic"]
        is_too_slow = (period_ns / o3.period_ns) ** 2 > max(1, o3.cycles / cycles)
        assert is_too_large or is_too_slow or (cycles, area.logic) > (result["cycles"], result["area"]["logic"])


def test_the_same_seed_gives_the_same_result_on_any_number_of_cores():
    first, second = (tune("kernels-v0/histogram", evaluations=90, seed=3, jobs=jobs) for jobs in (1, 3))
    assert first == second


@pytest.mark.parametrize("name", ["sobel", "matmul_int", "cordic"])
def test_it_stays_within_the_area_and_never_loses_to_o3(name):
    result = tune(f"kernels-v0/{name}", evaluations=20, max_area=1)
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


def test_hardware_actions_beat_the_plain_passes_and_replay_by_source_line(write, tmp_path):
    program = write(
        """void scale(int n, float *to, const float *from) { for (int i = 0; i < n; i++) to[i] += from[i] * from[0]; }
        int main(void) { static float a[96], b[96] = {2, 3}; scale(96, a, b); return a[1] != 6; }"""
    )
    common = ["tune", program, "--top", "scale", "--max-area", 2]
    fast = cli_json(*common, "--fast", cwd=tmp_path)
    plain = cli_json(*common, "--actions", "autophase", "--evaluations", 20, cwd=tmp_path)
    assert fast["evaluations"] <= 18 and 2 * fast["cycles"] < plain["cycles"]
    assert "check-overlap" in fast["passes"] and not any("hot" in action for action in fast["passes"])
    again = cli_json("simulate", program, "--top", "scale", "--passes", " ".join(fast["passes"]))
    assert again["cycles"] == fast["cycles"]
    main = write(
        "void scale(); int main(void) { static float a[9] = {1}; scale(8, a + 1, a); return a[8] != 1; }", "b.c"
    )
    assert (
        "scale.apart"
        in cli_json("cycles", tmp_path / fast["folder"] / "optimised.ll", main, "--top", "scale")["functions"]
    )


def test_one_command_learns_what_the_tuner_starts_from(tmp_path):
    from hls_gym.learning import load_policy

    done = cli("portfolio", "kernels-v0/fir", "-o", tmp_path, "--evaluations", 3, "--iterations", 1)
    lists = json.loads((tmp_path / "portfolio.json").read_text())["lists"]
    assert done.returncode == 0 and load_policy(tmp_path).orders("kernels-v0/crc32")
    best, o3 = (cli_json("cycles", "kernels-v0/fir", "--passes", it)["cycles"] for it in (lists[0], "O3"))
    assert best < o3


def test_a_gain_that_a_slower_clock_takes_back_is_no_result(write):
    """Multiplying saves these divisions' cycles, but makes the longest path far longer."""
    text = """volatile unsigned x = 99; volatile int sink;
    int main(void) { for (int i = 0; i < %d; i++) sink = i; return (x + sink) / 7 %% 2 & 0 + x; }"""
    lists = [["O3", "divide-by-multiplying"]]
    seldom, mostly = (tune(write(text % trips), evaluations=1, max_area=9, suggestions=lists) for trips in (999, 1))
    assert seldom.passes == ("O3",) and mostly.tuned.period_ns > mostly.o3.period_ns


def test_a_circuit_that_its_built_in_data_folds_away_is_pointed_out(write):
    steps = "".join(f"h = h * (h >> {n % 7 + 1} | 3) + table[(i + {n}) & 63];" for n in range(3))
    path = write(
        f"""static const unsigned table[64] = {{{", ".join(map(str, range(3, 195, 3)))}}};
        unsigned hash(unsigned h) {{ for (int i = 0; i < 120; i++) {{ {steps} }} return h; }}
        int main(void) {{ return hash(7) == 0; }}"""
    )
    unrolled = [("inline-call<*;*>", "sroa", "unroll<*;120>", "O3")]
    whole, kernel = (tune(path, evaluations=1, suggestions=unrolled, top=top) for top in (None, "hash"))
    assert whole.tuned.cycles < 3 and "--top" in whole.warnings[0]
    assert kernel.tuned.cycles > 400 and not kernel.warnings
