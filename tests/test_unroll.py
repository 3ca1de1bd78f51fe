"""Predicting unroll factors: the loops' facts, the model, its training and the command."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.ensemble import GradientBoostingRegressor
from support import KERNELS, ROOT, report

from hls_gym.cli import main
from hls_gym.unroll import predict_factors, unrolling_actions
from hls_gym.unroll.annotating import write_annotated
from hls_gym.unroll.model import load_model
from hls_gym.unroll.sites import find_sites
from hls_gym.unroll.training.comparison import compare
from hls_gym.unroll.training.fitting import as_arrays, fit_model
from hls_gym.unroll.training.generator import generate
from hls_gym.unroll.training.labels import label_loops
from hls_gym.unroll.training.rivals import by_model
from hls_gym.unroll.training.scores import score
from hls_service.errors import InputError
from hls_service.hls.program import Program
from hls_service.hls.source import Source

LOOPS = """#include "size.h"
#define EACH(i) for (int i = 0; i < N; i++)
int a[N + 4], b[N];
volatile int seed = 3, rounds = 50;
int main(void) {
    int sum = 0, n = rounds, j = 0;
    EACH(i) b[i] = seed;
    for (int r = 0; r < n; r++)
        taps: for (int i = 0; i < N; i++)
            a[i + 3] = a[i] ^ b[i];
    do
        sum += a[j] + seed;
    while (++j < n);
    for (int i = N - 1; i >= 0; i -= 2) {
#pragma HLS unroll factor=2
        sum ^= b[i] + seed;
    }
    while (sum & 1) sum = sum / 2 + seed - 3;
    return sum & 127;
}
"""


@pytest.fixture
def loops(write):
    write("#define N 200\n", "size.h")
    return write(LOOPS, "loops.c")


def run(*arguments):
    return CliRunner().invoke(main, ["unroll", *map(str, arguments)])


def test_facts(service, loops):
    facts = {site.place: site.hottest for site in find_sites(service, Program(Source((loops,))))}
    outer, inner = facts["loops.c:8"], facts["loops.c:9"]
    assert (inner.depth, inner.entries, inner.iterations, inner.counting.fixed_trips) == (2, 50, 10_000, 200)
    assert (inner.contents.loads, inner.contents.stores, inner.dependences.distance) == (2, 1, 3)
    assert inner.pace.path == inner.states.own
    assert (outer.counting.is_counted, outer.counting.fixed_trips, outer.contents.inner_loops) == (True, 0, 1)
    assert outer.logic.inner > 0
    assert facts["loops.c:14"].is_fixed


def test_the_hot_loop_is_unrolled_more_as_cycles_count_more(service, loops):
    program = Program(Source((loops,)))
    factors = [{it.place: it.factor for it in predict_factors(service, program, alpha)} for alpha in (0, 0.5, 0.95)]
    assert 1 == factors[0]["loops.c:9"] < factors[1]["loops.c:9"] < factors[2]["loops.c:9"]
    assert factors[1]["loops.c:7"] == factors[2]["loops.c:14"] == 1


def test_the_expected_gain_is_near_the_real_one(service, loops):
    program = Program(Source((loops,)))
    hot = max(predict_factors(service, program, 0.9), key=lambda it: it.cycles_saved)
    before, after = (service.observe(program, unrolling_actions(it), "Cost") for it in ({}, {hot.place: hot.factor}))
    assert hot.cycles_saved == pytest.approx(before.cycles - after.cycles, rel=0.25)
    assert hot.logic_added == pytest.approx(after.area.logic - before.area.logic, rel=0.5)


@pytest.mark.parametrize("dialect", ["clang", "vitis", "smarthls"])
def test_the_written_program_does_the_same_faster(service, loops, tmp_path, dialect):
    source = Source((loops,))
    program = Program(source)
    written = write_annotated(source, program, predict_factors(service, program, 0.9), dialect, tmp_path / "out")
    assert (written.changed, written.copied) == ([tmp_path / "out/loops.c"], [tmp_path / "out/size.h"])
    assert written.left_out.keys() == {"loops.c:7", "loops.c:14"}
    assert loops.read_text() == LOOPS
    before, after = (report(service, path, passes=["O3"]) for path in (loops, *written.changed))
    assert after.exit_code == before.exit_code
    assert after.cost.cycles < 0.7 * before.cost.cycles or dialect == "smarthls"


def test_no_file_is_lost(loops, tmp_path, write):
    other = write("mine", "out/loops.c")
    assert "the program's own files" in run(loops, "--apply", "-o", tmp_path, "--force").output
    assert "--force" in run(loops, "--apply", "-o", other.parent).output
    assert (loops.read_text(), other.read_text()) == (LOOPS, "mine")
    done = run(loops, "--apply", "-o", other.parent, "--force")
    assert "Left out loops.c:7" in done.output
    assert "#pragma unroll" in other.read_text()


def test_a_project_is_copied_whole(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples/fir", "fir")
    facts = json.loads(run("fir", "--alpha", "0.95", "--apply", "--json").stdout)
    assert facts["measured"]["cycles"] < facts["rolled"]["cycles"]
    assert facts["changed"] == ["fir-unrolled/fir.cpp"]
    again = CliRunner().invoke(main, ["cycles", "fir-unrolled", "--passes", "O3", "--json"])
    assert json.loads(again.stdout)["cycles"] < facts["rolled"]["cycles"]


def test_a_script_keeps_what_it_reads_and_absolute_paths_get_a_warning(loops, write, tmp_path):
    write("set_top main", "settings")
    script = write(f"open_project p\nsource settings\nadd_files {loops}\n", "run.tcl")
    assert "still names the original files" in run(script, "--apply", "-o", tmp_path / "out").output
    assert (tmp_path / "out/settings").exists()


def test_a_loop_over_constants_folds_away(service, write):
    path = write("""static const int t[8] = {3, 14, 15, 9, 2, 6, 5, 35};
        volatile int out;
        int main(void) {
            for (int i = 0; i < 8; i++) if (t[i] > 5) out = 1000 / t[i];
            for (int i = 0; i < 8; i++) if (t[i] > out) out = 1000 / t[i];
        }""")
    program = Program(Source((path,)))
    assert [site.hottest.contents.straightens for site in find_sites(service, program)] == [True, False]
    assert predict_factors(service, program)[0].factor == 8


def test_bad_options_and_no_loops(write):
    path = write("int main(void) { return 0; }")
    assert "from 0 to 1" in run(path, "--alpha", "2").output
    assert "--apply" in run(path, "--dialect", "vitis").output
    assert "No loop" in run(path).output


def test_prediction_needs_no_heavy_package():
    code = "import sys, hls_gym.unroll.model as m; m.load_model(); print({'sklearn', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_bad_model_file_is_refused(write, tmp_path):
    with pytest.raises(InputError, match="damaged"):
        load_model(write("no arrays", "bad.npz"))
    np.savez(tmp_path / "new.npz", format=99)
    with pytest.raises(InputError, match="Upgrade"):
        load_model(tmp_path / "new.npz")


def test_the_arrays_predict_as_scikit_learn_does():
    rows = np.random.default_rng(0).normal(size=(200, 3))
    boosted = GradientBoostingRegressor(init="zero", n_estimators=9, random_state=0).fit(rows, rows.prod(axis=1))
    assert as_arrays(boosted).predict(rows) == pytest.approx(boosted.predict(rows), abs=1e-5)


@pytest.fixture(scope="module")
def examples(service, tmp_path_factory):
    """Of programs that the shipped model has not seen."""
    sources = [generate(seed, tmp_path_factory.mktemp("nests")) for seed in range(1000, 1005)]
    return [it for source in sources for it in label_loops(service, Program(source, None, service))]


def test_the_shipped_model_still_fits_the_back_end(examples):
    found = score(examples, by_model(load_model())([], examples, 0.9), 0.9)
    assert found.right >= 0.75 and found.error <= 0.66, "rebuild it with `python -m hls_gym.unroll.training`"
    assert found.impact > 0.85 * found.best_impact > 0


def test_training_and_comparing(service, examples, write):
    model = load_model(write(fit_model(examples, trees=5).to_bytes(), "model.npz"))
    new = label_loops(service, Program(KERNELS["fir"].source))
    assert any(line.startswith("| formula and boosted trees | ") for line in compare(examples, new, model))
