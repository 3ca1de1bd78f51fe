"""What is known of an object without running it: its sizes, its symbols, and each function's bytes and work."""

from __future__ import annotations

import re
import struct
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hls_service.builds.objects import sizes_of
from hls_service.gcc.work import library_work, weight_of

OUTLINED = "OUTLINED_FUNCTION_"
TRIPS = 8  # that a loop is taken to make

_SYMBOL_TABLE, _EXECUTABLE = 2, 4
_VARIABLE, _FUNCTION = 1, 2
_FUNCTION_START = re.compile(r"^\t\.type\t\S+,@function.*\n", re.MULTILINE)
_BLOCK_START = re.compile(r"^(?:\.LBB|(?:#|//) %bb\.)", re.MULTILINE)
_DEPTH = re.compile(r"Depth=(\d+)")
_MNEMONIC = re.compile(r"^\t([a-z]\w*)", re.MULTILINE)
_CALL = re.compile(r"^\t(?:callq|j\w+|bl?)\t([A-Za-z_][\w.$]*)", re.MULTILINE)
_BYTES_OF_A_RULE, _BYTES_OF_A_CASE = 2.5, 4  # in .eh_frame, on average, and in a jump table


class Symbol(NamedTuple):
    name: str
    kind: int
    is_global: bool
    is_defined: bool
    size: int


class Estimate(NamedTuple):
    work: float  # of one call, without its callees'
    calls: dict[str, float]  # how often it calls each


class Function(NamedTuple):
    size: float  # about, with its tables and its share of outlined code
    estimates: tuple[Estimate, Estimate]  # if inner loops take the time, and if all loops are alike


class Measurement(NamedTuple):
    size: int  # text and data, as binutils' `size` counts them
    code: int  # the instructions alone
    needs: frozenset[str]  # undefined symbols
    variables: frozenset[str]  # those that it defines for others
    functions: dict[str, Function]


def measure(elf: bytes, assembly: str = "") -> Measurement:
    start, count = struct.unpack_from("<40xQ12xH", elf)
    count = count or struct.unpack_from("<32xQ", elf, start)[0]
    sections = list(struct.iter_unpack("<4xIQ8xQQI20x", elf[start : start + 64 * count]))
    symbols = list(_symbols(elf, sections))
    return Measurement(
        sizes_of(elf).flash,
        sum(size for _, flags, _, size, _ in sections if flags & _EXECUTABLE),
        frozenset(symbol.name for symbol in symbols if symbol.is_global and not symbol.is_defined),
        frozenset(it.name for it in symbols if it.is_global and it.is_defined and it.kind == _VARIABLE),
        _functions(assembly, {symbol.name: symbol.size for symbol in symbols if symbol.kind == _FUNCTION}),
    )


def _symbols(elf: bytes, sections: list[tuple[int, ...]]) -> Iterator[Symbol]:
    """Without pyelftools, which would take longer than the compilation."""
    for _, _, offset, length, link in (section for section in sections if section[0] == _SYMBOL_TABLE):
        names = sections[link][2]
        for at, info, section, size in struct.iter_unpack("<IBxH8xQ", elf[offset : offset + length]):
            name = elf[names + at : elf.index(0, names + at)].decode(errors="surrogateescape")
            yield Symbol(name, info & 15, info > 15, section > 0, size)


def function_texts(assembly: str) -> tuple[str, dict[str, str]]:
    """What comes before the first function, and each with all that follows it."""
    head, *texts = _FUNCTION_START.split(assembly)
    return head, {text.partition(":")[0]: text for text in texts}


def _functions(assembly: str, sizes: dict[str, int]) -> dict[str, Function]:
    texts = {name: text for name, text in function_texts(assembly)[1].items() if name in sizes}
    sites = {
        name: [it for it in _CALL.findall(text) if it.startswith(OUTLINED) and it in sizes]
        for name, text in texts.items()
    }
    callers = Counter(callee for callees in sites.values() for callee in callees)
    functions = {}
    for name, text in texts.items():
        tables = _BYTES_OF_A_RULE * text.count("\t.cfi_") + _BYTES_OF_A_CASE * text.count("\t.long\t.LBB")
        shared = sum(sizes[callee] / callers[callee] for callee in sites[name])
        functions[name] = Function(sizes[name] + tables + shared, _estimates(text.partition("\n.Lfunc_end")[0]))
    return functions


def _estimates(body: str) -> tuple[Estimate, Estimate]:
    work, calls = Counter[int](), list[tuple[int, str]]()  # by their depth in loops
    for block in _BLOCK_START.split(body):
        depth, callees = max(map(int, _DEPTH.findall(block)), default=0), _CALL.findall(block)
        work[depth] += sum(map(weight_of, _MNEMONIC.findall(block))) + sum(map(library_work, callees))
        calls += [(depth, callee) for callee in callees]

    def estimate(runs: Callable[[int], int]) -> Estimate:
        counts = Counter[str]()
        for depth, callee in calls:
            counts[callee] += runs(depth)
        return Estimate(sum(runs(depth) * part for depth, part in work.items()), dict(counts))

    return estimate(lambda depth: TRIPS**depth), estimate(lambda depth: TRIPS**2 if depth else 1)
