"""Where loads and stores lie, one from another, within one run of a block."""

from collections.abc import Hashable
from typing import NamedTuple

from hls_service.llvm import capi
from hls_service.llvm.addresses import split_addresses
from hls_service.llvm.builder import Builder, Value
from hls_service.llvm.ir import NO_ALIAS, Op, as_signed
from hls_service.llvm.module import Module
from hls_service.llvm.nodes import Node, Nodes
from hls_service.llvm.transforms.editing import is_pure_intrinsic

_MAX_OFFSET = 1 << 29  # so that no distance wraps


class Access(NamedTuple):
    node: Node
    base: Node
    family: Hashable  # the accesses of one family differ only in `start` and `end`
    start: int
    end: int

    def pointer_to(self, builder: Builder, offset: int) -> Value:
        """To another place in its family."""
        own = Value(builder, capi.GetOperand(self.node.ref, self.node.op == Op.STORE))
        return own.plus_bytes(offset - self.start) if offset != self.start else own


class Accesses:
    def __init__(self, module: Module, nodes: Nodes) -> None:
        self._nodes, self._bits = nodes, 8 * capi.PointerSize(module.layout)
        self._addresses, self._terms = split_addresses(nodes.ir, self._bits)

    def of(self, access: Node) -> Access:
        pointer = access.operands[-1]
        base, offset, count, stride = self._addresses[pointer].item()
        family: Hashable = base, frozenset(self._terms[pointer, :count].tolist())
        offset = as_signed(offset, self._bits)
        if stride or abs(offset) > _MAX_OFFSET:
            family, offset = pointer, 0
        return Access(access, self._nodes[base], family, offset, offset + self._nodes.moved(access).size)


def may_overlap(one: Access, other: Access) -> bool:
    if one.family == other.family:
        return one.start < other.end and other.start < one.end
    return not are_different_objects(one.base, other.base)


def are_different_objects(one: Node, other: Node) -> bool:
    """Of two bases."""
    if one.number == other.number or not {one.op, other.op} <= {Op.GLOBAL, Op.ALLOCA, Op.ARGUMENT}:
        return False
    return one.op == other.op == Op.GLOBAL or any(it.op == Op.ALLOCA or it.flags & NO_ALIAS for it in (one, other))


def is_barrier(node: Node) -> bool:
    """Whether no access may move past it."""
    if node.op in (Op.LOAD, Op.STORE):
        return bool(capi.GetVolatile(node.ref) or capi.GetOrdering(node.ref))
    if node.op == Op.CALL:
        return not is_pure_intrinsic(node.ref)
    return node.op in (Op.ALLOCA, Op.VAARG, Op.FENCE, Op.CMPXCHG, Op.ATOMICRMW)
