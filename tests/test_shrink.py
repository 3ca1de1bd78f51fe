"""`hls-gym shrink`, against real clang's objects."""

import codecs
import re
import shutil
from pathlib import Path

import pytest
from size_support import NATIVE, clang, output_of, size_of, tool
from support import KERNELS, cli, cli_json

from hls_gym import InputError
from hls_gym.shrink.climbing import Climb, Odds
from hls_gym.shrink.referee import MAX_SLOWDOWN, Referee
from hls_gym.shrink.runs import Runs
from hls_gym.shrink.shrinker import Settings, shrink
from hls_gym.shrink.versions import File, Recipe
from hls_service.cpu.program import Program
from hls_service.cpu.targets import AARCH64, X86
from hls_service.hls.source import Source
from hls_service.service import SHARED

SOURCES = (Path("main.c"), Path("other.c"))
pytestmark = pytest.mark.usefixtures("_keep_the_worker")


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(NATIVE, tmp_path / "my project"))
    return Path.cwd()


def climb_of(path):
    file = File(path, Program(Source((path,)), X86), SHARED)
    return Climb(file, file.version(Recipe()), Odds(X86), seed=0)


@pytest.mark.parametrize(("target", "run"), [(X86, "./main > log"), (AARCH64, "qemu-aarch64 ./a.out")])
def test_objects_are_smaller_link_as_usual_and_do_no_more_work(project, tmp_path, target, run):
    result = cli_json("shrink", *SOURCES, "--target", target.name, "--seconds=1", "--run", run, "-o", "out", "-j1")
    assert {path.name for path in project.iterdir()} == {"out", *(path.name for path in NATIVE.iterdir())}
    clang(target, "-Oz", "-c", *SOURCES)
    ours = ["out/main.o", "out/other.o"]
    assert result["size"] == size_of(*ours) < size_of("main.o", "other.o") == result["size_oz"]
    assert result["code"] <= result["code_oz"] and result["slowdown"] <= MAX_SLOWDOWN
    assert output_of(target, tmp_path, *ours) == output_of(target, tmp_path, "main.o", "other.o")


def test_one_file_as_people_save_it_gives_one_object(project, tmp_path):
    text = (project / "throwing.cpp").read_bytes().replace(b"\n", b"\r\n")
    (project / "-my throwing.cpp").write_bytes(codecs.BOM_UTF8 + b"// caf\xe9\r\n" + text)
    done = cli("shrink", "-o", "throwing.o", "--cflags", "-g -fPIC", "--", "-my throwing.cpp")
    assert "saved" in done.stdout, done.stderr
    clang(X86, "-shared", "throwing.o", "-o", "library.so")
    assert output_of(X86, tmp_path, "throwing.o").endswith("2049\n")


@pytest.mark.parametrize("policy", [None, "manual", "odg"])
def test_no_policy_gives_more_than_oz(project, write, policy):
    files = (*SOURCES, write("", "empty.c"), write("int only[3] = {1};", "data.c"))
    for it in shrink(Source(files), Settings(policy=policy, jobs=1)).objects:
        assert it.now.size <= it.at_oz.size and it.now.code <= it.at_oz.code


def test_the_search_goes_beyond_the_policy_and_its_passes_replay():
    source = KERNELS.benchmark("huffman").source
    climb = climb_of(source.files[0])
    climb.start_from(Recipe())
    start = climb.best.measurement.size
    for _ in range(8):
        climb.round(deadline=float("inf"))
    replayed = shrink(source, Settings(passes=climb.best.recipe.actions)).objects[0]
    assert replayed.now.size == climb.best.measurement.size < start


def test_the_run_turns_down_what_is_slower_or_wrong(project, tmp_path):
    climbs = main, other = list(map(climb_of, SOURCES))
    (store := tmp_path / "store").mkdir()
    referee = Referee(climbs, Runs([main.file, other.file], "./a.out", (), store))
    main.best = main.file.version(Recipe.of(["Oz", "reg2mem"]))
    other.best = harmless = other.file.version(Recipe.of(["Oz", "share-unwind"]))
    referee.judge()
    assert (main.best, other.best, referee.wrong) == (main.plain, harmless, [])
    other.best = other.file.version(Recipe.of(["Oz", "inline-always@walk", "internalize", "globaldce"]))
    referee.judge()
    assert other.best == harmless and referee.wrong


def test_a_version_may_not_need_more_of_the_linker(write):
    climb = climb_of(write("inline int twice(int x) { return 2 * x; }\nint f(int x) { return twice(x); }"))
    assert climb.plain and climb.file.version(Recipe.of(["sroa"])) is None


@pytest.mark.parametrize(
    ("files", "run", "message"),
    [
        (SOURCES[:1], "./a.out", "all of the program's files"),
        (SOURCES, "true", "never ran"),
        (SOURCES, "date +%N", "varies"),
    ],
)
def test_a_run_that_tells_nothing_is_refused(project, files, run, message):
    with pytest.raises(InputError, match=message):
        shrink(Source(files), Settings(run=run, jobs=1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.c", "no such file"),
        ("main.c -o other.c", "source file"),
        ("main.c other.c -o all.o", "Name a folder"),
        ("main.c --seconds nan", "--seconds"),
        ("main.c --cflags -O2", "not supported"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(project, arguments, message):
    before = {path: path.read_bytes() for path in project.iterdir()}
    done = cli("shrink", *arguments.split())
    assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr
    assert before == {path: path.read_bytes() for path in project.iterdir()}


def test_counters_see_every_function_as_valgrind_does(project, tmp_path):
    files = [climb_of(path).file for path in SOURCES]
    (store := tmp_path / "store").mkdir()
    profile = Runs(files, "./a.out", (), store).profile(dict.fromkeys(files, Recipe()))
    assert set(profile[files[0]]) == set(files[0].version(Recipe()).measurement.functions) > {"main", "second", "last"}
    clang(X86, "-Oz", *SOURCES, "-lm")
    tool("valgrind", "--tool=callgrind", "--callgrind-out-file=counts", "./a.out")
    report = tool("callgrind_annotate", "counts").replace(",", "")
    assert profile[files[0]]["pick"].instructions == int(re.search(r"(\d+) \(.*:pick ", report)[1])
