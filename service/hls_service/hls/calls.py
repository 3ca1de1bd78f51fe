"""Tells apart the kinds of call that the timing model and the interpreter treat differently."""

from enum import IntEnum

import numpy as np

from hls_service.jit import Array, Row, jit
from hls_service.llvm.ir import IR, Op
from hls_service.llvm.module import name_of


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


_BY_NAME = {
    "printf": Role.PRINTF,
    "puts": Role.PUTS,
    "putchar": Role.PUTCHAR,
    "exit": Role.EXIT,
    "abort": Role.ABORT,
    "__assert_fail": Role.ABORT,
    "llvm.trap": Role.ABORT,
}
_MARKERS = ("llvm.lifetime.", "llvm.invariant.", "llvm.dbg.")


def function_roles(ir: IR) -> Array:
    """The role of each function."""
    roles = np.full(len(ir.functions), Role.REAL.value)
    refs = ir.values["ref"]
    for number, (value, *_, first_block, end_block) in enumerate(ir.functions.tolist()):
        if first_block == end_block:
            name = name_of(int(refs[value]))
            roles[number] = Role.MARKER if name.startswith(_MARKERS) else _BY_NAME.get(name, Role.UNDEFINED)
    return roles


@jit
def role_of(roles: Array, value: Row) -> int:
    return roles[value.detail] if value.op == Op.CALL and value.detail >= 0 else Role.NONE.value


@jit
def prints(role: int) -> bool:
    return Role.PRINTF <= role <= Role.PUTCHAR
