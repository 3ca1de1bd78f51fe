"""The leaderboard: its scripts, its rows and its tables."""

import csv
import io
import re
import runpy
import sys

import pytest
from support import ROOT, cli

from hls_gym import InputError
from hls_gym.envs.strategy import STRATEGIES
from hls_gym.leaderboard import results
from hls_gym.leaderboard.table import table_file
from hls_gym.leaderboard.validation import validate_all

BOARD = ROOT / "leaderboard"
SCRIPTS = sorted(BOARD.glob("*.py"))
pytestmark = pytest.mark.usefixtures("_keep_the_worker")


@pytest.fixture
def run_script(monkeypatch):
    def run(script, *arguments):
        monkeypatch.setattr(sys, "argv", [str(script), *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            runpy.run_path(str(script), run_name="__main__")
        return exit.value.code

    return run


@pytest.fixture
def outsider(write):
    """The script of the page that outsiders follow."""
    return write(re.search(r"```python\n(.*?)```", (BOARD / "README.md").read_text(), re.DOTALL)[1], "mine.py")


@pytest.fixture
def submitted(outsider, run_script):
    assert run_script(outsider, "--programs", 3) == 0
    return outsider.parent / "results" / "kernels-v0" / "mine.csv"


def rewrite(path, change, **dialect):
    rows, text = list(csv.reader(path.open())), io.StringIO()
    csv.writer(text, **dialect).writerows(change(rows) or rows)
    path.write_text(text.getvalue(), "utf-8-sig")


def test_our_rows_on_the_kernels_are_true_and_their_table_is_current():
    path, text = table_file(BOARD / "results" / "kernels-v0")
    assert path.read_text() == text


@pytest.mark.parametrize(("dataset", "programs"), [("kernels-v0", 24), ("chstone-v0", 12)])
def test_every_script_has_its_rows(dataset, programs):
    assert len(SCRIPTS) == len(STRATEGIES) + 4
    for script in SCRIPTS:
        submission = results.load(BOARD / "results" / dataset / f"{script.stem}.csv")
        assert len(submission.rows) == programs * submission.about.runs
        assert submission.about.conditions.items() >= {"compiler": "LLVM 19", "clock_ns": 5}.items()


def test_every_script_makes_true_rows_on_generated_programs(run_script, tmp_path):
    for script in SCRIPTS:
        arguments = ["--dataset", "csmith-v0", "--programs", 1, "--evaluations", 45, "-j", 1]
        assert run_script(script, *arguments, "-o", tmp_path / f"{script.stem}.csv") == 0
    verdicts = validate_all([tmp_path])
    assert [(verdict.faults, len(verdict.replayed)) for verdict in verdicts] == [([], 1)] * len(SCRIPTS)


def test_a_longer_run_in_a_study_gives_the_row_of_a_shorter_one(run_script, tmp_path):
    def rows(name, evaluations, *more):
        path = tmp_path / f"{name}.csv"
        assert (
            run_script(BOARD / "rewards_2.py", "--programs=1", "-j1", "--evaluations", evaluations, "-o", path, *more)
            == 0
        )
        return results.load(path).rows

    assert rows("long", 200, "--study", tmp_path) != rows("cut", 25, "--study", tmp_path) == rows("short", 25)


def test_an_outsider_submits_validates_and_is_ranked(submitted, run_script):
    assert submitted.read_text().startswith("benchmark,reward,walltime,commandline\nbenchmark://kernels-v0/bfs,")
    assert "all 3 rows are true" in cli("leaderboard", "validate", submitted).stdout
    assert run_script(BOARD / "plain_o3.py", "--programs", 3, "-o", submitted.with_name("a|<b>.csv")) == 0
    table = cli("leaderboard", "table", submitted.parent).stdout
    assert table == (submitted.parent / "README.md").read_text()
    assert r"| a\|\<b\> | 1.000 | 1.000 |" in table and "| mine |" in table


def test_results_are_kept_unless_asked(submitted, outsider, run_script):
    whole = results.load(submitted).rows
    assert "--resume" in run_script(outsider, "--programs", 3)
    assert "other settings" in run_script(outsider, "--programs", 3, "--clock-ns", 10, "--resume")
    rewrite(submitted, lambda rows: rows[:2])
    assert run_script(outsider, "--programs", 3, "--resume") == 0
    assert results.load(submitted).rows == whole


def cell(column, change):
    return lambda rows: rows[1].__setitem__(column, change(rows[1][column]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (cell(1, lambda reward: float(reward) + 0.001), "the reward is"),
        (cell(3, lambda command: command.replace("--passes", "--clock-ns 20 --passes")), "its command must be"),
        (cell(3, lambda command: command.replace("bfs", "fir")), "its command must be"),
        (cell(3, lambda command: command.replace("--passes '", "--passes 'O2 ")), "'O2' is not one of"),
        (lambda rows: rows[:-1], "has 0 rows, not 1"),
        (lambda rows: [*rows, rows[1]], "has 2 rows, not 1"),
    ],
)
def test_a_false_row_is_rejected(submitted, change, message):
    rewrite(submitted, change)
    done = cli("leaderboard", "validate", submitted)
    assert done.returncode == 1 and message in done.stdout
    with pytest.raises(InputError, match=message):
        table_file(submitted.parent)


def test_a_csv_that_a_spreadsheet_saved_validates_or_says_why_not(submitted):
    rewrite(
        submitted, lambda rows: [rows[0], *([b, f"{float(r):.9f}", *rest] for b, r, *rest in rows[:0:-1]), [""] * 4]
    )
    assert validate_all([submitted])[0].faults == []
    rewrite(submitted, lambda rows: None, delimiter=";")
    assert "with commas between" in validate_all([submitted])[0].faults[0]


def test_rows_of_another_llvm_are_not_called_false(submitted):
    about = submitted.with_suffix(".json")
    about.write_text(about.read_text().replace("LLVM 19", "LLVM 3"))
    assert validate_all([submitted])[0].faults[0].startswith("cannot be checked: it was made with compiler LLVM 3")


def test_a_search_follows_its_strategy_and_a_script_may_set_the_clock(write, run_script):
    script = write("from hls_gym.leaderboard import submit\nsubmit('o3+length-2', 'greedy', clock_ns=10)", "short.py")
    assert run_script(script, "--programs=1", "-j1", "--evaluations=20") == 0
    (verdict,) = validate_all([script.parent])
    assert not verdict.faults and re.search(
        r"--clock-ns 10.0 --passes '\S+ O3'", verdict.submission.rows[0].commandline
    )
