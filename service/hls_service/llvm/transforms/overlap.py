"""Checks at run time that a function's arrays do not overlap, and then calls a twin that knows it.

The twin's pointers are `noalias`, so its loads and stores can overlap in time. If the check fails, the function goes on
as it was. Only functions whose every access can be bounded get a twin.
"""

import ctypes
from dataclasses import dataclass, field
from itertools import combinations

from hls_service.llvm import capi
from hls_service.llvm.builder import Builder, Value, c_array
from hls_service.llvm.ir import BY_VALUE, IR, NO_ALIAS, READ_ONLY, Op, Predicate
from hls_service.llvm.loops import find_loops
from hls_service.llvm.module import (
    FUNCTION_INDEX,
    Linkage,
    Module,
    attribute_kind,
    has_attribute,
    instructions,
    name_of,
    parameters,
    remove_attribute,
)
from hls_service.llvm.transforms.bounds import MAX_ARGUMENT, Bounds, Sum
from hls_service.llvm.transforms.editing import all_public, defined_functions, latch_branches, move_before
from hls_service.llvm.transforms.inlining import force_inlining
from hls_service.llvm.transforms.unrolling import demand_unrolling
from hls_service.llvm.walk import walk

_MAX_BYTES = 1 << 30  # from a pointer, so that the check cannot overflow 32 bits
_MAX_INSTRUCTIONS = 5000
_TOUCHES_NO_ARRAY = (
    "llvm.lifetime.",
    "llvm.assume",
    "llvm.experimental.noalias",
    "llvm.trap",
    "abort",
    "__assert_fail",
)
_NO_MEMORY = 0  # the value of the attribute `memory(none)`


@dataclass
class _Extent:
    """The bytes that a function reaches from one pointer lie between the least of `starts` and the most of `ends`."""

    starts: list[Sum] = field(default_factory=list)
    ends: list[Sum] = field(default_factory=list)
    is_written: bool = False


@dataclass
class _Check:
    extents: dict[int, _Extent]  # by the pointer's ref
    pairs: list[tuple[int, int]]
    arguments: dict[int, int]  # the ref of each value that the sums name
    limit: int  # which each of them must be below


def check_overlap(module: Module) -> None:
    ir = walk(module)
    checks = {int(ir.values["ref"][ir.functions["value"][it]]): _plan(ir, it) for it in defined_functions(ir)}
    for function, check in checks.items():
        if check:
            _add_twin(module, function, check)


def _plan(ir: IR, function: int) -> _Check | None:
    value, first, count, end, *_ = ir.functions[function].item()
    ref = int(ir.values["ref"][value])
    is_dealt_with = has_attribute(ref, "minsize") or (ir.values["flags"][first : first + count] & BY_VALUE).any()
    if is_dealt_with or not count or end - first > _MAX_INSTRUCTIONS or not find_loops(ir, function):
        return None
    bounds = Bounds(ir, function)
    extents = _extents(bounds, range(first + count, end))
    if extents is None:
        return None
    pairs = [
        (one, other)
        for one, other in combinations(extents, 2)
        if (extents[one].is_written or extents[other].is_written)
        and Op.ARGUMENT in (bounds.node(one).op, bounds.node(other).op)
        and not (bounds.node(one).flags | bounds.node(other).flags) & NO_ALIAS
    ]
    sums = [it for extent in extents.values() for it in (*extent.starts, *extent.ends)]
    limit = MAX_ARGUMENT
    while limit and any(max(map(abs, it.extremes(limit))) > _MAX_BYTES for it in sums):
        limit //= 2
    named = sorted(bounds.relied_on.union(*(it.values_used for it in sums)))
    refs = {it: bounds.node(it).ref for it in (*extents, *named)}
    checked = [(refs[one], refs[other]) for one, other in pairs]
    return (
        _Check({refs[it]: extents[it] for it in extents}, checked, {it: refs[it] for it in named}, limit)
        if pairs and limit
        else None
    )


def _extents(bounds: Bounds, body: range) -> dict[int, _Extent] | None:
    extents: dict[int, _Extent] = {}
    for node in map(bounds.node, body):
        if not bounds.is_reached(node.block):
            continue
        if (node.op == Op.CALL and not _touches_no_array(node.ref)) or node.op in (Op.VAARG, Op.CMPXCHG, Op.ATOMICRMW):
            return None
        if node.op not in (Op.LOAD, Op.STORE):
            continue
        pointer, offset = bounds.address(node.operands[-1])
        base, size = bounds.node(pointer), bounds.nodes.moved(node).size
        if base.op == Op.ALLOCA or (base.op == Op.GLOBAL and base.flags & READ_ONLY):
            continue
        start: Sum | None
        end: Sum | None
        if base.op == Op.GLOBAL and base.detail > 0:
            start, end = Sum(), Sum.of(base.detail)
        else:
            start, end = bounds.bound(offset, node.block, -1), bounds.bound(offset + size, node.block, 1)
        if base.op not in (Op.ARGUMENT, Op.GLOBAL) or start is None or end is None:
            return None
        extent = extents.setdefault(pointer, _Extent())
        extent.is_written |= node.op == Op.STORE
        extent.starts, extent.ends = _outermost(extent.starts, start, -1), _outermost(extent.ends, end, 1)
        bounds.relied_on |= start.values_used | end.values_used
    return extents


