"""Finds values that can live in another value's register, so that their instructions need not run.

This only makes the interpreter faster: cycles come from block counts, which it leaves alone.
"""

import numpy as np

from hls_service.hls.calls import Role, role_of
from hls_service.jit import Array, Row, entry, jit, table
from hls_service.llvm.ir import IR, Op, operand

# `host` is the value whose register this one shares, or 0. `access` is the kind of value that every load
# and store of an alloca moves, or IN_MEMORY; a plain variable like that lives in its own register.
_SHARING = table("host", "access", "last_use", "next_store")
IN_MEMORY = -1


def find_sharing(ir: IR, roles: Array) -> Array:
    sharing = np.zeros(len(ir.values), _SHARING)
    _find(ir, roles, sharing)
    return sharing


@jit
def is_in_register(value: Row, shared: Row) -> bool:
    return value.op == Op.ALLOCA and shared.access != IN_MEMORY


@entry
def _find(ir: IR, roles: Array, sharing: Array) -> None:
    for index, value in enumerate(ir.values):
        for position in range(value.count):
            used = operand(ir.operands, value, position)
            is_near = value.block == ir.values[used].block and value.op != Op.PHI
            sharing[used].last_use = max(sharing[used].last_use, index if is_near else len(ir.values))
            if ir.values[used].op == Op.ALLOCA and role_of(roles, value) != Role.MARKER:
                kind = _plain_access(ir, value, position, ir.values[used].detail)
                sharing[used].access = kind if sharing[used].access in (0, kind) else IN_MEMORY
    for index in range(len(ir.values) - 1, 0, -1):
        if ir.values[index].block >= 0:
            _share(ir, sharing, index)


@jit
def _plain_access(ir: IR, user: Row, position: int, size: int) -> int:
    """The kind of value, if this use of a variable loads or stores the whole of it."""
    if user.op != Op.LOAD and (user.op != Op.STORE or position != 1):
        return IN_MEMORY
    moved = user if user.op == Op.LOAD else ir.values[operand(ir.operands, user, 0)]
    return moved.kind if moved.bits == 8 * size and moved.bits <= 64 else IN_MEMORY


@jit
def _share(ir: IR, sharing: Array, index: int) -> None:
    """Instructions come here last to first."""
    value, shared = ir.values[index], sharing[index]
    if value.count == 0:
        return
    first, last = operand(ir.operands, value, 0), operand(ir.operands, value, value.count - 1)
    if value.op == Op.ZEXT and value.bits <= 64 and shared.last_use < len(ir.values):
        shared.host = first  # integers are kept zero-extended
        sharing[first].last_use = max(sharing[first].last_use, shared.last_use)
    elif value.op == Op.LOAD and is_in_register(ir.values[last], sharing[last]):
        if shared.last_use <= (sharing[last].next_store or len(ir.values) - 1):
            shared.host = last
    elif value.op == Op.STORE and is_in_register(ir.values[last], sharing[last]):
        sharing[last].next_store = index
        if first == index - 1 and ir.values[first].uses == 1 and Op.ADD <= ir.values[first].op <= Op.XOR:
            sharing[first].host = last  # the result goes straight into the variable
