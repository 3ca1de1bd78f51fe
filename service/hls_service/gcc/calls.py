"""What a build asked of GCC, from the records that stand_in.sh leaves."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from hls_service.builds.sources import SOURCE_SUFFIXES
from hls_service.errors import InputError
from hls_service.gcc.unit import Unit, without

_NAME_NO_SOURCE = {"-o", "-dumpbase", "-dumpbase-ext", "-MT", "-MQ", "-include", "-imacros", "-D"}


class Call(NamedTuple):
    parent: str  # the driver's process
    folder: Path
    driver: Path
    command: list[str]

    @staticmethod
    def read(record: Path) -> Call:
        parent, folder, driver, *command = _words(record)
        return Call(parent, Path(folder), Path(folder, driver), command)

    @property
    def output(self) -> Path:
        return self.folder / next((word for last, word in pairwise(self.command) if last == "-o"), "a.out")


@dataclass(frozen=True, eq=False)
class Step:
    """One compilation in a build."""

    keys: tuple[str, ...]  # by which the stand-in knows it
    driver: Path
    source: Path
    object: Path
    unit: Unit

    @property
    def level(self) -> str:
        return next((word for word in reversed(self.unit.compiler) if word.startswith("-O")), "-O0")


def read_steps(records: Path) -> list[Step]:
    """Those that can be repeated. What a configure script tries, and then deletes, is none of them."""
    steps, compiles = [], sorted(records.glob("*.compile"))
    uses = Counter(key for record in compiles for key in record.stem.split("-"))
    for record in compiles:
        call = Call.read(record)
        assembling, source = records / f"{call.parent}.as", _source(call)
        if "-E" in call.command or not source or not assembling.exists():
            continue
        if "CMakeFiles" in (*source.parts, *call.folder.parts) or not call.folder.is_dir():
            continue
        if next((w for w in reversed(call.command) if w.startswith(("-flto", "-fno-lto"))), "").startswith("-flto"):
            raise InputError(f"{source.name} is compiled with -flto, which cannot be tuned. Build without it.")
        assembler = Call.read(assembling)
        environment = dict(entry.partition("=")[::2] for entry in _words(record.with_suffix(".environment")))
        flags = tuple(word for word in without(assembler.command, "-o") if not word.endswith(".s"))
        unit = Unit(without(call.command, "-o"), flags, call.folder, environment)
        keys = tuple(key for key in record.stem.split("-") if uses[key] == 1)
        steps.append(Step(keys, call.driver, source, assembler.output, unit))
    return sorted(steps, key=lambda step: (step.source, step.object))


def _source(call: Call) -> Path | None:
    named = (word for last, word in pairwise(call.command) if last not in _NAME_NO_SOURCE and not word.startswith("-"))
    paths = (call.folder / word for word in named if word.lower().endswith(SOURCE_SUFFIXES))
    return next((path.resolve() for path in paths if path.is_file()), None)


def _words(record: Path) -> list[str]:
    return os.fsdecode(record.read_bytes()).split("\0")[:-1]
