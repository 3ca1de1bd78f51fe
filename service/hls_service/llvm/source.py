"""Where in the source a piece of IR comes from, and what it is called."""

import ctypes
import os
import re
from fnmatch import fnmatchcase

from hls_service.llvm import capi
from hls_service.llvm.ir import IR, Kind
from hls_service.llvm.loops import Loop
from hls_service.llvm.module import Context, name_of, read_string

_DI_LOCATION = 5  # of `LLVMMetadataKind`


def line_of(instruction: int) -> str | None:
    """Such as "fir.c:31"."""
    line = capi.GetDebugLocLine(instruction)
    return _place(read_string(capi.GetDebugLocFilename, instruction), line) if line else None


def loop_line(context: Context, terminator: int) -> str | None:
    """The line of the loop statement, if this branch closes a loop and still says which."""
    loop = capi.GetMetadata(terminator, capi.GetMDKindIDInContext(context.ref, b"llvm.loop", 9))
    for location in map(capi.ValueAsMetadata, filter(None, metadata_operands(loop) if loop else ())):
        if capi.GetMetadataKind(location) == _DI_LOCATION:
            file = capi.DIScopeGetFile(capi.DILocationGetScope(location))
            return _place(read_string(capi.DIFileGetFilename, file), capi.DILocationGetLine(location))
    return None


def place_of_loop(context: Context, ir: IR, loop: Loop) -> str | None:
    """The loop statement's line. If passes have lost it, that of the branch that closes or opens the loop."""
    branches = ir.values["ref"][ir.blocks["end"][[*loop.latches, loop.header]] - 1].tolist()
    lines = [*(loop_line(context, branch) for branch in branches[:-1]), *map(line_of, branches)]
    return next(filter(None, lines), None)


def metadata_operands(node: int) -> list[int]:
    operands = (ctypes.c_int64 * capi.GetMDNodeNumOperands(node))()
    capi.GetMDNodeOperands(node, operands)
    return list(operands)


def _place(file: str, line: int) -> str:
    return f"{os.path.basename(file)}:{line}"


def function_name(ir: IR, function: int) -> str:
    return name_of(int(ir.values["ref"][ir.functions["value"][function]])) or f"@{function}"


def block_names(ir: IR, function: int) -> list[str]:
    """A function's labels as LLVM prints them: what has no name is numbered."""
    _, first, arguments, _, first_block, end_block = ir.functions[function].item()
    refs, kinds = ir.values["ref"], ir.values["kind"]

    def count_unnamed(start: int, end: int) -> int:
        return sum(not name_of(ref) for ref in refs[start:end][kinds[start:end] != Kind.VOID].tolist())

    names, number = [], count_unnamed(first, first + arguments)
    for start, end, _, ref in ir.blocks[first_block:end_block].tolist():
        name = name_of(ref)
        names.append(name or str(number))
        number += (not name) + count_unnamed(start, end)
    return names


def readable(symbol: str) -> str:
    """A C++ symbol as the source spells it, without its parameters. Any other name is kept."""
    if not symbol.startswith("_Z"):
        return symbol
    demangle = capi.LIBRARY["__cxa_demangle"]  # from the C++ library that LLVM links
    demangle.restype = ctypes.c_void_p
    text = demangle(symbol.encode(), None, None, None)
    if not text:
        return symbol
    name = ctypes.string_at(text).decode(errors="replace")
    capi.DisposeMessage(text)  # which is free()
    name = re.sub(r"\)(?: const| volatile| &&?)+$", ")", name)
    depth = 0
    for at in reversed(range(len(name) if name.endswith(")") else 0)):
        if not (depth := depth + (name[at] == ")") - (name[at] == "(")):
            return name[:at]
    return name


def source_name(symbol: str) -> str:
    """`readable`, without a template's arguments and result."""
    name = readable(symbol).replace("(anonymous namespace)::", "")
    while (shorter := re.sub(r"<[^<>]*>|\[abi:\w+\]", "", name)) != name:
        name = shorter
    return name.rpartition(" ")[2]


def is_named(symbol: str, pattern: str) -> bool:
    """By its symbol or its name, in which `*` and `?` are wild. Namespaces may be left out, unless `::` leads."""
    name = f"::{source_name(symbol)}"
    patterns = [pattern] if pattern.startswith("::") else [f"::{pattern}", f"*::{pattern}"]
    return pattern.removeprefix("::") in (symbol, readable(symbol)) or any(fnmatchcase(name, it) for it in patterns)
