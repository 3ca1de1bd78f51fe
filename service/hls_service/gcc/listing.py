"""Reads the assembly of one file, with the remarks that the plug-in leaves in it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from hls_service.gcc.passes import Pipeline

REMARK = "# hls-gym "
_FUNCTION = re.compile(rf"{REMARK}function (\S+) (\S+) (\S+) (\S+)(.*)\n")
_REGION = re.compile(rf"{REMARK}region (\S+)(.*)")
_CALL = re.compile(r"^\t(?:call|jmp|blx?|b)\t([A-Za-z_][\w.$]*)", re.MULTILINE)


class Function(NamedTuple):
    """One that is left after inlining."""

    name: str
    fingerprint: str  # of its body at that point
    frame: int  # bytes of stack
    guessed_work: float  # of one call, by GCC's guesses
    inlined: tuple[str, ...]
    text: str  # and whatever came between it and the function before

    @property
    def callees(self) -> set[str]:
        return set(_CALL.findall(self.text))


def source_name(symbol: str) -> str:
    """The function that a clone, such as `f.isra.0` or `f.cold`, was made from."""
    return symbol.partition(".")[0]


@dataclass(frozen=True, eq=False)
class Listing:
    text: str

    @cached_property
    def functions(self) -> dict[str, Function]:
        found, start = {}, 0
        for remark in _FUNCTION.finditer(self.text):
            name, fingerprint, frame, work, inlined = remark.groups()
            text, start = self.text[start : remark.end()], remark.end()
            found[name] = Function(name, fingerprint, int(frame), float(work), tuple(inlined.split()), text)
        return found

    @property
    def rest(self) -> str:
        """What follows the last function."""
        return self.text[sum(len(function.text) for function in self.functions.values()) :]

    @property
    def source(self) -> Path:
        return Path(self.text.partition(f"{REMARK}source ")[2].partition("\n")[0])

    @property
    def pipeline(self) -> Pipeline:
        return Pipeline({region: names.split() for region, names in _REGION.findall(self.text)})


def as_text(assembly: bytes) -> str:
    return assembly.decode(errors="surrogateescape")


def as_bytes(assembly: str) -> bytes:
    return assembly.encode(errors="surrogateescape")
