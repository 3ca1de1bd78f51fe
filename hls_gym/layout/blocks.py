"""Where each basic block lies in a program, from the map that clang's -fbasic-block-address-map leaves in it."""

from __future__ import annotations

import io
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

from hls_service.builds.objects import function_symbols
from hls_service.errors import InputError

MAP_FLAG = "-fbasic-block-address-map"
_VERSIONS = range(2, 6)  # LLVM 19 to 22
_CALL_SITES, _HASHES = 1 << 5, 1 << 6  # a map's features
_FALLS_THROUGH = 1 << 3  # a block's property


class Block(NamedTuple):
    number: int  # as clang's list of clusters knows it
    address: int
    size: int
    falls_through: bool


class Code(NamedTuple):
    """One function."""

    names: list[str]  # a C++ constructor has two
    blocks: list[Block]


def read_code(elf: bytes) -> list[Code]:
    """Nothing of what another compiler made, or of what has lost its symbols."""
    names = defaultdict(list)
    for symbol in function_symbols(elf):
        names[symbol.address].append(symbol.name)
    file = ELFFile(io.BytesIO(elf))
    sections = (section for section in file.iter_sections() if section.name == ".llvm_bb_addr_map")
    functions = (blocks for section in sections for blocks in _read_map(section.data(), file.elfclass // 8))
    return [Code(sorted(names[blocks[0].address]), blocks) for blocks in functions if blocks[0].address in names]


def _read_map(data: bytes, address_bytes: int) -> Iterator[list[Block]]:
    stream = io.BytesIO(data)

    def fixed(length: int) -> int:
        return int.from_bytes(stream.read(length), "little")

    def leb128() -> int:
        byte = stream.read(1)[0]
        return byte if byte < 128 else byte - 128 + (leb128() << 7)

    while stream.tell() < len(data):
        version = fixed(1)
        features = fixed(2 if version >= 5 else 1)
        if version not in _VERSIONS or features & ~(_CALL_SITES | _HASHES):
            raise InputError(
                f"cannot read clang's map of blocks (version {version}, features {features:#x}). Use clang 19 to 22, "
                "and no flags of your own that split functions, such as those of an earlier layout."
            )
        end, blocks = fixed(address_bytes), []
        for _ in range(leb128()):
            number, address = leb128(), end + leb128()
            calls = leb128() if features & _CALL_SITES else 0
            end = address + sum(leb128() for _ in range(calls + 1))
            blocks.append(Block(number, address, end - address, bool(leb128() & _FALLS_THROUGH)))
            fixed(8 if features & _HASHES else 0)
        yield blocks
