"""Training, Ray and clusters, inside a network namespace whose only way out is a wire that we watch."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import COMMAND, KERNELS, ROOT, outcome, wait_until

from hls_gym.learning import load_study, train
from hls_gym.learning.runs import load_run
from hls_gym.search import tune

RAY = Path(sys.executable).with_name("ray")
ADDRESS = "127.0.0.2:6390"  # Ray would replace 127.0.0.1 by the address of the wire
# Both ends of the wire are inside. With no ARP and no IPv6, it carries only what a program sends.
SET_UP = """
set -e
[ ! -d /proc/sys/net/ipv6 ] || echo 1 > /proc/sys/net/ipv6/conf/default/disable_ipv6
ip link set lo up
ip link add out type veth peer name end
ip link set out up arp off
ip link set end up
ip address add 192.0.2.1/24 dev out
ip route add default dev out
echo ready
exec cat
"""


class Namespace:
    def __init__(self, folder):
        self.folder = folder
        unshare = ["unshare", "--map-root-user", "--net", "sh", "-c", SET_UP]
        self.holder = subprocess.Popen(unshare, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.holder.stdout.readline() == b"ready\n"
        self.started = []

    def start(self, *command, **options):
        enter = ["nsenter", f"--target={self.holder.pid}", "--user", "--net", "--preserve-credentials"]
        self.started.append(subprocess.Popen([*enter, *map(str, command)], cwd=self.folder, text=True, **options))
        return self.started[-1]

    def run(self, *command, **options):
        return finish(self.start(*command, stdout=subprocess.PIPE, **options))

    def packets_sent(self):
        lines = Path(f"/proc/{self.holder.pid}/net/dev").read_text().splitlines()
        return next(int(line.split()[10]) for line in lines if line.split()[0] == "out:")

    def close(self):
        for process in (*self.started, self.holder):
            kill_tree(process)


def finish(process):
    output = process.communicate(timeout=400)[0]
    assert process.returncode == 0
    return output


def kill_tree(process):
    if process.poll() is None:
        for member in (psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


@pytest.fixture
def namespace(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())  # for our own cluster, its nodes and its clients
    namespace = Namespace(tmp_path)
    yield namespace
    namespace.close()


def test_training_sends_nothing_beyond_loopback(namespace):
    for agent in ("ppo", "dqn"):
        namespace.run(*COMMAND, "train", "kernels-v0/crc32", "--agent", agent, "--iterations", 3)
    namespace.run(*COMMAND, "study", "kernels-v0/crc32", "--strategy", "stop,o3", "--iterations", 2, "-j", 2)
    assert namespace.packets_sent() == 0
    # The wire does show what is sent.
    namespace.run(sys.executable, "-c", "from socket import *; socket(type=SOCK_DGRAM).sendto(b'', ('192.0.2.2', 9))")
    assert namespace.packets_sent() == 1


def test_rllibs_own_loop_trains_on_our_environment_and_stays_on_loopback(namespace):
    assert "mean return" in namespace.run(sys.executable, ROOT / "examples" / "rllib_ppo.py", 1)
    assert namespace.packets_sent() == 0


def test_an_address_with_no_cluster_is_refused_at_once(namespace):
    process = namespace.start(*COMMAND, "tune", "kernels-v0/fir", "--ray-address", ADDRESS, stderr=subprocess.PIPE)
    assert process.communicate(timeout=60)[1].startswith(f"error: no Ray cluster answers at {ADDRESS}")


class Cluster:
    """Its nodes cannot see the folder `sources`."""

    def __init__(self, namespace, temporary):
        self.namespace, self.sources = namespace, namespace.folder / "sources"
        self.sources.mkdir()
        # With this file in its home, Ray does not ask which cloud it is on.
        (temporary / "ray_bootstrap_config.yaml").write_text("{}")
        self.settings = {
            "HOME": str(temporary),
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache"),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",  # a head node reports even that reporting is off
            "RAY_health_check_period_ms": "500",  # a dead node is then noticed in seconds
        }
        where = "--node-ip-address=127.0.0.2", "--port=6390"
        self.head = self._start("--head", *where, "--include-dashboard=false", f"--temp-dir={temporary}")

    def add_worker(self):
        return self._start(f"--address={ADDRESS}", "--node-ip-address=127.0.0.3")

    def _start(self, *arguments):
        hidden = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none sources && exec "$@"', "-"]
        ray = [RAY, "start", "--block", "--num-cpus=1", "--object-store-memory=100000000", *arguments]
        environment = {**os.environ, **self.settings, "PYTHONUNBUFFERED": "1"}
        node = self.namespace.start(*hidden, *ray, env=environment, stdout=subprocess.PIPE)
        assert any("Ray runtime started" in line for line in node.stdout)
        return node

    def run_and_lose_a_worker(self, *arguments):
        worker = self.add_worker()
        process = self.namespace.start(*COMMAND, *arguments, "--ray-address", ADDRESS, "--json", stdout=subprocess.PIPE)

        def has_evaluated():
            assert process.poll() is None, "it ended before the worker node had its share"
            with suppress(psutil.NoSuchProcess):
                compilers = [p for p in psutil.Process(worker.pid).children(True) if "hls_service" in str(p.cmdline())]
                return any(compiler.cpu_times().user > 0.8 for compiler in compilers)

        wait_until(has_evaluated, 300)
        kill_tree(worker)
        return json.loads(finish(process))


def test_a_cluster_gives_the_local_result_without_the_files_and_though_a_node_dies(namespace, tmp_path):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as short:  # a socket's path must be short
        cluster = Cluster(namespace, Path(short))
        shutil.copy(KERNELS["sobel"].source.files[0], cluster.sources / "kernel.h")
        (source := cluster.sources / "my kernel.c").write_text('#include "kernel.h"\n')

        tuned = cluster.run_and_lose_a_worker("tune", source, "--evaluations=300", "--actions=autophase")
        local = tune(source, evaluations=300, actions="autophase")
        assert (tuned["cycles"], tuple(tuned["passes"])) == (local.tuned.cycles, local.passes)

        expected = outcome(train(source, iterations=25).run)
        cluster.run_and_lose_a_worker("train", source, "--iterations=25", "-o", "run")
        assert outcome(load_run(tmp_path / "run" / "run.json")) == expected

        cluster.run_and_lose_a_worker("study", source, "--strategy=base,tuple-5", "--iterations=25")
        runs = load_study(tmp_path / "study")
        assert [len(run.curve) for run in runs] == [25, 25] and outcome(runs[0]) == expected
        assert namespace.packets_sent() == 0
        namespace.close()
