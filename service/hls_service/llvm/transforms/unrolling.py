"""Unrolls chosen loops by chosen factors. LLVM's unroller does the work, told by each loop's metadata."""

import ctypes
from collections.abc import Container

from hls_service.llvm import capi
from hls_service.llvm.builder import c_array
from hls_service.llvm.ir import IR, Op
from hls_service.llvm.linear import LinearNodes
from hls_service.llvm.loops import Loop
from hls_service.llvm.module import Module, instructions
from hls_service.llvm.own_actions import COMPLETELY, EVERYWHERE, MAX_GROWTH
from hls_service.llvm.source import metadata_operands
from hls_service.llvm.transforms.accesses import Accesses
from hls_service.llvm.transforms.editing import function_of, latch_branches, loops_at, option, run_where
from hls_service.llvm.transforms.jamming import EXACT_BITS, can_jam
from hls_service.llvm.walk import walk

# With no limit left, the unroller does only what a loop's metadata demands.
AS_DEMANDED = "loop-unroll<no-partial;no-peeling;no-runtime;no-upperbound;full-unroll-max=0>"

_UNROLL, _JAM = "llvm.loop.unroll.", "llvm.loop.unroll_and_jam."
_FIXED = "hls.loop.fixed"  # the source has settled its factor, or it is the seldom-run twin of another loop
_MAX_TRIPS, _LIKELY_TRIPS = 256, 16  # for a complete unrolling
_USUAL_THRESHOLD = 300  # of -O3


def unroll(module: Module, place: str, factor: int) -> None:
    """A factor of 1 keeps later passes from unrolling it. Of loops on one line, it takes the innermost."""
    ir = walk(module)
    loops = loops_at(module, ir, place)
    headers = {loop.header for loop, _ in loops}
    is_for_all = place == EVERYWHERE and factor == 1
    chosen = [loop for loop, inner in loops if is_for_all or headers.isdisjoint(it.header for it in inner)]
    if (functions := _mark(module, ir, chosen, _UNROLL, factor)) and factor != 1:
        trips = min(_MAX_TRIPS, MAX_GROWTH // min(_size(ir, loop) for loop in chosen))
        with option("pragma-unroll-full-max-iterations", trips, 1_000_000):
            run_where(module, f"function(loop(loop-rotate),{AS_DEMANDED})", functions.__contains__)


def unroll_small(module: Module, size: int) -> None:
    """Unrolls completely each loop that is then about this many instructions or fewer, whatever passes have said."""
    ir = walk(module)
    for loop, _ in loops_at(module, ir, EVERYWHERE):
        if not is_fixed(module, branches := latch_branches(ir, loop)):
            _set_properties(module, branches, _UNROLL, [])
    with option("unroll-threshold-aggressive", size, _USUAL_THRESHOLD):
        module.run("function(loop(loop-rotate),loop-unroll<O3;no-partial;no-peeling;no-runtime>)")


def jam(module: Module, place: str, factor: int) -> None:
    """Unrolls the loop around one, and fuses the copies of the inner one, if both LLVM and we can prove that right."""
    nodes = LinearNodes(ir := walk(module), EXACT_BITS)
    headers, accesses = {loop.header for loop, _ in loops_at(module, ir, place)}, Accesses(module, nodes)
    outers = [
        loop
        for loop, inner in loops_at(module, ir, EVERYWHERE)
        if len(inner) == 1 and inner[0].header in headers and can_jam(nodes, accesses, loop, inner[0])
    ]
    if factor > 1 and (functions := _mark(module, ir, outers, _JAM, factor)):
        run_where(module, "function(loop(loop-unroll-and-jam))", functions.__contains__)
        # Where LLVM has refused, the demand must not wait for a later `jam`, when the proof may no longer hold.
        for loop, _ in loops_at(module, ir := walk(module), EVERYWHERE):
            if f"{_JAM}count" in map(_name_of, _properties(module, (branches := latch_branches(ir, loop))[0])):
                _set_properties(module, branches, _JAM, [])


def demand_unrolling(module: Module, branches: list[int], factor: int) -> None:
    """For good: no action changes this factor."""
    _set_properties(module, branches, _UNROLL, [_demand(module, _UNROLL, factor), _node(module, _FIXED)])


def is_fixed(module: Module, branches: list[int]) -> bool:
    return _FIXED in map(_name_of, _properties(module, branches[0]))


def wants_unrolling(module: Module, function: int) -> bool:
    properties = (it for branch in instructions(function, Op.BR) for it in _properties(module, branch))
    return any(_name_of(it) in (f"{_UNROLL}full", f"{_UNROLL}count") for it in properties)


def _mark(module: Module, ir: IR, loops: list[Loop], kind: str, factor: int) -> Container[int]:
    """Returns the functions that have a new demand."""
    functions, room = set(), MAX_GROWTH
    for loop in loops:
        branches = latch_branches(ir, loop)
        growth = ((factor or _LIKELY_TRIPS) - 1) * _size(ir, loop)
        if growth <= room and not is_fixed(module, branches):
            room -= growth
            _set_properties(module, branches, kind, [_demand(module, kind, factor)])
            functions.add(function_of(branches[0]))
    return functions


def _size(ir: IR, loop: Loop) -> int:
    blocks = ir.blocks[list(loop.blocks)]
    return int((blocks["end"] - blocks["first"]).sum())


def _demand(module: Module, kind: str, factor: int) -> int:
    name = kind + {COMPLETELY: "full", 1: "disable"}.get(factor, "count")
    count = capi.ConstInt(capi.IntTypeInContext(module.context.ref, 32), factor, False)
    return _node(module, name, *([capi.ValueAsMetadata(count)] if factor > 1 else []))


def _node(module: Module, first: str | int, *others: int) -> int:
    context = module.context.ref
    parts = [capi.MDStringInContext2(context, first.encode(), len(first)) if isinstance(first, str) else first, *others]
    return capi.MDNodeInContext2(context, c_array(parts), len(parts))


def _kind(module: Module) -> int:
    return capi.GetMDKindIDInContext(module.context.ref, b"llvm.loop", 9)


def _properties(module: Module, branch: int) -> list[int]:
    node = capi.GetMetadata(branch, _kind(module))
    return list(filter(None, metadata_operands(node)[1:])) if node else []


def _name_of(node: int) -> str:
    first, length = next(iter(metadata_operands(node)), 0), ctypes.c_uint32()
    text = capi.GetMDString(first, ctypes.byref(length)) if first else 0
    return ctypes.string_at(text, length.value).decode() if text else ""


def _set_properties(module: Module, branches: list[int], replaced: str, new: list[int]) -> None:
    context = module.context.ref
    kept = [it for it in _properties(module, branches[0]) if not _name_of(it).startswith(replaced)]
    itself = capi.TemporaryMDNode(context, None, 0)
    identity = capi.MetadataAsValue(context, _node(module, itself, *map(capi.ValueAsMetadata, kept), *new))
    capi.MetadataReplaceAllUsesWith(itself, capi.ValueAsMetadata(identity))
    for branch in branches:
        capi.SetMetadata(branch, _kind(module), identity)
