"""Counts a firmware's work from QEMU's log of the blocks that it runs. The image needs no change, and no RAM."""

from __future__ import annotations

import contextlib
import fcntl
import os
import re
import shlex
import shutil
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

from hls_service.builds.objects import Symbol
from hls_service.gcc import work
from hls_service.gcc.work import Work

EMULATORS = ("qemu-system-arm", "qemu-system-aarch64")
_RUN = re.compile(rb"^Trace \d+: \w+ \[\w+/(\w+)/", re.MULTILINE)
_CODE = re.compile(rb"^IN:.*\n((?:0x.*\n)+)", re.MULTILINE)
_INSTRUCTION = re.compile(rb"^0x(\w+): +(?:[0-9a-f]{4,8} )+ +(\S+)", re.MULTILINE)
_HELD_BACK = 4096  # blocks


class Trace:
    """Reads one run's log. The pipe is small, so that the emulator is never far ahead of its reader."""

    def __init__(self) -> None:
        self._unread = b""
        self._code: list[bytes] = []
        self._latest: list[bytes] = []
        self._steps: Counter[tuple[bytes, bytes]] = Counter()  # from block to block

    @contextlib.contextmanager
    def listening(self, folder: Path) -> Iterator[tuple[int, Callable[[bytes], None]]]:
        """While `folder` is first on PATH, the emulators log to the descriptor that this yields."""
        folder.mkdir(exist_ok=True)
        (log := folder / "log").unlink(missing_ok=True)
        os.mkfifo(log)
        for name in EMULATORS:
            if real := shutil.which(name):
                command = shlex.join([real, "-d", "in_asm,exec,nochain", "-D", str(log)])
                (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
                (folder / name).chmod(0o755)
        with open(log, "r+b", buffering=0) as pipe:
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 4096)
            yield pipe.fileno(), self._add

    def _add(self, data: bytes) -> None:
        text = self._unread + data
        end = text.rfind(b"\nTrace") + 1
        text, self._unread = text[:end], text[end:]
        self._latest += _RUN.findall(text)
        if b"IN:" in text:
            self._code += _CODE.findall(text)
        if len(self._latest) > 2 * _HELD_BACK:
            self._steps.update(pairwise(self._latest[: 1 - _HELD_BACK]))
            del self._latest[:-_HELD_BACK]

    def work(self, symbols: list[Symbol], own: Callable[[str], bool]) -> dict[str, Work]:
        """A library function's work goes to the functions that call it, by their share of its calls."""
        idle = set(self._latest[-4:])  # the loop in which it waits to be stopped
        while self._latest and self._latest[-1] in idle:
            self._latest.pop()
        steps = self._steps + Counter(pairwise(self._latest))
        blocks = dict(filter(None, map(_block, self._code)))
        symbols = sorted(symbols, key=lambda symbol: symbol.address)
        starts = [symbol.address & ~1 for symbol in symbols]  # Thumb code has odd addresses

        def function_at(address: int) -> str:
            return symbols[bisect_right(starts, address) - 1].name if symbols else ""

        sums: dict[str, list[float]] = {}
        callers: dict[str, Counter[str]] = {}
        for (source, target), count in steps.items():
            before, address = int(source, 16), int(target, 16)
            name, (_, instructions, weight) = function_at(address), blocks.get(address, (0, 0, 0))
            is_jump = not 0 < address - blocks.get(before, (0,))[0] <= 4
            own_sums = sums.setdefault(name, [0, 0])
            own_sums[0] += count * instructions
            own_sums[1] += count * (weight + 2 * work.TAKEN_BRANCH * is_jump)  # which refills a small core's pipeline
            if not own(name) and own(caller := function_at(before)):
                callers.setdefault(name, Counter())[caller] += count
        everyone = sum(callers.values(), Counter[str]())
        for name in [name for name in sums if not own(name)]:
            shares, library = callers.get(name, everyone), sums.pop(name)
            for caller, count in shares.items():
                own_sums = sums.setdefault(caller, [0, 0])
                own_sums[0] += library[0] * count / shares.total()
                own_sums[1] += library[1] * count / shares.total()
        return {name: Work(*both) for name, both in sums.items() if both[0]}


def _block(code: bytes) -> tuple[int, tuple[int, int, int]] | None:
    """Its address, with that of its last instruction, their number and their weight."""
    if not (instructions := _INSTRUCTION.findall(code)):
        return None
    weight = sum(work.weight_of(mnemonic.decode()) for _, mnemonic in instructions)
    return int(instructions[0][0], 16), (int(instructions[-1][0], 16), len(instructions), weight)
