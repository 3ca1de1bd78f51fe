"""generator://csmith-v0."""

import pickle
import shutil

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import cli, cli_json

from hls_gym import InputError, ToolError
from hls_gym.benchmarks import Datasets, csmith, find_benchmark, find_benchmarks
from hls_service.errors import CompilerTimeout
from hls_service.hls.source import Source

pytestmark = pytest.mark.usefixtures("_keep_the_worker")

GENERATOR = Datasets()["generator://csmith-v0"]


@pytest.fixture(autouse=True)
def generated(tmp_path, monkeypatch):
    """Programs are made anew, while the compiled back end stays in its cache."""
    monkeypatch.setattr(csmith, "cache_folder", lambda *_: tmp_path / "generated")
    return tmp_path / "generated"


@settings(max_examples=4)
@given(st.integers(0, csmith.SEEDS - 1))
@example(csmith.SEEDS - 1)
def test_every_seed_resets_ends_soon_and_survives_o3(make, seed):
    env = make(benchmark=f"generator://csmith-v0/{seed}")
    env.reset()
    assert 0 < env.observation["CyclesO3"] < env.observation["CyclesO0"] <= csmith.MAX_CYCLES
    env.step(env.action_space["mem2reg"])
    assert not env.validate().errors


def test_a_seed_gives_one_program_and_leaves_nothing_behind(generated, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path,) = GENERATOR["7"].source.files
    first = path.read_bytes()
    shutil.rmtree(generated)
    assert find_benchmark("csmith-v0/007") == "generator://csmith-v0/7"
    assert path.read_bytes() == first != GENERATOR["8"].source.files[0].read_bytes()
    assert list(tmp_path.iterdir()) == [generated]


@pytest.mark.parametrize("endless", ["for (;;) {}", "again: goto again;"])
def test_an_endless_program_is_stopped_by_count(endless, service, tmp_path):
    text = f"int main(void) {{ {endless} }}".ljust(csmith.SOURCE_BYTES.start).encode()
    assert "aborts" in csmith._flaw(service, text, Source((tmp_path / "endless.c",)))


def test_a_slow_machine_does_not_change_the_choice(generated, monkeypatch):
    def time_out(*_, **__):
        raise CompilerTimeout("too slow")

    monkeypatch.setattr("hls_service.service.Service.observe", time_out)
    with pytest.raises(ToolError, match="too slow"):
        GENERATOR["7"]
    assert not list(generated.glob("*.c"))


def test_an_environment_draws_from_all_seeds(make):
    env = make(benchmarks="generator://csmith-v0")
    first, second, again = (env.reset(seed=seed)[1]["benchmark"] for seed in (1, 2, 1))
    assert first == again != second
    assert int(first.rpartition("/")[2]) > 1000
    with pickle.loads(pickle.dumps(env)) as copy:
        assert copy.reset(seed=2)[1]["benchmark"] == second
    assert (GENERATOR.size, next(GENERATOR.benchmarks())) == (0, "generator://csmith-v0/0")


def test_the_endless_set_does_not_crowd_out_the_others():
    pool = find_benchmarks(["kernels-v0", "csmith-v0"])
    assert all(pool[index].uri.startswith("benchmark://kernels-v0/") for index in range(0, len(pool), len(pool) // 8))
    assert pool[len(pool) - 1] == f"generator://csmith-v0/{csmith.SEEDS - 1}"


def test_the_command_takes_its_uris(make):
    env = make(benchmark="generator://csmith-v0/3")
    env.reset()
    assert cli_json("cycles", "generator://csmith-v0/3")["cycles"] == env.observation["Cycles"]


@pytest.mark.parametrize("seed", ["", "-1", "1.5", "٣", str(csmith.SEEDS)])
def test_a_bad_seed_is_explained(seed):
    with pytest.raises(InputError, match="takes a seed"):
        find_benchmark(f"generator://csmith-v0/{seed}")


def test_the_headers_are_found_from_the_programs_prefix(write, tmp_path, monkeypatch):
    write("", "prefix/bin/csmith").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "prefix/bin"))
    with pytest.raises(ToolError, match="libcsmith-dev"):
        csmith.find_csmith()
    header = write("", "prefix/include/csmith-2.4.0/csmith.h")
    assert csmith.find_csmith().headers == header.parent


def test_missing_tools_get_advice(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert not GENERATOR.installed
    with pytest.raises(ToolError, match="apt-get install csmith"):
        GENERATOR["1"]
    doctor = cli("doctor")
    assert doctor.returncode == 0
    assert "apt-get install csmith" in doctor.stdout
    assert "apt-get install git" in doctor.stdout
