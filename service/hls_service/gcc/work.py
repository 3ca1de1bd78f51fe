"""How much a run does, as counted instructions. Clocks are too noisy to guide a search for one percent."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

WORK_MODEL_VERSION = 1
TAKEN_BRANCH = 1
RARER_WAY = 6  # for each time that a branch goes its less usual way, which a processor often fails to predict

# In the time of simple instructions. The first match counts.
_SLOW = (
    (r"v?sqrt|fsqrt", 40),
    (r"[isufv]?div", 30),
    (r"rep", 60),  # to start a string instruction; its elements are counted one by one
    (r"xchg|lock", 20),
    (r"v?(push|pop|ldm|stm)", 2),
    (r"call|blr?$|blx|ret|i?mul", 3),
)
# The C library is not counted, so calls to it get about the least that they can take.
_LIBRARY = (
    (r"\w*scanf", 500),
    (r"\w*printf", 300),
    (r"_*\w*(div|mod)\w*\d|__aeabi_\w*div|f?put|f?get|fread|fwrite|[mc]alloc|realloc|free$", 30),
    (r"_*(aeabi_)?(mem|str|stp)", 25),
)


class Work(NamedTuple):
    instructions: float = 0.0
    weighted: float = 0.0  # slow instructions and branches count for more

    def slowdown(self, before: Work, whole: Work | None = None) -> float:
        """The rise since `before`, as a share of that or of a `whole` run, by whichever count rose more.

        >>> Work(105, 190).slowdown(Work(100, 200))
        0.05
        """
        return max((a - b) / max(c, 1) for a, b, c in zip(self, before, whole or before, strict=True))


def total_work(parts: Iterable[Work]) -> Work:
    return Work(*map(sum, zip(*parts, strict=True)))


@lru_cache(1024)
def weight_of(mnemonic: str) -> int:
    return next((weight for pattern, weight in _SLOW if re.match(pattern, mnemonic)), 1)


@lru_cache(4096)
def library_work(callee: str) -> int:
    return next((work for pattern, work in _LIBRARY if re.match(pattern, callee)), 0)
