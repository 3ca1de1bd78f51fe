"""What a client and a worker exchange about a program's runs, and what makes an output right."""

import itertools
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

MAX_OPERATIONS = 400_000_000  # of one run: about a second
MAX_OUTPUT_BYTES = 1 << 20


class Diagnostic(NamedTuple):
    """One of clang's errors. Places are byte offsets."""

    line: int
    offset: int
    message: str
    fixes: tuple[tuple[int, int, str], ...] = ()  # clang's fix-its: what to put between two places


class Failure(NamedTuple):
    line: int
    message: str


class Outcome(NamedTuple):
    """Of one run."""

    output: bytes
    exit_code: int
    operations: int
    failure: Failure | None = None
    lines: frozenset[int] = frozenset()  # those that ran


class Case(NamedTuple):
    """An input, and what a correct program does with it."""

    input: bytes
    output: bytes
    exit_code: int
    operations: int


def shared_start(one: Iterable[object], other: Iterable[object]) -> int:
    return sum(itertools.takewhile(bool, map(operator.eq, one, other)))


@dataclass(frozen=True)
class Judge:
    """Compares outputs word by word, or only what a regular expression, or its groups, find in them."""

    pattern: str | None = None

    def answer(self, output: bytes, exit_code: int) -> list[bytes]:
        """The exit status counts only for a program that prints nothing."""
        if not output:
            return [b"", b"%d" % (exit_code & 255)]
        if self.pattern is None:
            return output.split()
        matches = re.finditer(self.pattern.encode(), output)
        return [word for found in matches for piece in found.groups(b"") or [found[0]] for word in piece.split()]

    def closeness(self, case: Case, output: bytes, exit_code: int) -> float:
        """1 if the output is right. Otherwise below a half, by how much of its start and end is right."""
        given, expected = self.answer(output, exit_code), self.answer(case.output, case.exit_code)
        if given == expected:
            return 1.0
        shared = shared_start(given, expected) + shared_start(given[::-1], expected[::-1])
        return 0.1 + 0.35 * min(shared, len(given), len(expected)) / max(len(given), len(expected))

    def score(self, case: Case, outcome: Outcome) -> float:
        return 0.0 if outcome.failure else self.closeness(case, outcome.output, outcome.exit_code)
