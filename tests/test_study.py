"""`hls-gym study` and its report."""

import html.parser
import shutil
import subprocess

import psutil
import pytest
from support import COMMAND, KERNELS, cli, cli_json, is_gone, outcome, wait_until

from hls_gym.learning import load_study, train
from hls_gym.learning.summary import load_summary

ODD_NAME = "<b>$x_$ & co.c"


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href", "xlink:href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    """A study that was killed midway, and then resumed."""
    folder = tmp_path_factory.mktemp("study")
    shutil.copy(KERNELS["rle"].source.files[0], folder / ODD_NAME)
    arguments = ["study", "kernels-v0/crc32", ODD_NAME, "--strategy", "stop,tuple-5", "--episode-length", "10"]
    arguments += ["--agent", "ppo", "--agent", "random", "--seeds", "2", "--iterations", "15", "-j", "2"]
    process = subprocess.Popen([*COMMAND, *arguments], cwd=folder)
    first = wait_until(lambda: list(folder.glob("study/runs/*/*/run.json")))[0]
    children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    wait_until(lambda: all(map(is_gone, children)), 10)
    assert not (folder / "study" / "report.html").exists()
    written = first.stat().st_mtime_ns
    printed = cli_json(*arguments, cwd=folder)
    assert first.stat().st_mtime_ns == written
    return folder / "study", printed


def test_it_runs_every_combination_as_train_would(studied):
    folder, printed = studied
    runs = load_study(folder)
    assert len(runs) == 2 * 3 * 2 and {len(run.curve) for run in runs} == {15}
    assert outcome(train("kernels-v0/crc32", "tuple-5+length-10", iterations=15, seed=1).run) in map(outcome, runs)
    summary = {p.benchmark: {name: m.as_json() for name, m in p.metrics.items()} for p in load_summary(folder)}
    assert summary == printed["metrics"]


def test_the_report_stands_alone_and_keeps_names_as_text(studied):
    page = Page((studied[0] / "report.html").read_text())
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert not {"script", "b"} & set(page.tags) and page.tags.count("svg") == 5 + 2
    assert page.texts.count(ODD_NAME) > 5
    assert {"Learning curves", "Table I: the best strategy"} <= set(page.texts)


def test_the_recommender_can_go_by_it(studied):
    advice = cli_json("recommend", "kernels-v0/fir", "--study", studied[0])
    assert set(advice["scores"]) == {"length-10+stop", "length-10+tuple-5"} and len(advice["evidence"]) == 2


def test_it_refuses_to_mix_settings_or_overwrite_other_files(studied, write):
    done = cli("study", "kernels-v0/fir", "--clock-ns", 10, "-o", studied[0])
    assert "clock_ns is 5.0, not 10.0" in done.stderr
    source = studied[0].parent / ODD_NAME
    source.write_text(source.read_text() + "int unused;")
    assert "has changed since" in cli("study", source, "--agent", "greedy", "-o", studied[0]).stderr
    mine = write("mine", "report.html")
    assert "would be overwritten" in cli("study", "kernels-v0/fir", "-o", mine.parent).stderr
    assert mine.read_text() == "mine"
