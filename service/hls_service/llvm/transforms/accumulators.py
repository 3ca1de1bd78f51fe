"""Keeps an array element in a register while a loop updates it, as in `a[i][j] -= a[i][k] * a[k][j]`.

LLVM does so only if nothing else in the loop can touch that element, and seldom sees that within one array.
"""

from collections import defaultdict

from hls_service.llvm import capi
from hls_service.llvm.builder import Builder, Value
from hls_service.llvm.ir import Op, Predicate
from hls_service.llvm.loops import Loop, find_loops
from hls_service.llvm.module import Module, has_attribute
from hls_service.llvm.nodes import Node
from hls_service.llvm.transforms.accesses import are_different_objects, is_barrier
from hls_service.llvm.transforms.bounds import Bounds
from hls_service.llvm.transforms.editing import defined_functions, function_of, run_where, spare_place
from hls_service.llvm.walk import walk

_MAX_ACCESSES = 128  # in a loop; each accumulator is compared with all


def keep_accumulators(module: Module) -> None:
    """In innermost loops that still test first, as they do right after `sroa`."""
    module.run(
        "function(early-cse,loop-mssa(licm),early-cse)"
    )  # so that one address is one value, made before its loop
    ir, plans = walk(module), []
    for function in defined_functions(ir):
        is_seldom_run = has_attribute(int(ir.values["ref"][ir.functions["value"][function]]), "minsize")
        loops = [] if is_seldom_run else find_loops(ir, function)
        bounds = Bounds(ir, function) if loops else None
        for loop in loops:
            if bounds and not any(it is not loop and it.header in loop.blocks for it in loops):
                plans += [(bounds, loop, accesses) for accesses in _accumulators(bounds, loop)]
    for bounds, loop, accesses in plans:
        _keep(module, bounds, loop, accesses)
    if changed := {function_of(accesses[0].ref) for *_, accesses in plans}:
        run_where(module, "function(mem2reg)", changed.__contains__)


def _has_plain_shape(bounds: Bounds, loop: Loop) -> bool:
    """Its header only compares, and has the one way out, to a block of its own."""
    header = bounds.nodes.body(loop.header)
    ways_out = [(it, to) for it in loop.blocks for to in bounds.graph.successors(it) if to not in loop.blocks]
    rest = [it for it in header if it.op != Op.PHI]
    is_test = [it.op for it in rest] == [Op.ICMP, Op.BR] and bounds.node(rest[1].operands[0]) == rest[0]
    is_left_once = len(ways_out) == 1 and ways_out[0][0] == loop.header and bounds.graph.in_degree(ways_out[0][1]) == 1
    is_entered_once = bounds.graph.in_degree(loop.header) == 2 and bounds.dominates(loop.header, loop.latches[0])
    return is_test and is_left_once and is_entered_once and len(loop.latches) == 1


def _accumulators(bounds: Bounds, loop: Loop) -> list[list[Node]]:
    """The accesses of each address that the loop stores to, and that nothing else in it touches."""
    nodes = [node for block in sorted(loop.blocks) for node in bounds.nodes.body(block)]
    accesses = [node for node in nodes if node.op in (Op.LOAD, Op.STORE)]
    if len(accesses) > _MAX_ACCESSES or any(map(is_barrier, nodes)) or not _has_plain_shape(bounds, loop):
        return []
    by_address = defaultdict(list)
    for access in accesses:
        by_address[access.operands[-1]].append(access)
    return [
        own
        for address, own in by_address.items()
        if bounds.node(address).block not in loop.blocks
        and any(it.op == Op.STORE and bounds.dominates(it.block, loop.latches[0]) for it in own)
        and len({(_moved_type(it), capi.GetAlignment(it.ref)) for it in own}) == 1
        and max(bounds.nodes.moved(own[0]).size, capi.GetAlignment(own[0].ref)) <= 64
        and all(_are_apart(bounds, own[0], it) for it in accesses if it.operands[-1] != address)
    ]


def _moved_type(access: Node) -> int:
    return capi.TypeOf(access.ref if access.op == Op.LOAD else capi.GetOperand(access.ref, 0))


def _are_apart(bounds: Bounds, fixed: Node, other: Node) -> bool:
    (base, offset), (other_base, other_offset) = bounds.address(fixed.operands[-1]), bounds.address(other.operands[-1])
    if base != other_base:
        return are_different_objects(bounds.node(base), bounds.node(other_base))
    size, other_size = (bounds.nodes.moved(it).size for it in (fixed, other))
    gaps = other_offset - offset - size, offset - other_offset - other_size
    least = [bounds.bound(gap, other.block, -1) for gap in gaps]
    # Nothing here checks the arguments, so the proof may not lean on them.
    return not bounds.relied_on and any(it is not None and not it.values_used and it.is_never_negative for it in least)


def _keep(module: Module, bounds: Bounds, loop: Loop, accesses: list[Node]) -> None:
    refs = bounds.ir.blocks["ref"]
    before = next(it for it in bounds.graph.predecessors(loop.header) if it not in loop.blocks)
    after = next(it for it in bounds.graph.successors(loop.header) if it not in loop.blocks)
    type_, alignment = _moved_type(accesses[0]), capi.GetAlignment(accesses[0].ref)
    local = Builder.at_start(module, function_of(accesses[0].ref)).variable(type_)
    capi.SetAlignment(local.ref, max(alignment, capi.GetAlignment(local.ref)))
    builder = Builder(module, capi.GetBasicBlockTerminator(int(refs[before])))
    # If the loop makes no trip, the address may be none.
    *_, test, branch = bounds.nodes.body(loop.header)
    first = [_first_value(builder, bounds, loop, before, it) for it in test.operands]
    is_true = first[0].compare(Predicate(test.detail), first[1])
    real, spare = Value(builder, bounds.node(accesses[0].operands[-1]).ref), Value(builder, spare_place(module))
    place = is_true.select(spare, real) if branch.extras[0] == after else is_true.select(real, spare)
    builder.store(builder.load(type_, place, alignment), local)
    for access in accesses:
        capi.SetOperand(access.ref, len(access.operands) - 1, local.ref)
    builder = Builder.after_phis(module, int(refs[after]))
    builder.store(builder.load(type_, local), place, alignment)


def _first_value(builder: Builder, bounds: Bounds, loop: Loop, before: int, value: int) -> Value:
    node = bounds.node(value)
    return Value(
        builder, bounds.node(node.operands[node.extras.index(before)]).ref if node.block == loop.header else node.ref
    )
