"""One compilation of a file that pauses before each function, so that orders can be tried on that function alone.

A trial is a fork of the paused compiler. plugin/server.h is the other end.
"""

from __future__ import annotations

import contextlib
import os
import re
import signal
import socket
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from hls_service.builds.objects import expected_padding, sizes_of
from hls_service.cache import digest
from hls_service.errors import CompilerCrash
from hls_service.gcc.listing import Listing, as_bytes, as_text
from hls_service.gcc.orders import Order, order_file
from hls_service.gcc.passes import Pipeline
from hls_service.gcc.toolchain import first_error
from hls_service.gcc.unit import Unit, contents_of, memory_file, path_of

_LOCAL_LABEL = re.compile(r"\.L[A-Za-z]*\d+")


class Trial(NamedTuple):
    size: int  # with a constant that is the same for all trials of one pause
    code: str  # a digest
    guessed_work: float


class Sweep:
    """Iterate over it for the functions' names, callees first, and call `go` for each. Threads may share `attempt`."""

    def __init__(
        self, unit: Unit, plugin: Path, pipeline: Pipeline, order: Iterable[str] = (), flags: Sequence[str] = ()
    ) -> None:
        self._unit, self._pipeline = unit, pipeline
        self._preamble: str | None = None
        with contextlib.ExitStack() as stack:
            contents = unit.text, b"", b"", order_file(order)
            text, self._output, self._messages, file = (stack.enter_context(memory_file(c)) for c in contents)
            os.lseek(text, 0, os.SEEK_SET)
            self._socket, theirs = map(stack.enter_context, socket.socketpair(type=socket.SOCK_SEQPACKET))
            command = unit.command(plugin, flags, order=path_of(file), serve=theirs.fileno())
            self._process = subprocess.Popen(
                [*command, "-o", "-"],
                stdin=text,
                stdout=self._output,
                stderr=self._messages,
                cwd=unit.folder,
                env=unit.environment,
                pass_fds=(file, theirs.fileno()),
                start_new_session=True,
            )
            theirs.close()
            self._stack = stack.pop_all()

    def __iter__(self) -> Iterator[str]:
        with contextlib.suppress(ConnectionError):
            while name := self._socket.recv(1 << 16):
                if self._preamble is None:  # it may define macros that the functions' own assembly uses
                    self._preamble = as_text(contents_of(self._output))
                yield as_text(name)

    def attempt(self, order: Order, seconds: int, known: dict[str, Trial] | None = None) -> Trial | None:
        """None if the compiler crashes, or takes longer. Code that is `known` skips the assembler."""
        text, labels = self._ask(f"try {seconds}", order), dict[str, str]()
        key = digest([as_bytes(_LOCAL_LABEL.sub(lambda label: labels.setdefault(label[0], f"#{len(labels)}"), text))])
        known = {} if known is None else known
        if key not in known:
            try:
                (function,) = Listing(text).functions.values()
                elf = self._unit.assemble(f"{self._preamble}{text}")
            except (ValueError, CompilerCrash):
                return None
            known[key] = Trial(sizes_of(elf).flash + expected_padding(elf), digest([elf]), function.guessed_work)
        return known[key]

    def describe(self) -> str:
        """The function's GIMPLE, as `features.py` reads it."""
        return self._ask("describe 0", Order())

    def go(self, order: Order) -> None:
        """Compile the function for good."""
        self._send("go 0", order)

    def listing(self) -> Listing:
        """After the last function."""
        if self._process.wait():
            raise CompilerCrash(first_error(contents_of(self._messages)))
        return Listing(as_text(contents_of(self._output)))

    def _ask(self, request: str, order: Order) -> str:
        reading, writing = os.pipe()
        with open(reading, "rb") as answer:
            try:
                self._send(request, order, writing)
            finally:
                os.close(writing)
            return as_text(answer.read())

    def _send(self, request: str, order: Order, *descriptors: int) -> None:
        with contextlib.suppress(ConnectionError):  # `listing` says why
            socket.send_fds(self._socket, ["\n".join([request, *order.lines(self._pipeline)]).encode()], descriptors)

    def __enter__(self) -> Sweep:
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._stack.close()
