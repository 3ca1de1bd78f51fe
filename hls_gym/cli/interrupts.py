"""Ctrl-C for commands that have a result to lose."""

import contextlib
import signal
import sys
from collections.abc import Iterator


class Interrupts:
    def __init__(self) -> None:
        self._count = 0

    def start_counting(self) -> None:
        """From here on Ctrl-C only asks, however often it is pressed."""
        signal.signal(signal.SIGINT, self._note)

    def _note(self, *_: object) -> None:
        self._count += 1

    def have_come(self) -> bool:
        return self._count > 0


@contextlib.contextmanager
def patient() -> Iterator[Interrupts]:
    """After it the result is being saved, and Ctrl-C does nothing."""
    yield Interrupts()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # which, unlike a handler, lasts while Python shuts down


def tidy_up_when_ended() -> None:
    """A kill or a closed terminal then unwinds the stack, which stops the tools and removes their folders."""
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
