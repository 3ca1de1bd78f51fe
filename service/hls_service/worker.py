"""The child process that runs the compilers, so that a crash or a hang in them costs one episode.

It reads requests from a socket and answers each with `("value", ...)` or `("error", ...)`.
"""

import gc
import os
import resource
import signal
import socket
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from hls_service import scratch
from hls_service.channel import Channel
from hls_service.errors import HlsGymError

MAX_MEMORY_BYTES = 8 << 30
MAX_FILE_BYTES = 1 << 30
_MAX_PROGRAMS = 256
_MAX_FOOTPRINT = 400_000  # over all programs; about 100 MB

Result = TypeVar("Result", covariant=True)


class Evaluator(Protocol):
    """The worker's side of a back end: one loaded program."""

    @property
    def footprint(self) -> int: ...

    def observe(self, name: str, actions: tuple[str, ...], checkpoint: int, is_last: bool) -> Any: ...

    def prepare(self) -> None: ...

    def release(self) -> None: ...


class Loadable(Protocol):
    """The client's side of a back end: a program that can be sent to a worker."""

    key: str

    def load(self) -> Evaluator: ...


class Job(Protocol[Result]):
    """Work that needs LLVM, and is done once."""

    def run(self) -> Result: ...


class Standalone(ABC):
    """A program whose compiler is a process of its own anyway, so that it needs no worker. Threads share it."""

    key: str

    @abstractmethod
    def observe(self, name: str, actions: tuple[str, ...], timeout: float | None) -> Any: ...


Program = Loadable | Standalone


class _Programs:
    def __init__(self) -> None:
        self._loaded: OrderedDict[str, Evaluator] = OrderedDict()

    def load(self, program: Loadable) -> float:
        """Returns how long it took, without the loading of our own compiled code that a first program waits for."""
        from numba.core.event import install_timer

        start, waits = time.perf_counter(), list[float]()
        with install_timer("numba:compiler_lock", waits.append):
            self._loaded[program.key] = program.load()
        if len(self._loaded) > _MAX_PROGRAMS:
            self._loaded.popitem(last=False)[1].release()
        return time.perf_counter() - start - sum(waits)

    def observe(self, key: str, *request: Any) -> Any:
        """None if the program must be loaded first."""
        if key not in self._loaded:
            return None
        self._loaded.move_to_end(key)
        return self._loaded[key].observe(*request)

    def run(self, job: Job[Any]) -> Any:
        return job.run()

    def tidy_up(self) -> None:
        """Between requests: free the programs used longest ago, and prepare the latest."""
        excess = sum(evaluator.footprint for evaluator in self._loaded.values()) - _MAX_FOOTPRINT
        for evaluator in self._loaded.values():
            if excess <= 0:
                break
            excess -= evaluator.footprint
            evaluator.release()
        if self._loaded:
            next(reversed(self._loaded.values())).prepare()


def main(descriptor: int, parent: int) -> None:
    signal.signal(signal.SIGUSR1, lambda *_: None)
    when_orphaned(parent, _die)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for kind, limit in ((resource.RLIMIT_DATA, MAX_MEMORY_BYTES), (resource.RLIMIT_FSIZE, MAX_FILE_BYTES)):
        soft, hard = resource.getrlimit(kind)
        if soft == resource.RLIM_INFINITY or soft > limit:
            resource.setrlimit(kind, (limit, hard))
    channel = Channel(socket.socket(fileno=descriptor))
    programs = _Programs()
    try:
        _answer(channel, _start, channel)
        while True:
            channel.wait()
            method, *arguments = channel.receive()
            _answer(channel, getattr(programs, method), *arguments)
            programs.tidy_up()
    except (EOFError, ConnectionError):
        _die()


def _start(channel: Channel) -> None:
    sys.modules["scipy"] = None  # type: ignore[assignment]  # numba would import it for nothing, and slowly
    gc.disable()
    from hls_service.hls.warm_up import warm_up

    if warm_up(lambda text: channel.send(("notice", text))):
        os.execv(sys.executable, sys.orig_argv)  # start afresh, without the memory that compiling took
    import hls_service.hls.evaluator  # noqa: F401

    gc.freeze()
    gc.enable()


def _answer(channel: Channel, function: Any, *arguments: Any) -> None:
    try:
        answer = ("value", function(*arguments))
    except HlsGymError as error:
        answer = ("error", error)
    channel.send(answer)


def when_orphaned(parent: int, end: Callable[[], object]) -> None:
    """Calls `end` once the parent has gone. A busy process does not notice that its socket has closed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        end()

    threading.Thread(target=watch, daemon=True).start()


def _die() -> None:
    os.killpg(0, signal.SIGUSR1)  # ends the tools that we run, so that they write no more files
    time.sleep(0.02)
    scratch.remove_scratch(os.environ[scratch.SETTING])
    os.killpg(0, signal.SIGKILL)
