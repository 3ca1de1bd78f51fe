"""Runs the user's program, and says whether it did what the baseline does."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from hls_service.builds.build import Build
from hls_service.builds.commands import Finished, Stream, run_command, shell
from hls_service.errors import InputError, Miscompile, ending

SideChannel = tuple[int, Callable[[bytes], None]]
_SHELL_COULD_NOT_RUN = (126, 127)
_SHELL_SAW_SIGNAL = range(129, 160)


class Outcome(NamedTuple):
    finished: Finished
    files: dict[str, str]  # a digest of each that it wrote or removed

    def difference(self, other: Outcome) -> str | None:
        ours, theirs = self.finished, other.finished
        if ours.status is None or theirs.status is None:
            return "it did not finish"
        if ours.status != theirs.status:
            return f"it ended with {ending(ours.status)} and with {ending(theirs.status)}"
        for name, one, two in (("output", ours.output, theirs.output), ("standard error", ours.errors, theirs.errors)):
            if one.digest != two.digest:
                return f"its {name} differs{_first_difference(one, two)}"
        names = sorted(self.files.keys() | other.files.keys())
        return next(
            (f"the file {name} differs" for name in names if self.files.get(name) != other.files.get(name)), None
        )


def _first_difference(one: Stream, two: Stream) -> str:
    for number, lines in enumerate(zip_longest(one.start.splitlines(), two.start.splitlines(), fillvalue=b""), 1):
        if lines[0] != lines[1]:
            return f" in line {number}: {' and '.join(repr(line[:100].decode(errors='replace')) for line in lines)}"
    return ""


class Runner:
    """Making one runs the baseline. Each run starts from the same files, because what it writes is undone."""

    def __init__(
        self,
        build: Build,
        command: str,
        until: re.Pattern[bytes] | None,
        timeout: float,
        advice: str = "See --timeout.",
    ) -> None:
        """`advice` is for a run that does not end."""
        self._build, self._command, self._until = build, build.tree.moved(command), until
        self.expected = self._run(timeout)
        status, output, errors, self.seconds = self.expected.finished
        last_words = f"\n{errors.last_lines() or output.last_lines()}".rstrip()
        if status is None:
            raise InputError(f"the run did not end within {timeout:g} seconds. {advice}{last_words}")
        if status < 0 or status in _SHELL_COULD_NOT_RUN or (status in _SHELL_SAW_SIGNAL and errors.end):
            raise InputError(f"the run of the unchanged build failed ({ending(status)}).{last_words}")
        if until and not until.search(output.end.rstrip(b"\r\n").rpartition(b"\n")[2]):
            raise InputError(f"the run ended ({ending(status)}) with no line that matches --until.{last_words}")
        for _ in range(2):
            self.check_steadiness()

    def check_steadiness(self) -> None:
        """With the baseline in place."""
        if difference := self.expected.difference(self._run(self._patience)):
            raise InputError(
                f"the run varies by itself, so a wrong result could not be told from a right one: {difference}. "
                "Leave out what varies, as in --run './app | grep -v seconds'."
            )

    @property
    def _patience(self) -> float:
        return 10 * self.seconds + 5

    def run(
        self,
        patience: float = 1,
        side_channel: SideChannel | None = None,
        path: Path | None = None,
        under: Sequence[str] = (),
    ) -> float:
        """Returns the seconds that it took. `path` goes first on PATH, and `under` is a tool that starts the shell."""
        outcome = self._run(patience * self._patience, side_channel, path, under)
        if difference := self.expected.difference(outcome):
            raise Miscompile(difference)
        return outcome.finished.seconds

    def _run(
        self,
        timeout: float,
        side_channel: SideChannel | None = None,
        path: Path | None = None,
        under: Sequence[str] = (),
    ) -> Outcome:
        tree, environment = self._build.tree, self._build.environment
        if path:
            environment = {**environment, "PATH": f"{path}:{environment.get('PATH', '')}"}
        before = tree.stamps()
        finished = run_command(
            [*under, *shell(self._command)], tree.copy, environment, timeout, self._until, side_channel
        )
        changes = tree.changes(before, outside_too=True)
        files = {tree.name_of(path): _digest(path) for path in changes}
        tree.undo(changes, before)
        return Outcome(finished, files)


def _digest(path: Path) -> str:
    if not path.is_file():
        return "a folder" if path.exists() else "removed"
    summary = hashlib.sha1()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            summary.update(block)
    return summary.hexdigest()
