"""These tests run the real CompilerGym, in the venv of `make test-compiler-gym`."""

import os

import compiler_gym
import pytest

import hls_gym  # noqa: F401


@pytest.fixture(scope="session", autouse=True)
def _keep_out_of_home(tmp_path_factory):
    for name in ("CACHE", "LOGS", "SITE_DATA", "TRANSIENT_CACHE"):
        os.environ[f"COMPILER_GYM_{name}"] = str(tmp_path_factory.mktemp(name.lower()))


@pytest.fixture(scope="session", autouse=True)
def _keep_the_worker():
    with compiler_gym.make("hls-legup-v0"):
        yield


@pytest.fixture
def make():
    """Makes environments, and closes them after the test."""
    made = []

    def make(**settings):
        made.append(compiler_gym.make("hls-legup-v0", **settings))
        return made[-1]

    yield make
    for env in made:
        env.close()


@pytest.fixture
def env(make):
    """One that observes and pays, at the start of an episode."""
    env = make(observation_space="Autophase", reward_space="Cycles")
    env.reset()
    return env


@pytest.fixture
def good_actions(env):
    return env.action_space.from_commandline("-mem2reg -loop-rotate -simplifycfg")


@pytest.fixture
def overflow(tmp_path):
    """A program whose result -instcombine changes."""
    path = tmp_path / "overflow.c"
    path.write_text("volatile int big = 2147483647; int main(void) { int x = big; return x + 1 > x; }")
    return path
