"""Tells apart the kinds of call that the timing model and the interpreter treat differently."""

from enum import IntEnum

import numpy as np

from hls_service.jit import Array, Row, entry, jit
from hls_service.llvm import capi
from hls_service.llvm.ir import IR, Op
from hls_service.primitives import peek


class Role(IntEnum):
    NONE = 0  # not a direct call
    REAL = 1
    PRINTF = 2
    PUTS = 3
    PUTCHAR = 4
    EXIT = 5
    ABORT = 6
    MARKER = 7  # tells the optimiser something, and does nothing
    UNDEFINED = 8  # lowering must replace or supply it


# A name that ends in a dot stands for all that start with it.
_KNOWN = {
    "printf": Role.PRINTF,
    "puts": Role.PUTS,
    "putchar": Role.PUTCHAR,
    "exit": Role.EXIT,
    **dict.fromkeys(("abort", "__assert_fail", "llvm.trap", "__hls_stream."), Role.ABORT),
    **dict.fromkeys(("llvm.lifetime.", "llvm.invariant.", "llvm.dbg."), Role.MARKER),
}
_NAMES = np.array([list(name.encode().ljust(16, b"\0")) for name in _KNOWN], np.uint8)
_ROLES = np.array(list(_KNOWN.values()))
_DOT = ord(".")


def function_roles(ir: IR) -> Array:
    """The role of each function."""
    roles = np.empty(len(ir.functions), np.int64)
    _find_roles(ir, roles)
    return roles


@entry
def _find_roles(ir: IR, roles: Array) -> None:
    for number, function in enumerate(ir.functions):
        role = Role.REAL.value
        if function.first_block == function.end_block:
            length = roles.ctypes.data + 8 * number  # the role's own cell takes the name's length
            name = capi.GetValueName2(ir.values[function.value].ref, length)
            role = _role_by_name(name) if roles[number] else Role.UNDEFINED.value
        roles[number] = role


@jit
def _role_by_name(name: int) -> int:
    """`name` is the address of a C string."""
    for row in range(len(_NAMES)):
        at = 0
        while _NAMES[row, at] and _NAMES[row, at] == peek(name + at, np.uint8):
            at += 1
        if not _NAMES[row, at] and (_NAMES[row, at - 1] == _DOT or not peek(name + at, np.uint8)):
            return _ROLES[row]
    return Role.UNDEFINED.value


@jit
def role_of(roles: Array, value: Row) -> int:
    return roles[value.detail] if value.op == Op.CALL and value.detail >= 0 else Role.NONE.value


@jit
def prints(role: int) -> bool:
    return Role.PRINTF <= role <= Role.PUTCHAR
