"""Bounds the work of reading a project, so that an endless or exploding script is refused quickly."""

from collections.abc import Iterator
from contextlib import contextmanager

from hls_service.errors import InputError

MAX_FILE_BYTES = 1 << 20
MAX_CHARACTERS = 1 << 17  # of one value
MAX_STEPS = 300_000
MAX_DEPTH = 64  # well within Python's own limit, at about ten frames a level
CHARACTERS_A_STEP = 16  # that are looked at
COPIED_A_STEP = 512  # that are only copied, as when a list grows by an item

INSTEAD = "Give the sources and --top instead."


class LimitError(InputError):
    """No `catch` in a script stops this one."""


class Budget:
    def __init__(self) -> None:
        self._steps = 0
        self._depth = 0

    def spend(self, place: object, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise LimitError(f"{place}: reading the project takes more than {MAX_STEPS:,} steps. {INSTEAD}")

    def spend_on_text(self, place: object, length: int, a_step: int = CHARACTERS_A_STEP) -> None:
        """Call this before making a string, so that one which is too long never exists."""
        if length > MAX_CHARACTERS:
            raise LimitError(f"{place}: a value has more than {MAX_CHARACTERS:,} characters. {INSTEAD}")
        self.spend(place, length // a_step)

    @contextmanager
    def deeper(self, place: object) -> Iterator[None]:
        if self._depth >= MAX_DEPTH:
            raise LimitError(f"{place}: the script nests more than {MAX_DEPTH} levels deep. {INSTEAD}")
        self.spend(place)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
