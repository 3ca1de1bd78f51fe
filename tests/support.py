"""Ways to run a program that several tests share."""

import json
import subprocess
import sys
import time
from pathlib import Path

import psutil

from hls_gym.benchmarks import Datasets
from hls_service.hls.program import Program
from hls_service.hls.source import Source

ROOT = Path(__file__).parent.parent
KERNELS = Datasets()["kernels-v0"]
COMMAND = [sys.executable, "-m", "hls_gym"]


def report(service, *files, passes=(), clock_ns=5, **source):
    return service.observe(Program(Source(files, **source), clock_ns), tuple(passes), "Report", is_last=True)


def cli(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def cli_json(*arguments, **options):
    done = cli(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def busy_workers(pid, count, cpu_seconds):
    """Waits until a process has this many workers, which have all been at work for a while."""

    def find():
        try:
            found = [child for child in psutil.Process(pid).children() if "hls_service" in str(child.cmdline())]
            return len(found) == count and all(w.cpu_times().user > cpu_seconds for w in found) and found
        except psutil.NoSuchProcess:
            return None

    return wait_until(find)


def made_up_run(means, best, unoptimised=1000, o3=400, uri="test://made-up", features=(1, 2), **settings):
    """A run with these mean rewards, whose best episode was its first."""
    from hls_gym.learning.runs import Point, Record, Reference, Run

    return Run(
        {"strategy": "base", "agent": "ppo", "seed": 0, **settings},
        {uri: Reference(unoptimised, o3, "", list(features))},
        [Point(n, 10 * n, 10 * n, 0, n, mean, best) for n, mean in enumerate(means, 1)],
        [Record(uri, unoptimised - best, [], 1, 0)],
    )


def outcome(run):
    """All of a run but its timing."""
    return [point._replace(seconds=0) for point in run.curve], [record._replace(seconds=0) for record in run.records]
