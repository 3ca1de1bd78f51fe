"""Sizes and symbols of ELF files."""

from __future__ import annotations

import io
import os
import re
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

_WRITE, _ALLOC, _EXECUTE = 1, 2, 4
_NO_BITS = 8


class Sizes(NamedTuple):
    """The three columns of binutils' `size`."""

    text: int = 0  # code and read-only data
    data: int = 0
    bss: int = 0

    @property
    def flash(self) -> int:
        return self.text + self.data

    @property
    def ram(self) -> int:
        return self.data + self.bss


class Symbol(NamedTuple):
    name: str
    address: int
    size: int


class _Section(NamedTuple):
    kind: int
    flags: int
    size: int
    alignment: int


def is_linked(path: Path) -> bool:
    """Whether it is an ELF program or shared library."""
    with path.open("rb") as file:
        header = file.read(18)
    return header.startswith(b"\x7fELF") and header[16:].strip(b"\0") in (b"\2", b"\3")


def looking_beside_itself(elf: bytes, folder: Path) -> bytes:
    """A program that looks for its libraries in its own folder, wherever it looked in this one."""
    from elftools.elf.elffile import ELFFile

    for section in ELFFile(io.BytesIO(elf)).iter_sections("SHT_DYNAMIC"):
        for tag in section.iter_tags():  # type: ignore[attr-defined]
            if search := os.fsencode(getattr(tag, "runpath", "") or getattr(tag, "rpath", "")):
                entry = re.escape(os.fsencode(folder)) + rb"[^:]*"
                elf = elf.replace(
                    search + b"\0", re.sub(entry, lambda m: b"$ORIGIN".ljust(len(m[0]), b"/"), search) + b"\0"
                )
    return elf


def _loaded_sections(elf: bytes) -> Iterator[_Section]:
    """Without pyelftools, which takes longer over a header than GCC does over a small function."""
    order = "<" if elf[5] == 1 else ">"
    header, entry = ("40xQ12xH", "4xIQ16xQ8xQ8x") if elf[4] == 2 else ("32xI12xH", "4xII8xI8xI4x")
    start, count = struct.unpack_from(order + header, elf)
    layout = struct.Struct(order + entry)
    count = count or (start and layout.unpack_from(elf, start)[2])  # where a header cannot hold the number
    sections = map(_Section._make, layout.iter_unpack(elf[start : start + count * layout.size]))
    return (section for section in sections if section.flags & _ALLOC)


def sizes_of(elf: bytes) -> Sizes:
    text = data = bss = 0
    for kind, flags, size, _ in _loaded_sections(elf):
        if flags & _EXECUTE or not flags & _WRITE:
            text += size
        elif kind == _NO_BITS:
            bss += size
        else:
            data += size
    return Sizes(text, data, bss)


def expected_padding(elf: bytes) -> int:
    """What the alignment of this code costs on average once it stands among other code."""
    return sum(s.alignment // 2 for s in _loaded_sections(elf) if s.flags & _EXECUTE and s.size)


def total(sizes: Iterable[Sizes]) -> Sizes:
    return Sizes(*map(sum, zip(*sizes, strict=True)))


def function_symbols(elf: bytes) -> list[Symbol]:
    from elftools.elf.elffile import ELFFile

    return [
        Symbol(symbol.name, symbol["st_value"], symbol["st_size"])
        for table in ELFFile(io.BytesIO(elf)).iter_sections("SHT_SYMTAB")
        for symbol in table.iter_symbols()  # type: ignore[attr-defined]
        if symbol["st_info"]["type"] == "STT_FUNC" and symbol["st_shndx"] != "SHN_UNDEF"
    ]
