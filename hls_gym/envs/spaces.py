"""The Gymnasium spaces that Gymnasium does not have."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from hls_service.errors import InputError
from hls_service.llvm.passes import llvm_text

STOP = "stop"  # the action that ends an episode, where a strategy has it


class PassSpace(spaces.Discrete):  # type: ignore[type-arg, unused-ignore]
    """Numbers that index a table of passes.

    >>> PassSpace(["mem2reg", "gvn"])["gvn"]
    1
    """

    def __init__(self, passes: Sequence[str]) -> None:
        super().__init__(len(passes))
        self.names = list(passes)
        self.flags = [f"-{name}" for name in passes]
        # AutoPhase lists one pass twice. The second is written under today's name, so that it reads back.
        self.spellings = [llvm_text(name) if name in passes[:at] else name for at, name in enumerate(passes)]

    def __getitem__(self, name: str) -> int:
        """The number of a pass, with or without its dash."""
        if name.lstrip("-") not in self.spellings:
            raise InputError(f"{name!r} is not one of this environment's actions. Add it with `passes=`.")
        return self.spellings.index(name.lstrip("-"))


def count_space() -> spaces.Box:
    """One whole number that is not negative."""
    return spaces.Box(0, 1 << 62, (), np.int64)


class MappingSpace(spaces.Space[dict[str, Any]]):
    """Dictionaries from any names, such as a program's functions, to the members of one space."""

    def __init__(self, values: spaces.Space[Any]) -> None:
        super().__init__()
        self.values = values

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> dict[str, Any]:
        self.values.seed(int(self.np_random.integers(1 << 31)))
        return {"main": self.values.sample()}

    def contains(self, x: Any) -> bool:
        return isinstance(x, dict) and all(isinstance(name, str) and value in self.values for name, value in x.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MappingSpace) and other.values == self.values

    def __repr__(self) -> str:
        return f"MappingSpace({self.values})"


class StringSpace(spaces.Space[str]):
    """Any text, of any length."""

    def __init__(self) -> None:
        super().__init__(dtype=str)

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return self.np_random.bytes(8).hex()

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StringSpace)

    def __repr__(self) -> str:
        return "StringSpace()"
