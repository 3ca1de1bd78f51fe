"""Rewrites what LegUp 4.0 never saw into plain instructions and calls, so that none of it is free."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np

from hls_service.hls.intrinsics import EXPANSIONS, call_math, negate_float
from hls_service.hls.target import ENTRY
from hls_service.jit import Array, entry
from hls_service.llvm import capi
from hls_service.llvm.analysis import possible_bits
from hls_service.llvm.builder import Builder, Value
from hls_service.llvm.ir import BY_VALUE, IR, Kind, Op
from hls_service.llvm.module import Module, attribute_kind, name_of, parameters, users
from hls_service.llvm.transforms.editing import set_option
from hls_service.llvm.walk import walk

_MEMORY_LOOPS = {
    "memcpy": "__copy",
    "memcpy.inline": "__copy",
    "memmove": "__move",
    "memset": "__fill",
    "memset.inline": "__fill",
}
_TYPE_SUFFIXES = re.compile(r"(\.([ifp]\d+))*$")  # llvm.smax.i32 is `smax`

if capi.TOOLCHAIN.version > 19:
    _SCALARISE = "function(scalarizer<load-store>)"
else:  # the parameter is still an option of the whole process
    _SCALARISE = "function(scalarizer)"
    set_option("scalarize-load-store", "true")


def lower(module: Module, link_library: Callable[[Module], None]) -> IR:
    """Lower a module in place, and return its walk. Most need only the one."""
    _start_up(module)
    _expand_intrinsics(module)
    link_library(module)
    ir = walk(module)
    work = np.empty(len(ir.values), np.int64)
    count, needs_passes = _find_leftovers(ir, work)
    if needs_passes:
        module.run(f"{_SCALARISE},function(lower-atomic)")
        _expand_intrinsics(module)
        ir = walk(module)
        work = np.empty(len(ir.values), np.int64)
        count, _ = _find_leftovers(ir, work)
    if count or needs_passes:
        possible = possible_bits(ir)
        for index in work[:count].tolist():
            _rewrite_leftover(module, ir, possible, index)
        link_library(module)
        ir = walk(module)
    return ir


def _expand_intrinsics(module: Module) -> None:
    """Find them through their declarations. A memory intrinsic of variable length is left for later."""
    for function in [ref for ref in module.functions() if capi.GetIntrinsicID(ref)]:
        name = _intrinsic(name_of(function))
        if name in EXPANSIONS or name in _MEMORY_LOOPS:
            for call in users(function):
                builder = Builder(module, call)
                arguments = builder.operands(call, capi.GetNumOperands(call) - 1)
                if name in EXPANSIONS:
                    builder.replace(EXPANSIONS[name](*arguments))
                elif (length := arguments[2].constant) is not None:
                    _replace_memory_intrinsic(builder, name, length)


@entry
def _find_leftovers(ir: IR, work: Array) -> tuple[int, bool]:
    """Returns how many values need rewriting, and whether there are vectors or atomics."""
    count, needs_passes = 0, False
    for index, value in enumerate(ir.values):
        op = value.op
        needs_passes |= value.kind == Kind.VECTOR or Op.FENCE <= op <= Op.ATOMICRMW
        is_memory = op == Op.CALL and capi.IsAMemIntrinsic(value.ref) != 0
        if is_memory or op == Op.FNEG or op == Op.FREM or (value.flags & BY_VALUE and value.uses):
            work[count] = index
            count += 1
    return count, needs_passes


def _rewrite_leftover(module: Module, ir: IR, possible: Array, index: int) -> None:
    op, _, _, first, count, *_, ref = ir.values[index].item()
    if op == Op.ARGUMENT:
        _copy_argument(module, ref)
        return
    builder = Builder(module, ref)
    if op == Op.FNEG:
        builder.replace(negate_float(*builder.operands(ref, 1)))
    elif op == Op.FREM:
        builder.replace(call_math("fmod", *builder.operands(ref, 2)))
    elif (name := _intrinsic(name_of(capi.GetOperand(ref, count - 1)))) in _MEMORY_LOOPS:
        _replace_memory_intrinsic(builder, name, int(possible[ir.operands["value"][first + 2]]))


def _replace_memory_intrinsic(builder: Builder, name: str, length_bits: int) -> None:
    """`length_bits` has every bit that the length may have."""
    call, loop = builder.before, _MEMORY_LOOPS[name]
    target, source, length = builder.operands(call, 3)
    alignments = [_alignment(call, 1)] if loop == "__fill" else [_alignment(call, 1), _alignment(call, 2)]
    _call_memory_loop(loop, target, source, length, [length_bits, *alignments])
    builder.replace(None)


def _copy_argument(module: Module, argument: int) -> None:
    """A struct that is passed by value is the callee's own copy."""
    function = capi.GetParamParent(argument)
    index = 1 + parameters(function).index(argument)
    type_ = capi.GetTypeAttributeValue(capi.GetEnumAttributeAtIndex(function, index, attribute_kind("byval")))
    builder = Builder.at_start(module, function)
    copy = builder.variable(type_)
    capi.ReplaceAllUsesWith(argument, copy.ref)
    size = capi.ABISizeOfType(module.layout, type_)
    multiples = [size, capi.ABIAlignmentOfType(module.layout, type_)]
    _call_memory_loop("__copy", copy, Value(builder, argument), builder.integer(64, size), multiples)


@cache
def _intrinsic(symbol: str) -> str:
    name = symbol.removeprefix("llvm.")
    # Any other intrinsic on vectors keeps its suffix, and so waits until it has been scalarised.
    return name.rpartition(".")[0] if name.startswith("vector.reduce.") else _TYPE_SUFFIXES.sub("", name, count=1)


def _alignment(call: int, index: int) -> int:
    attribute = capi.GetCallSiteEnumAttribute(call, index, attribute_kind("align"))
    return capi.GetEnumAttributeValue(attribute) if attribute else 1


def _call_memory_loop(loop: str, target: Value, source: Value, length: Value, multiples: list[int]) -> None:
    """Call the loop with the widest element that divides all of `multiples`."""
    size = min(number & -number for number in [8, *multiples] if number)
    if loop == "__fill":
        source = source.resize(8 * size)
        for run in (8, 16, 32)[: size.bit_length() - 1]:
            source = source | source << run
    target.builder.call(f"{loop}{size}", None, [target, source, length.resize(target.bits)])


def _start_up(module: Module) -> None:
    """Do at the start of main what a C library does before it."""
    main = module.function(ENTRY)
    constructors = module.variable("llvm.global_ctors")
    if not main or capi.IsDeclaration(main) or not (constructors or capi.GetFirstParam(main)):
        return
    builder = Builder.at_start(module, main)
    table = capi.GetInitializer(constructors) if constructors else 0
    rows = [builder.operands(row.ref, 2) for row in builder.operands(table, capi.GetNumOperands(table) if table else 0)]
    for _, constructor in sorted(rows, key=lambda row: row[0].constant or 0):
        builder.call(name_of(constructor.ref), None, [])
    for position, parameter in enumerate(parameters(main)):
        # A circuit has no command line: argc is 1, and argv holds only an empty name.
        given = Value(builder, parameter).like(1).ref if position == 0 else _empty_arguments(module, parameter)
        capi.ReplaceAllUsesWith(parameter, given)


def _empty_arguments(module: Module, parameter: int) -> int:
    null = capi.ConstNull(capi.TypeOf(parameter))
    pointers = np.array([module.add_variable(null), null])
    return module.add_variable(
        capi.ConstStructInContext(module.context.ref, pointers.ctypes.data, len(pointers), False)
    )
