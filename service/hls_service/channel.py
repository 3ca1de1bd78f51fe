"""Messages between a client and its own worker, over a socket that only they hold."""

import os
import pickle
import select
import socket
import time
from functools import lru_cache
from typing import Any

_AWAKE_SECONDS = 0.0003


class Channel:
    """One system call a message. `multiprocessing` takes several, and that shows in a step of 100 microseconds."""

    def __init__(self, end: socket.socket) -> None:
        end.setblocking(True)
        self._socket = end
        self._reader = open(end.fileno(), "rb", closefd=False)  # noqa: SIM115
        self._poll = select.poll()
        self._poll.register(end, select.POLLIN)
        self._usual_wait = _AWAKE_SECONDS

    def send(self, message: Any) -> None:
        self._socket.sendall(pickle.dumps(message, pickle.HIGHEST_PROTOCOL), socket.MSG_NOSIGNAL)

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the other side's response to what we last sent begins to arrive in time.

        Waking a sleeping core takes longer than a small pass. So while responses come that fast, and nobody else
        wants the core, stay awake for them.
        """
        start = time.perf_counter()
        if self._usual_wait < _AWAKE_SECONDS and _every_task_has_a_core(int(start * 100)):
            while not self._poll.poll(0) and time.perf_counter() - start < _AWAKE_SECONDS:
                os.sched_yield()
        has_arrived = bool(self._poll.poll(seconds and 1000 * seconds))
        self._usual_wait += (min(time.perf_counter() - start, 2 * _AWAKE_SECONDS) - self._usual_wait) / 8
        return has_arrived

    def receive(self) -> Any:
        """Raises `EOFError` or `OSError` once the other side is gone."""
        try:
            return pickle.load(self._reader)
        except pickle.UnpicklingError:
            raise EOFError from None

    def close(self) -> None:
        self._reader.close()
        self._socket.close()


@lru_cache(1)
def _every_task_has_a_core(_moment: int) -> bool:
    try:
        with open("/proc/loadavg", "rb", buffering=0) as file:
            return int(file.read().split()[3].partition(b"/")[0]) <= len(os.sched_getaffinity(0))
    except OSError:
        return False