def _outermost(limits: list[Sum], new: Sum, side: int) -> list[Sum]:
    if any(((old - new) * side).is_never_negative for old in limits):
        return limits
    return [*(old for old in limits if not ((new - old) * side).is_never_negative), new]


def _touches_no_array(call: int) -> bool:
    callee = capi.GetCalledValue(call)
    if not capi.IsAFunction(callee):
        return False
    kind = attribute_kind("memory")
    marks = (
        capi.GetCallSiteEnumAttribute(call, FUNCTION_INDEX, kind),
        capi.GetEnumAttributeAtIndex(callee, FUNCTION_INDEX, kind),
    )
    is_known = capi.IsDeclaration(callee) and name_of(callee).startswith(_TOUCHES_NO_ARRAY)
    return is_known or any(mark and capi.GetEnumAttributeValue(mark) == _NO_MEMORY for mark in marks)


def _add_twin(module: Module, function: int, check: _Check) -> None:
    twin = _copy(module, function)
    for position, parameter in enumerate(parameters(function), 1):
        if parameter in check.extents:
            capi.AddAttributeAtIndex(
                twin, position, capi.CreateEnumAttribute(module.context.ref, attribute_kind("noalias"), 0)
            )
    # What is left of the function is seldom run, so it should be small.
    ir = walk(module)
    number = next(it for it in defined_functions(ir) if ir.values["ref"][ir.functions["value"][it]] == function)
    for loop in find_loops(ir, number):
        demand_unrolling(module, latch_branches(ir, loop), 1)
    for name in ("minsize", "optsize"):
        module.add_attribute(function, name)
    old_entry = capi.GetFirstBasicBlock(function)
    variables = [it for it in instructions(function, Op.ALLOCA) if capi.GetInstructionParent(it) == old_entry]
    apart = capi.InsertBasicBlockInContext(module.context.ref, old_entry, b"")
    entry = capi.InsertBasicBlockInContext(module.context.ref, apart, b"")
    _forward(module, apart, twin, parameters(function))
    capi.PositionBuilderAtEnd(module.context.builder, entry)
    branch = capi.BuildCondBr(
        module.context.builder, capi.ConstNull(capi.IntTypeInContext(module.context.ref, 1)), apart, old_entry
    )
    move_before(module, [it for it in variables if capi.IsConstant(capi.GetOperand(it, 0))], branch)
    capi.SetOperand(branch, 0, _are_apart(Builder(module, branch), check).ref)


def _copy(module: Module, function: int) -> int:
    """The C API cannot clone a function, but it can inline one into an empty one."""
    twin = capi.AddFunction(module.ref, f"{name_of(function)}.apart".encode(), capi.GlobalGetValueType(function))
    attributes = (ctypes.c_int64 * capi.GetAttributeCountAtIndex(function, FUNCTION_INDEX))()
    capi.GetAttributesAtIndex(function, FUNCTION_INDEX, attributes)
    for attribute in attributes:
        capi.AddAttributeAtIndex(twin, FUNCTION_INDEX, attribute)
    remove_attribute(twin, "alwaysinline")
    module.add_attribute(twin, "noinline")  # the schedule knows `noalias` only of arguments
    call = _forward(module, capi.AppendBasicBlockInContext(module.context.ref, twin, b""), function, parameters(twin))
    force_inlining(module, call)
    with all_public(module):  # so that none is deleted
        module.run("always-inline")
    capi.SetLinkage(twin, Linkage.INTERNAL)
    return twin


def _forward(module: Module, block: int, callee: int, arguments: list[int]) -> int:
    """Fills an empty block with a call, and the return of its result."""
    builder, signature = module.context.builder, capi.GlobalGetValueType(callee)
    capi.PositionBuilderAtEnd(builder, block)
    capi.SetCurrentDebugLocation2(builder, 0)
    call = capi.BuildCall2(builder, signature, callee, c_array(arguments), len(arguments), b"")
    capi.SetInstructionCallConv(call, capi.GetFunctionCallConv(callee))
    capi.BuildRet(builder, call if capi.TypeIsSized(capi.TypeOf(call)) else 0)
    return call


def _are_apart(builder: Builder, check: _Check) -> Value:
    arguments = {number: Value(builder, ref).frozen() for number, ref in check.arguments.items()}

    def computed(total: Sum) -> Value:
        result = builder.integer(32, 0)
        for product, factor in sorted(total.items()):
            term = builder.integer(32, factor)
            for number in product:
                term = arguments[number].resize(32) * term
            result = term + result
        return result

    def outermost(limits: list[Sum], beyond: Predicate) -> Value:
        first, *others = map(computed, limits)
        for other in others:
            first = other.compare(beyond, first).select(other, first)
        return first

    spans = {}
    for pointer in dict.fromkeys(it for pair in check.pairs for it in pair):
        extent = check.extents[pointer]
        start, end = outermost(extent.starts, Predicate.SLT), outermost(extent.ends, Predicate.SGT)
        spans[pointer] = Value(builder, pointer).frozen().address() + start, end - start
    holds = builder.integer(1, 1)
    for argument in arguments.values():
        holds = (argument < min(check.limit, 1 << argument.bits - 1)) & holds
    for pair in check.pairs:
        for (start, length), (other, _) in (map(spans.__getitem__, order) for order in (pair, pair[::-1])):
            holds = (other - start).compare(Predicate.UGE, length) & holds
    return holds
