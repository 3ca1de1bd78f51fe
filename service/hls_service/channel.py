"""Messages between a client and its own worker, over a socket that only they hold."""

import pickle
import select
import socket
from typing import Any


class Channel:
    """One system call a message. `multiprocessing` takes several, and that shows in a step of 100 microseconds."""

    def __init__(self, end: socket.socket) -> None:
        end.setblocking(True)
        self._socket = end
        self._reader = open(end.fileno(), "rb", closefd=False)  # noqa: SIM115
        self._poll = select.poll()
        self._poll.register(end, select.POLLIN)

    def send(self, message: Any) -> None:
        self._socket.sendall(pickle.dumps(message, pickle.HIGHEST_PROTOCOL), socket.MSG_NOSIGNAL)

    def wait(self, seconds: float) -> bool:
        """Whether the answer to what we last sent begins to arrive in time."""
        return bool(self._poll.poll(1000 * seconds))

    def receive(self) -> Any:
        """Raises `EOFError` or `OSError` once the other side is gone."""
        try:
            return pickle.load(self._reader)
        except pickle.UnpicklingError:
            raise EOFError from None

    def close(self) -> None:
        self._reader.close()
        self._socket.close()
