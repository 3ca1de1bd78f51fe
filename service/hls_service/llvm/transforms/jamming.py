"""Proves that the trips of an outer loop may run side by side.

LLVM's own test is not enough. It never compares a store with itself, takes a variable stride not to be 0, and ignores
the sizes of accesses.
"""

from hls_service.llvm.ir import READ_ONLY, Op
from hls_service.llvm.linear import ONE, Linear, LinearNodes, added, is_constant
from hls_service.llvm.loops import Loop
from hls_service.llvm.nodes import Node
from hls_service.llvm.transforms.accesses import Access, Accesses, are_different_objects, is_barrier

EXACT_BITS = 32  # of the addresses, for `LinearNodes`
_MAX_STRIDE = 1 << 18  # so that the trips of one group, and of any inner loop within 4 GB, cannot wrap
_MAX_ACCESSES = 500


def can_jam(nodes: LinearNodes, accesses: Accesses, outer: Loop, inner: Loop) -> bool:
    """Each object that the nest writes must be used at one address, which follows just one of the two counters."""
    body = [node for block in sorted(outer.blocks) for node in nodes.body(block)]
    made = [accesses.of(node) for node in body if node.op in (Op.LOAD, Op.STORE)]
    if len(made) > _MAX_ACCESSES or any(map(is_barrier, body)):
        return False
    made = [it for it in made if not (it.base.op == Op.GLOBAL and it.base.flags & READ_ONLY)]
    return all(
        _keeps_order(nodes, store, [it for it in made if not are_different_objects(it.base, store.base)], outer, inner)
        for store in made
        if store.node.op == Op.STORE
    )


def _keeps_order(nodes: LinearNodes, store: Access, related: list[Access], outer: Loop, inner: Loop) -> bool:
    address, size = nodes.linear(store.node.operands[-1]), store.end - store.start
    if any(nodes.linear(it.node.operands[-1]) != address or it.end - it.start > size for it in related):
        return False
    if not (by_inner := _trip(nodes, address, inner)) or not (by_outer := _trip(nodes, by_inner[0], outer)):
        return False
    inner_stride, outer_stride = abs(by_inner[1]), abs(by_outer[1])
    if not inner_stride:  # each outer trip has a place of its own
        return size <= outer_stride <= _MAX_STRIDE
    # Each inner trip has, and the outer trips come to it in their order.
    return (
        not outer_stride
        and size <= inner_stride <= _MAX_STRIDE
        and all(it.node.block in inner.blocks for it in related)
    )


def _trip(nodes: LinearNodes, total: Linear, loop: Loop) -> tuple[Linear, int] | None:
    """A sum's value in a loop's first trip, and what each trip adds, if that is a constant."""
    first, stride = dict(total), 0
    for value, factor in total.items():
        if value != ONE and nodes[value].block in loop.blocks:
            if not (counter := _counter(nodes, nodes[value], loop)):
                return None
            first, stride = added(added(first, {value: -factor}), counter[0], factor), stride + factor * counter[1]
    return first, stride


def _counter(nodes: LinearNodes, phi: Node, loop: Loop) -> tuple[Linear, int] | None:
    """Its start and its step."""
    if phi.op != Op.PHI or phi.block != loop.header or sorted(it in loop.blocks for it in phi.extras) != [False, True]:
        return None
    start, following = phi.operands[:: 1 if phi.extras[1] in loop.blocks else -1]
    step = added(nodes.linear(following), {phi.number: -1})
    return (nodes.linear(start), step.get(ONE, 0)) if is_constant(step) else None
