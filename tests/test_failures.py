"""A pass order that goes wrong costs one episode, and no worker outlives its parent."""

import os
import signal
import subprocess
import sys

import psutil
import pytest
from support import COMMAND, busy_workers, is_gone, wait_until

from hls_service.cpu.counting import Assembling
from hls_service.cpu.targets import X86
from hls_service.service import Service

LOOP = "volatile int n = 9; int main(void) { int s = 0; for (int i = 0; i < n; i++) s += i; return s; }"
OVERFLOW = "volatile int big = 2147483647; int main(void) { int x = big; return x + 1 > x; }"


def doubling_calls(levels):
    """Inlining makes 2**levels copies of the innermost function."""
    lines = ["volatile int v; static void f0(void) { v = v + v + v + v + v + v; }"]
    lines += [f"__attribute__((always_inline)) static void f{n + 1}(void) {{ f{n}(); f{n}(); }}" for n in range(levels)]
    return "\n".join([*lines, f"int main(void) {{ if (v) f{levels}(); }}"])


@pytest.mark.parametrize(
    ("text", "bad_pass", "timeout", "error_type"),
    [
        (LOOP, "function(loop(licm))", None, "CompilerCrash"),  # LLVM aborts without MemorySSA
        (doubling_calls(22), "inline", 3, "CompilerTimeout"),
        (doubling_calls(17), "always-inline", 100, "SizeLimit"),
        (OVERFLOW, "instcombine", None, "Miscompile"),
    ],
    ids=["crash", "hang", "size", "output"],
)
@pytest.mark.parametrize("reward_every", [None, 1])
def test_the_episode_ends_with_no_gain(make, write, text, bad_pass, timeout, error_type, reward_every):
    passes = ["mem2reg", bad_pass, "simplifycfg"]
    env = make(benchmark=write(text), passes=passes, episode_length=2, reward_every=reward_every, timeout=timeout)
    env.reset()
    before = env.step(0)[0].tolist()
    observation, _, terminated, _, info = env.step(1)
    assert (info["error_type"], terminated, env.episode_reward) == (error_type, True, 0)
    assert info["error_details"] and observation.tolist() == before
    env.reset()
    *_, info = env.multistep([0, 2])
    assert "error_type" not in info and env.episode_reward >= 0


def test_a_worker_that_is_killed_costs_nothing(make):
    env = make(benchmark="kernels-v0/xtea", episode_length=2)
    env.reset()
    env.step(38)
    env.observation["Ir"]
    for worker in psutil.Process().children():
        if "hls_service" in str(worker.cmdline()):
            worker.kill()
    _, reward, _, _, info = env.step(31)
    assert reward > 0 and "error_type" not in info


def test_workers_end_with_the_last_environment():
    code = """if True:
        import gymnasium, hls_gym, psutil
        env = gymnasium.make("hls-legup-v0")
        env.reset()
        twin = env.fork()
        env.close()
        assert len(psutil.Process().children()) == 1
        del twin
        assert psutil.Process().children() == []
        env.reset()
        print(psutil.Process().children()[0].pid)"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert not psutil.pid_exists(int(done.stdout))


@pytest.mark.parametrize("kill", [signal.SIGKILL, signal.SIGTERM])
def test_nothing_outlives_a_killed_parent(write, tmp_path, kill):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [*COMMAND, "cycles", write(doubling_calls(26)), "--passes", "inline"]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(scratch)}, cwd=scratch) as parent:
        (worker,) = busy_workers(parent.pid, 1, cpu_seconds=1)
        parent.send_signal(kill)
    wait_until(lambda: is_gone(worker), seconds=5)
    assert list(scratch.iterdir()) == []


def test_a_job_gets_a_new_worker_if_the_idle_one_was_killed():
    job, before = Assembling("nop", X86), set(psutil.Process().children())
    with Service() as service:
        assembled = service.run(job)
        (worker,) = set(psutil.Process().children()) - before
        worker.kill()
        wait_until(lambda: worker.status() == psutil.STATUS_ZOMBIE and worker.num_threads() == 1)
        assert service.run(job) == assembled
