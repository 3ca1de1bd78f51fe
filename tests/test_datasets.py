"""Installing, adding, listing, using and removing datasets."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cli, report

from hls_gym import InputError, ToolError
from hls_gym.benchmarks import Datasets, find_benchmark, store
from hls_gym.benchmarks import datasets as registry
from hls_gym.benchmarks.dataset import ExternalDataset
from hls_gym.benchmarks.download import download
from hls_gym.cli import main

pytestmark = pytest.mark.usefixtures("_keep_the_worker")

DATASETS = Datasets()
FILES = {
    "sum/main.c": '#include "size.h"\nint sum(int);\nint main(void) { return sum(SIZE); }\n',
    "lib/sum.c": "int sum(int n) { int total = 0; while (n) total += n--; return total; }\n",
    "inc/size.h": "#ifndef SIZE\n#define SIZE 4\n#endif\n",
    "heap/heap.c": "#include <stdlib.h>\nint main(void) { return *(int *)malloc(4); }\n",
}
# The command, with the test's list of suites in place of ours.
LAUNCHER = (
    "import pathlib, sys; from hls_gym.benchmarks import datasets; from hls_gym.cli import main; "
    "datasets._SUITES = pathlib.Path(sys.argv.pop(1)); main()"
)


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv(store.SETTING, str(tmp_path / "data"))


@pytest.fixture
def folder(write, tmp_path):
    for name, text in FILES.items():
        write(text, f"my files/{name}")
    return tmp_path / "my files"


def git(folder, *arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def suites(folder, tmp_path, monkeypatch):
    """A list of suites that holds toy-v0. Its repository is `folder`, which has moved on since the pinned commit."""
    for arguments in (["init"], ["add", "."], ["commit", "-m", "pinned"]):
        git(folder, *arguments)
    suite = {"name": "toy-v0", "address": str(folder), "commit": git(folder, "rev-parse", "HEAD"), "license": "Toy-1.0"}
    (folder / "inc/size.h").write_text("#define SIZE 5\n")
    git(folder, "commit", "-am", "later")
    path = tmp_path / "suites.json"
    path.write_text(json.dumps([suite]))
    monkeypatch.setattr(registry, "_SUITES", path)
    registry._built_in.cache_clear()
    yield path
    registry._built_in.cache_clear()


def run(*arguments, status=0):
    result = CliRunner().invoke(main, ["datasets", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def exit_code(service, uri):
    source = find_benchmark(uri).source
    return report(service, *source.files, include_dirs=source.include_dirs, defines=source.defines).exit_code


def start_install(suites, **options):
    command = [sys.executable, "-c", LAUNCHER, suites, "datasets", "install", "toy-v0"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


def test_a_missing_suite_names_the_command_and_downloads_nothing(suites, make):
    toy = DATASETS["toy-v0"]
    uses = [
        lambda: make(benchmark="toy-v0/sum"),
        lambda: make(benchmarks="toy-v0"),
        toy.benchmarks,
        toy.random_benchmark,
    ]
    for use in uses:
        with pytest.raises(InputError, match="Run `hls-gym datasets install toy-v0`"):
            use()
    assert (toy.installed, toy.size, toy.license) == (False, 0, "Toy-1.0")
    assert len(list(DATASETS.benchmarks())) == 24
    assert "not installed" in run("list").output
    assert not store.store_root().exists()


def test_the_list_of_suites_holds_no_recipe():
    suites = json.loads(registry._SUITES.read_text())
    assert [suite["name"] for suite in suites] == ["chstone-v0", "machsuite-v0", "polybench-v0", "mibench-v0"]
    assert all(suite.keys() == {"name", "address", "commit", "license"} for suite in suites)


def test_a_suite_is_installed_at_its_commit_listed_used_and_removed(suites, service, make):
    output = run("install", "toy-v0").output
    assert "Toy-1.0" in output
    assert "2 found, 1 usable" in output
    assert exit_code(service, "benchmark://toy-v0/sum") == 10
    assert "Downloading" not in run("install", "toy-v0").output

    heap, total = json.loads(run("list", "toy-v0", "--json").stdout)["programs"]
    assert heap["problem"].startswith("heap.c:2: malloc")
    assert (total["uri"], total["problem"]) == ("benchmark://toy-v0/sum", None)
    assert heap["problem"] in run("list", "toy-v0").output

    env = make(benchmarks="toy-v0")
    assert {env.reset(seed=seed)[1]["benchmark"] for seed in range(8)} == {"benchmark://toy-v0/sum"}
    env.multistep([env.action_space["mem2reg"]] * 45)
    assert env.episode_reward > 0
    assert not env.validate().errors
    toy = env.datasets["benchmark://toy-v0"]
    assert list(toy.benchmarks()) == list(toy.benchmark_uris()) == [heap["uri"], total["uri"]]
    assert toy.random_benchmark(np.random.default_rng(1)) == toy.benchmark(total["uri"])

    run("remove", "toy-v0")
    assert not toy.installed
    assert not list(store.store_root().rglob("*.c"))


def test_mirrors_and_options(suites, folder, tmp_path, service, monkeypatch):
    git(folder, "bundle", "create", tmp_path / "mirror.bundle", "--all")
    mirror = folder.rename(tmp_path / "mirror")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_DIR", str(mirror / ".git"))  # as in a hook
    assert "--from" in run("install", "toy-v0", status=1).output
    for size, address in enumerate(["mirror", mirror.as_uri(), "mirror.bundle"], 1):
        run("install", "toy-v0", "--from", address, "-I", "inc", f"-DSIZE={size}")
        assert exit_code(service, "toy-v0/sum") == size * (size + 1) // 2
    assert git(mirror, "log", "-1", "--format=%s") == "later"


def test_a_failed_install_keeps_the_earlier_copy(suites, folder, service):
    DATASETS["toy-v0"].install()
    shutil.rmtree(folder / ".git")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "another history"]):
        git(folder, *arguments)
    with pytest.raises(InputError, match="does not have commit"):
        DATASETS.install("toy-v0", defines="SIZE=2")
    assert exit_code(service, "toy-v0/sum") == 10


def test_a_missing_git_gets_advice(suites, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ToolError, match="apt-get install git"):
        DATASETS.install("toy-v0")


@pytest.mark.parametrize("stage", ["Downloading", "Finding", "Checking"])
def test_an_install_that_is_killed_leaves_all_or_nothing(suites, stage, service):
    with start_install(suites) as install:
        assert any(line.startswith(stage) for line in install.stdout)
        install.kill()
    toy = DATASETS["toy-v0"]
    assert toy.size == (2 if toy.installed else 0)
    toy.install()
    assert exit_code(service, "toy-v0/sum") == 10
    assert len(toy.usable()) == 1


def test_two_installs_at_once_download_once(suites):
    with store.changing("toy-v0"):
        installs = [start_install(suites), start_install(suites)]
        assert all(install.stdout.readline().startswith("Waiting") for install in installs)
    outputs = [install.communicate()[0] for install in installs]
    assert all("2 found, 1 usable" in output for output in outputs)
    assert "".join(outputs).count("Downloading") == 1
    assert not list(store.store_root().glob(".work/*/scratch-*"))


def test_an_added_folder_is_a_copy_that_remove_takes_alone(folder, tmp_path, write, service):
    outside = write("#define SIZE 3\n", "outside/size.h")
    (folder / "linked").symlink_to(outside.parent)
    run("add", "it's [mine]", folder, "-I", outside.parent)
    moved = folder.rename(tmp_path / "moved")
    assert exit_code(service, "it's [mine]/sum") == 6
    assert "it's [mine]" in run("list").output
    assert "exits with 6" in cli("cycles", "benchmark://it's [mine]/sum").stdout
    run("remove", "it's [mine]")
    assert "it's [mine]" not in DATASETS
    assert {name: (moved / name).read_text() for name in FILES} == FILES
    assert outside.exists()


@pytest.mark.parametrize("edited", ["inc/size.h", "new.c"])
def test_an_edited_folder_gets_a_warning_with_the_command(folder, edited, service, capsys):
    DATASETS.add("mine", folder, defines="UNUSED=a b")
    (folder / edited).write_text("#define SIZE 5\n")
    assert exit_code(service, "mine/sum") == 10
    warning = capsys.readouterr().err.splitlines()[-1]
    assert f"{edited} has changed" in warning
    assert "warning" not in run(*shlex.split(warning.split("`")[1])[2:]).output
    assert exit_code(service, "mine/sum") == (15 if edited == "inc/size.h" else 10)


def test_an_edited_copy_is_refused_and_repaired(suites, service):
    toy = DATASETS.install("toy-v0", defines="UNUSED")
    (toy.folder / "inc/size.h").write_text("#define SIZE 9\n")
    with pytest.raises(InputError, match=r"size\.h was edited.*datasets install toy-v0 -DUNUSED"):
        toy.benchmarks()
    assert "broken" in run("list").output
    toy.install()
    assert exit_code(service, "toy-v0/sum") == 10


@pytest.mark.parametrize(("text", "message"), [('{"format": 3}', "Upgrade hls-gym"), ("[1", "damaged")])
def test_an_index_that_cannot_be_read_is_explained_and_can_be_removed(folder, text, message):
    DATASETS.add("mine", folder)
    (store.folder_of("mine") / store.INDEX).write_text(text)
    assert message in run("list", "mine", status=1).output
    run("remove", "mine")
    assert "mine" not in DATASETS


def test_the_data_folder_can_move(folder, tmp_path, service, monkeypatch):
    DATASETS.add("mine", folder)
    monkeypatch.setenv(store.SETTING, str((tmp_path / "data").rename(tmp_path / "elsewhere")))
    assert exit_code(service, "mine/sum") == 10


def test_a_dataset_with_nothing_usable_says_so(folder, make):
    DATASETS.add("my heap", folder / "heap")
    with pytest.raises(InputError, match=r"none of the programs.*hls-gym datasets list 'my heap'"):
        make(benchmarks="my heap")


def test_a_program_may_be_named_by_the_end_of_its_name(write, tmp_path):
    for name in ("blas/gemm/m.c", "a/fft/m.c", "b/fft/m.c", os.fsdecode(b"caf\xe9.c")):
        write("int main(void) { return 0; }", f"tree/{name}")
    tree = DATASETS.add("tree", tmp_path / "tree")
    assert tree["gemm"] == "benchmark://tree/blas/gemm"
    with pytest.raises(InputError, match=r"a/fft|b/fft"):
        tree["fft"]
    assert "4 found, 4 usable" in run("list", "tree").output


def test_mistakes_are_explained(folder, write, tmp_path):
    DATASETS.add("mine", folder / "heap")
    in_the_way = write("precious", "data/datasets/theirs/notes.txt")
    mistakes = {
        ("add", "kernels-v0", folder): "built-in",
        ("add", "a/b", folder): "cannot name",
        ("add", "..", folder): "cannot name",
        ("add", "x", tmp_path / "none"): "no such folder",
        ("add", "x", folder, "-I", "none"): "-I none: no such folder",
        ("add", "x", folder / "lib"): "holds no program",
        ("add", "mine", folder): "already a copy",
        ("add", "theirs", folder): "in the way",
        ("remove", "theirs"): "no dataset",
        ("remove", ".."): "no dataset",
        ("remove", "kernels-v0"): "built in",
        ("remove", "chstone-v0"): "nothing to remove",
        ("install", "kernels-v0", "-DX"): "takes no",
        ("list", "chstone"): "Did you mean 'chstone-v0'",
    }
    for arguments, message in mistakes.items():
        assert message in run(*arguments, status=1).output
    assert store.stored_names() == ["mine"]
    assert in_the_way.exists()


def test_a_data_folder_that_cannot_be_written_names_the_setting(folder, write, monkeypatch):
    monkeypatch.setenv(store.SETTING, str(write("", "a file")))
    assert store.SETTING in run("add", "mine", folder, status=1).output


@settings(max_examples=12)
@given(st.text(st.sampled_from("aZ %?#:*[]$'\"\\.é名"), min_size=1, max_size=12).filter(lambda name: name[0] != "."))
def test_any_name_stays_text(folder, name):
    added = DATASETS.add(name, folder / "heap")
    assert store.stored_names() == [name]
    assert find_benchmark(f"benchmark://{name}/heap") == find_benchmark(f"{name}/heap") == next(iter(added))
    DATASETS.remove(name)
    assert store.stored_names() == []


def test_an_external_dataset_follows_its_setting(folder, monkeypatch):
    examples = ExternalDataset("tool-v0", "", "", setting="TOOL", under=folder.name, subfolders=["sum", "lib", "inc"])
    monkeypatch.delenv("TOOL", raising=False)
    assert not examples.installed
    with pytest.raises(InputError, match="Set TOOL"):
        examples.install()
    monkeypatch.setenv("TOOL", str(folder.parent))
    assert list(examples) == examples.usable() == ["benchmark://tool-v0/sum"]


def test_the_command_imports_nothing_that_only_datasets_need():
    code = "import sys, hls_gym.cli; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"elftools", "filelock", "rich", "numpy", "numba"} & set(modules)


def test_a_mirror_may_lack_data_but_not_code(folder, write, tmp_path, capsys):
    write("12345", "my files/large.dat")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "pinned"]):
        git(folder, *arguments)
    commit = git(folder, "rev-parse", "HEAD")

    def lose(name):
        blob = git(folder, "rev-parse", f"HEAD:{name}")
        (folder / ".git/objects" / blob[:2] / blob[2:]).unlink()

    lose("large.dat")
    download(str(folder), commit, tmp_path / "first")
    assert "large.dat" in capsys.readouterr().err
    assert sorted(path.name for path in (tmp_path / "first").iterdir()) == ["heap", "inc", "lib", "sum"]
    lose("lib/sum.c")
    with pytest.raises(InputError, match=r"lacks lib/sum\.c"):
        download(str(folder), commit, tmp_path / "second")


def test_an_ambiguous_folder_and_a_bad_macro_are_named(folder, capsys):
    (folder / "lib/sum_v2.c").write_text("int sum(int n) { return n; }")
    DATASETS.add("mine", folder)
    assert "lib/sum.c and lib/sum_v2.c both define sum" in capsys.readouterr().err
    with pytest.raises(InputError, match="is not a macro"):
        DATASETS.add("mine", folder, defines="1 x")
