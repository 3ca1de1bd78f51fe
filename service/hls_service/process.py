"""The client's handle on one worker process."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
from typing import Any

from hls_service import scratch
from hls_service.channel import Channel
from hls_service.errors import CompilerCrash, CompilerTimeout, HlsGymError, ToolError, ending
from hls_service.llvm.toolchain import SETTING, find_toolchain

# Not `-m`, which would let a file in the working directory stand in for one of our imports.
_START = "import sys; sys.path[:] = sys.argv[3:]; from hls_service.worker import main; main(*map(int, sys.argv[1:3]))"
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "NUMBA_DISABLE_JIT": "0",
    # LLVM frees and allocates the same small blocks all the time. Have malloc keep them at hand, and keep
    # freed pages instead of faulting them in again in every episode.
    "GLIBC_TUNABLES": ":".join(
        f"glibc.malloc.{name}={value}"
        for name, value in (
            ("tcache_count", 256),
            ("hugetlb", 1),
            ("trim_threshold", 64 << 20),
            ("mmap_threshold", 8 << 20),
        )
    ),
}
_announced: dict[str, object] = {}


def _announce(text: str) -> None:
    """Once, however many workers say it."""
    mine = object()
    if _announced.setdefault(text, mine) is mine:
        print(f"hls-gym: {text}", file=sys.stderr, flush=True)


class WorkerKilled(CompilerCrash):
    """Something outside ended the worker, so the request is not to blame."""

    @property
    def error_type(self) -> str:
        return CompilerCrash.__name__


class WorkerProcess:
    """Starts at once, in the background. It is a plain subprocess, so daemon processes can have one too."""

    def __init__(self) -> None:
        environment = {**os.environ, **_ENVIRONMENT, SETTING: str(find_toolchain().prefix)}
        self._scratch = environment[scratch.SETTING] = scratch.new_scratch_name()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115  # it has no name, so nothing is left behind
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START, str(theirs.fileno()), str(os.getpid()), *filter(None, sys.path)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                env=environment,
                start_new_session=True,  # Ctrl-C is for the client to handle
            )
        self._channel = Channel(ours)
        self._is_ready = self._is_killed = False
        self.is_alive = True

    @property
    def has_ended(self) -> bool:
        """Asks the system, where `is_alive` only says that we have not closed it."""
        return self._process.poll() is not None

    def call(self, request: tuple[Any, ...], timeout: float | None = None) -> Any:
        """Send a request and return its answer. If no proper answer comes, the worker is ended."""
        try:
            if not self._is_ready:
                self._await_start()
            self._channel.send(request)
            if timeout is not None and not self._channel.wait(timeout):
                raise CompilerTimeout(f"the passes did not finish within {timeout:.3g} seconds.")
            kind, answer = self._channel.receive()
        except (EOFError, OSError):
            raise self._explain_death() from None
        except BaseException:
            self.close()
            raise
        if kind == "error":
            raise answer
        return answer

    def _await_start(self) -> None:
        kind, answer = self._channel.receive()
        while kind == "notice":
            _announce(answer)
            kind, answer = self._channel.receive()
        if kind == "error":
            raise answer
        self._is_ready = True

    def _explain_death(self) -> HlsGymError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 2000))
        last_words = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
        self.close()
        status = self._process.wait()
        if status in (-signal.SIGKILL, -signal.SIGTERM):
            return WorkerKilled("the worker process was killed. Has the machine run out of memory?")
        if not self._is_ready:
            return ToolError(f"the worker process did not start ({ending(status)}). {last_words}")
        return CompilerCrash(f"the compiler crashed ({ending(status)}). {last_words}".rstrip())

    def kill(self) -> None:
        """Safe from any thread: a `call` in progress fails."""
        if not self._is_killed:
            self._is_killed = True
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)  # with any tool that it was running
            self._process.wait()
            scratch.remove_scratch(self._scratch)

    def close(self) -> None:
        self.is_alive = False
        self.kill()
        self._channel.close()
        self._log.close()
