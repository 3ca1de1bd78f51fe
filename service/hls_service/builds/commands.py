"""Runs a user's command, and leaves nothing of it running."""

from __future__ import annotations

import contextlib
import hashlib
import math
import os
import re
import select
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

_KEPT_BYTES = 1 << 20
_QUIET_SECONDS = 0.1


class Stream:
    """The digest of all that a command wrote to one descriptor, and the two ends of that."""

    def __init__(self) -> None:
        self.start = self.end = b""
        self._hash = hashlib.sha1()

    def add(self, data: bytes) -> None:
        self._hash.update(data)
        self.start += data[: max(_KEPT_BYTES - len(self.start), 0)]
        self.end = (self.end + data[-4096:])[-4096:]

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def last_lines(self, count: int = 12) -> str:
        return "\n".join(self.end.decode(errors="replace").strip().splitlines()[-count:])


class Finished(NamedTuple):
    status: int | None  # None if it ran out of time
    output: Stream
    errors: Stream
    seconds: float


class _Until:
    """Passes on whole lines, up to the first that matches."""

    def __init__(self, pattern: re.Pattern[bytes], stream: Stream) -> None:
        self._pattern, self._stream, self._line = pattern, stream, b""
        self.is_met = False

    def add(self, data: bytes) -> None:
        *lines, self._line = (self._line[-_KEPT_BYTES:] + data).split(b"\n")
        for line in lines:
            if not self.is_met:
                self._stream.add(line + b"\n")
                self.is_met = bool(self._pattern.search(line.rstrip(b"\r")))

    def try_prompt(self) -> None:
        if self._pattern.search(self._line):
            self.add(b"\n")

    def finish(self) -> None:
        if self._line:
            self.add(b"\n")


def shell(command: str) -> list[str]:
    return ["/bin/sh", "-c", f"ulimit -c 0\n{command}"]


def run_command(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str] | None = None,
    timeout: float | None = None,
    until: re.Pattern[bytes] | None = None,
    side_channel: tuple[int, Callable[[bytes], None]] | None = None,
    merge: bool = False,
) -> Finished:
    """A line that matches `until` ends it with status 0. `side_channel` is a further pipe, and who reads that."""
    output, errors, start = Stream(), Stream(), time.perf_counter()
    watch = _Until(until, output) if until else None
    # `timeout` ends it even if we are killed first.
    guard = ["timeout", "-s", "KILL", f"{timeout + 1:.3f}"] if timeout else []
    with subprocess.Popen(
        [*guard, *command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if until or merge else subprocess.PIPE,
        cwd=folder,
        env=environment,
        start_new_session=True,
    ) as process:
        try:
            pipes = {process.stdout: (watch or output).add, process.stderr: errors.add}
            readers: dict[int, Callable[[bytes], None]] = {pipe.fileno(): read for pipe, read in pipes.items() if pipe}
            status = _follow(process, readers, side_channel, watch, start + (timeout or math.inf))
            return Finished(status, output, errors, time.perf_counter() - start)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def _follow(
    process: subprocess.Popen[bytes],
    readers: dict[int, Callable[[bytes], None]],
    side_channel: tuple[int, Callable[[bytes], None]] | None,
    watch: _Until | None,
    deadline: float,
) -> int | None:
    poller, heard = select.poll(), time.perf_counter()
    for descriptor in [*readers, *(side_channel or ())[:1]]:
        poller.register(descriptor, select.POLLIN)
    while readers and (now := time.perf_counter()) < deadline:
        ready = [descriptor for descriptor, _ in poller.poll(_QUIET_SECONDS * 1000)]
        for descriptor in ready:
            data = os.read(descriptor, 1 << 16)
            if descriptor not in readers and side_channel:
                side_channel[1](data)
            elif data:
                heard = now
                readers[descriptor](data)
            else:
                poller.unregister(descriptor)
                del readers[descriptor]
        if watch and now > heard + _QUIET_SECONDS:
            watch.try_prompt()
        if watch and watch.is_met:
            return 0
        if not ready and process.poll() is not None:  # something that it started still holds the pipe
            break
    if watch:
        watch.finish()
    # `wait` with a time-out sleeps between its looks, which would spoil the timing.
    while process.poll() is None and time.perf_counter() < deadline:
        time.sleep(2e-5)
    return 0 if watch and watch.is_met else process.returncode
