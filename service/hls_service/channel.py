"""Messages between a client and its own worker, over a socket that only they hold."""

import os
import pickle
import select
import socket
import time
from typing import Any

_AWAKE_SECONDS = 0.0003
_SWITCH_SECONDS = 0.00002


class Channel:
    """One system call a message. `multiprocessing` takes several, and that shows in a step of 100 microseconds."""

    def __init__(self, end: socket.socket) -> None:
        end.setblocking(True)
        self._socket = end
        self._reader = open(end.fileno(), "rb", closefd=False)  # noqa: SIM115
        self._poll = select.poll()
        self._poll.register(end, select.POLLIN)
        self._usual_wait = _AWAKE_SECONDS
        self._naps_owed = 0

    def send(self, message: Any) -> None:
        self._socket.sendall(pickle.dumps(message, pickle.HIGHEST_PROTOCOL), socket.MSG_NOSIGNAL)

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the other side's response to what we last sent begins to arrive in time.

        Waking a sleeping core takes longer than a small pass. So while responses come that fast, stay awake for them.
        """
        start = time.perf_counter()
        self._naps_owed -= 1
        if self._usual_wait < _AWAKE_SECONDS and self._naps_owed < 0:
            self._stay_awake(start + _AWAKE_SECONDS)
        has_arrived = bool(self._poll.poll(seconds and 1000 * seconds))
        self._usual_wait += (min(time.perf_counter() - start, 2 * _AWAKE_SECONDS) - self._usual_wait) / 8
        return has_arrived

    def _stay_awake(self, deadline: float) -> None:
        while not self._poll.poll(0) and (before := time.perf_counter()) < deadline:
            os.sched_yield()
            if time.perf_counter() - before > _SWITCH_SECONDS:  # another process wants this core
                self._naps_owed = 100
                return

    def receive(self) -> Any:
        """Raises `EOFError` or `OSError` once the other side is gone."""
        try:
            return pickle.load(self._reader)
        except pickle.UnpicklingError:
            raise EOFError from None

    def close(self) -> None:
        self._reader.close()
        self._socket.close()
