"""The package as users get it: from a wheel and from a git URL, used outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture
def repository(tmp_path):
    """The working tree as a new repository, so that the test sees uncommitted work too."""
    copy = tmp_path / "repository"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build"))
    for arguments in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "copy"]):
        run("git", *arguments, cwd=copy)
    return copy


def test_a_wheel_and_a_git_url_install_the_same_working_package(repository, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    scripts = tmp_path / "venv" / "bin"

    def installed_files():
        return run(scripts / "pip", "show", "--files", "hls-gym").stdout

    run(scripts / "pip", "install", f"git+{repository.as_uri()}")
    from_git = installed_files()
    run(scripts / "pip", "wheel", "--no-deps", "-w", tmp_path, repository)
    run(scripts / "pip", "install", "--no-deps", "--force-reinstall", *tmp_path.glob("*.whl"))
    assert installed_files() == from_git
    top_level = {line.split("/")[0].strip() for line in from_git.partition("Files:\n")[2].splitlines()}
    assert {name for name in top_level if "." not in name} == {"hls_gym", "hls_service"}
    assert "torch" not in run(scripts / "pip", "list").stdout

    options = {"cwd": tmp_path, "env": {**os.environ, "HLS_GYM_CACHE": str(tmp_path / "cache")}}
    first = run(
        scripts / "hls-gym", "tune", repository / "examples" / "blur.c", "--evaluations=50", "--json", **options
    )
    assert first.stderr.count("compiling") == 1
    assert json.loads(first.stdout)["cycles"] <= json.loads(first.stdout)["cycles_o3"]
    # What needs no agent works without the extra, and what does names it.
    run(scripts / "hls-gym", "recommend", "kernels-v0/fir", **options)
    refused = subprocess.run(
        [scripts / "hls-gym", "train", "kernels-v0/fir"], capture_output=True, text=True, **options
    )
    assert refused.stderr.startswith("error: ") and "[learn]" in refused.stderr
    # In the clone's root, Python finds the sources before the installed package.
    run(scripts / "python", "-c", "import hls_gym.benchmarks as b; b.find_benchmark('kernels-v0/fir')", cwd=repository)
    observe = "import gymnasium; gymnasium.make('hls_gym:hls-legup-v0', observation_space='Ir2Vec').reset()"
    run(scripts / "python", "-c", observe, **options)
    shrunk = run(scripts / "hls-gym", "gcc", "tune", repository / "examples" / "blur.c", "--seconds=1", **options)
    assert "profile-guided" in shrunk.stdout
    for program in ("kernels-v0/fir", *(repository / "tests" / "programs").iterdir()):
        assert run(scripts / "hls-gym", "cycles", program, **options).stderr == ""
