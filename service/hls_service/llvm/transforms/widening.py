"""Joins a block's neighbouring loads, and its neighbouring stores, since a port moves a word as fast as a byte."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from hls_service.llvm import capi
from hls_service.llvm.builder import Builder, Value
from hls_service.llvm.ir import Kind, Op
from hls_service.llvm.module import Module
from hls_service.llvm.nodes import Nodes
from hls_service.llvm.transforms.accesses import Access, Accesses, are_different_objects, is_barrier
from hls_service.llvm.transforms.editing import tree_of
from hls_service.llvm.walk import walk

_MAX_BYTES = 8
_MAX_OPEN_GROUPS = 32  # which keeps the time linear

Origins = dict[int, tuple[int, int]]  # of what a narrow load gave: the wide load, and the byte in it


@dataclass
class _Group:
    """Accesses of one family, any of which can be joined: loads where the first is, and stores where the last is."""

    members: list[Access]
    stored: set[int] = field(default_factory=set)  # the family's bytes, since the first member


def widen_accesses(module: Module, size: int) -> None:
    """Into accesses of up to `size` bytes. They touch the same bytes as before."""
    origins: Origins = {}
    for op in (Op.LOAD, Op.STORE):  # in turn, because each counts on the other to stay in its place
        nodes = Nodes(walk(module))
        accesses = Accesses(module, nodes)
        with_several = sorted({one.block for one, other in pairwise(nodes.having(op)) if one.block == other.block})
        for group in [it for block in with_several for it in _groups(nodes, accesses, block, op)]:
            for word in _words(group.members, min(size, _MAX_BYTES)):
                (_join_loads if op == Op.LOAD else _join_stores)(module, word, origins)


def _groups(nodes: Nodes, accesses: Accesses, block: int, op: Op) -> Iterator[_Group]:
    growing: dict[Hashable, _Group] = {}
    for node in nodes.body(block):
        if is_barrier(node):
            yield from [growing.pop(family) for family in list(growing)]
        elif node.op in (Op.LOAD, Op.STORE):
            access, moved = accesses.of(node), nodes.moved(node)
            ended = [family for family, group in growing.items() if _ends(group, access, op)]
            yield from [growing.pop(family) for family in ended]
            if node.op == op and moved.kind in (Kind.INTEGER, Kind.FLOAT) and moved.bits in (8, 16, 32):
                growing.setdefault(access.family, _Group([])).members.append(access)
            if access.family in growing and node.op == Op.STORE:
                growing[access.family].stored.update(range(access.start, access.end))
            if len(growing) > _MAX_OPEN_GROUPS:
                yield growing.pop(next(iter(growing)))
    yield from growing.values()


def _ends(group: _Group, access: Access, op: Op) -> bool:
    """Whether a group can grow no further, because of an access that it may depend on."""
    if access.family != group.members[0].family:
        return Op.STORE in (op, access.node.op) and not are_different_objects(access.base, group.members[0].base)
    would_be_passed = op == Op.STORE or access.node.op == Op.LOAD
    return would_be_passed and not group.stored.isdisjoint(range(access.start, access.end))


def _words(members: list[Access], size: int) -> Iterator[list[Access]]:
    """Runs with no gap whose length is a power of two, each by address."""
    members, first = sorted(members, key=lambda it: it.start), 0
    while first < len(members):
        start, last = members[first].start, first
        for at in range(first + 1, min(first + size, len(members))):
            if members[at].start != members[at - 1].end or members[at].end - start > size:
                break
            last = at if (members[at].end - start).bit_count() == 1 else last
        if last > first:
            yield members[first : last + 1]
        first = last + 1


def _join_loads(module: Module, word: list[Access], origins: Origins) -> None:
    earliest, start = min(word, key=lambda it: it.node.number), word[0].start
    builder = Builder(module, earliest.node.ref)
    type_ = builder.integer_type(8 * (word[-1].end - start))
    whole = builder.load(type_, earliest.pointer_to(builder, start), capi.GetAlignment(word[0].node.ref))
    for access in word:
        builder = Builder(module, access.node.ref)
        part = (Value(builder, whole.ref) >> 8 * (access.start - start)).resize(access.node.bits)
        part = part.cast(Op.BITCAST, capi.TypeOf(access.node.ref))
        origins[part.ref] = whole.ref, access.start - start
        builder.replace(part)


def _join_stores(module: Module, word: list[Access], origins: Origins) -> None:
    latest, start = max(word, key=lambda it: it.node.number), word[0].start
    builder, bits = Builder(module, latest.node.ref), 8 * (word[-1].end - start)
    parts = [(builder.operands(it.node.ref, 1)[0], it.start - start) for it in word]
    source = origins.get(parts[0][0].ref, (0, 0))[0]
    if all(origins.get(part.ref) == (source, at) for part, at in parts) and Value(builder, source).bits == bits:
        whole = Value(builder, source)  # a copy
    else:
        whole = tree_of(Op.OR, [part.frozen().bit_pattern().resize(bits) << 8 * at for part, at in parts])
    builder.store(whole, latest.pointer_to(builder, start), capi.GetAlignment(word[0].node.ref))
    for access in word:
        capi.InstructionEraseFromParent(access.node.ref)
