"""Adds a counter to each block of a file's final assembly, and turns the counts into each function's work."""

from __future__ import annotations

import os
import re
from pathlib import Path

import numpy as np

from hls_service.gcc import work
from hls_service.gcc.listing import Listing
from hls_service.gcc.machines import COUNTERS, PAGE, PATH, Machine
from hls_service.gcc.work import Work

_LABEL = re.compile(r"(\.L\d+|[^\s.#/@][^\s:]*):")  # one that control can reach
_INSTRUCTION = re.compile(r"\t([a-z][\w.]*)\s*([A-Za-z_]\w*)?")


class Counted:
    """`text` is the assembly that counts into `path`."""

    def __init__(self, listing: Listing, machine: Machine, path: Path) -> None:
        self._machine, self._path, self._names = machine, path, list(listing.functions)
        self._rows: list[list[int]] = []  # a counter's function, instructions and weight
        self._branches: list[tuple[int, int]] = []  # the counters before and after each
        lines: list[str] = []
        for number, function in enumerate(listing.functions.values()):
            lines += self._counted(number, machine.widened(function.text))
        self._length = -(-8 * max(len(self._rows), 1) // PAGE) * PAGE
        self.text = "\n".join([*lines, listing.rest, self._start()])

    def _counted(self, function: int, text: str) -> list[str]:
        machine = self._machine
        done: list[str] = []
        block: list[str] = []
        slot: int | None = None
        is_users = False  # inside the source's own assembly, which stays in one piece

        def open_block() -> int:
            self._rows.append([function, 0, 0])
            return len(self._rows) - 1

        def close_block() -> None:
            nonlocal slot
            done.extend(block if slot is None else machine.counted(block, slot))
            block.clear()
            slot = None

        for line in text.split("\n"):
            if line.startswith(("#APP", "#NO_APP")):
                is_users = line.startswith("#APP")
            if not is_users and _LABEL.match(line):
                close_block()
            if not (instruction := _INSTRUCTION.match(line)) or (is_users and slot is None):
                (done if slot is None else block).append(line)
                continue
            mnemonic, operand = instruction.groups()
            slot = open_block() if slot is None else slot
            unseen = work.library_work(operand) if operand and machine.CALL.match(mnemonic) else 0
            self._rows[slot][1] += 1 + unseen
            self._rows[slot][2] += work.weight_of(mnemonic) + unseen
            if (
                not is_users
                and mnemonic.startswith("rep")
                and operand not in (None, "ret", "nop", "bsf", "bsfl", "bsfq")
            ):
                self._rows.append([function, 1, 1])
                line = machine.repeated(line, len(self._rows) - 1)
            block.append(line)
            if not is_users and machine.BRANCH.match(mnemonic):
                before = slot
                close_block()
                slot = open_block()  # even if a label follows, so that we know how often the branch was taken
                self._branches.append((before, slot))
            elif not is_users and machine.JUMP.match(mnemonic):
                self._rows[slot][2] += work.TAKEN_BRANCH
                close_block()
        close_block()
        return done

    def _start(self) -> str:
        return f"""
            .section .bss.hls_gym,"aw",%nobits; .balign {PAGE}; {COUNTERS}: .zero {self._length}
            .section .rodata; {PATH}: .byte {",".join(map(str, os.fsencode(self._path)))},0
            .section .init_array.00000,"aw"; .balign 8; .quad .Lhls_gym_start
            .text; .balign 4; .Lhls_gym_start: {self._machine.start(self._length)}
        """

    def clear(self) -> None:
        with self._path.open("wb") as file:
            file.truncate(self._length)

    def read(self) -> dict[str, Work]:
        """Of the functions that ran."""
        rows = np.array(self._rows, np.int64).reshape(-1, 3)
        counts = np.fromfile(self._path, np.int64, len(rows)).astype(float)
        before, after = np.array(self._branches, np.int64).reshape(-1, 2).T
        taken = np.maximum(counts[before] - counts[after], 0)
        weighted = counts * rows[:, 2]
        weighted[before] += work.TAKEN_BRANCH * taken + work.RARER_WAY * np.minimum(taken, counts[after])
        sums = (np.bincount(rows[:, 0], part, len(self._names)).tolist() for part in (counts * rows[:, 1], weighted))
        return {name: Work(*both) for name, *both in zip(self._names, *sums, strict=True) if both[0]}
