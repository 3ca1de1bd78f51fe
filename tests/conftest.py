import os
import shutil
import signal
import tempfile

import gymnasium
import pytest
from hypothesis import HealthCheck, settings

import hls_gym  # noqa: F401
from hls_service.service import Service

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure(config):
    """No test, doctest or subprocess may see the user's own datasets."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would hand down "ignore" instead
    folder = os.environ["HLS_GYM_DATA"] = tempfile.mkdtemp(prefix="hls-gym-data-")
    config.add_cleanup(lambda: shutil.rmtree(folder))


@pytest.fixture(scope="session")
def service():
    with Service() as service:
        yield service


@pytest.fixture
def write(tmp_path):
    """Writes a file into the test's folder, and returns its path."""

    def write(text, name="program.c"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture(scope="module")
def _keep_the_worker():
    with gymnasium.make("hls-legup-v0"):
        yield


@pytest.fixture
def make(_keep_the_worker):
    """Makes environments, and closes them after the test."""
    made = []

    def make(**settings):
        made.append(gymnasium.make("hls-legup-v0", **settings))
        return made[-1]

    yield make
    for env in made:
        env.close()
