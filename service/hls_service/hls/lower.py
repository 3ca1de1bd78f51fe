"""Rewrites what LegUp 4.0 never saw into plain instructions and calls, so that none of it is free."""

import ctypes
import re
from functools import cache

import numpy as np

from hls_service.hls.calls import Role, function_roles
from hls_service.hls.intrinsics import EXPANSIONS, call_math, negate_float
from hls_service.hls.target import ENTRY
from hls_service.jit import Array, entry
from hls_service.llvm import capi
from hls_service.llvm.analysis import possible_bits
from hls_service.llvm.builder import Builder, Value
from hls_service.llvm.ir import BY_VALUE, IR, Kind, Op
from hls_service.llvm.module import INTERNAL_LINKAGE, Module, attribute_kind, linked_list, name_of
from hls_service.llvm.walk import walk

_MEMORY_LOOPS = {"memcpy": "__copy", "memcpy.inline": "__copy", "memmove": "__move", "memset": "__fill"}
_TYPE_SUFFIXES = re.compile(r"(\.([ifp]\d+))*$")  # llvm.smax.i32 is `smax`

if capi.TOOLCHAIN.version > 19:
    _SCALARISE = "function(scalarizer<load-store>)"
else:  # the parameter is still an option of the whole process
    _SCALARISE = "function(scalarizer)"
    capi.ParseCommandLineOptions(2, (ctypes.c_char_p * 2)(b"hls-gym", b"-scalarize-load-store"), None)


def lower(module: Module, ir: IR, roles: Array) -> bool:
    """Lower a module, given its walk, and return whether it changed. Library routines stay declared."""
    work = np.empty(len(ir.values), np.int64)
    count, has_vectors, has_atomics = _find_work(ir, roles, work)
    if has_vectors or has_atomics:
        module.run(f"{_SCALARISE},function(lower-atomic)")
        ir = walk(module)
        work = np.empty(len(ir.values), np.int64)
        count = _find_work(ir, function_roles(ir), work)[0]
    lowering = _Lowering(module, ir)
    for index in work[:count].tolist():
        lowering.rewrite(index)
    return _start_up(module) or count > 0 or has_vectors or has_atomics


@entry
def _find_work(ir: IR, roles: Array, work: Array) -> tuple[int, bool, bool]:
    count, has_vectors, has_atomics = 0, False, False
    for index, value in enumerate(ir.values):
        op = value.op
        has_vectors |= value.kind == Kind.VECTOR
        has_atomics |= Op.FENCE <= op <= Op.ATOMICRMW
        is_undefined = op == Op.CALL and value.detail >= 0 and roles[value.detail] == Role.UNDEFINED
        if is_undefined or op == Op.FNEG or op == Op.FREM or (value.flags & BY_VALUE and value.uses):
            work[count] = index
            count += 1
    return count, has_vectors, has_atomics


class _Lowering:
    def __init__(self, module: Module, ir: IR) -> None:
        self.module = module
        self.ir = ir
        self._possible: Array | None = None

    def rewrite(self, index: int) -> None:
        op, _, _, first, count, *_, ref = self.ir.values[index].item()
        if op == Op.ARGUMENT:
            self._copy_argument(ref)
            return
        builder = Builder(self.module, ref)
        if op == Op.FNEG:
            builder.replace(negate_float(*builder.operands(ref, 1)))
        elif op == Op.FREM:
            builder.replace(call_math("fmod", *builder.operands(ref, 2)))
        elif (name := _intrinsic(name_of(capi.GetOperand(ref, count - 1)))) in EXPANSIONS:
            builder.replace(EXPANSIONS[name](*builder.operands(ref, count - 1)))
        elif name in _MEMORY_LOOPS:
            target, source, length = builder.operands(ref, 3)
            sizes = [_alignment(ref, 1), self._length_bits(length, first + 2)]
            sizes += [] if name == "memset" else [_alignment(ref, 2)]
            _call_memory_loop(_MEMORY_LOOPS[name], target, source, length, sizes)
            builder.replace(None)

    def _length_bits(self, length: Value, operand: int) -> int:
        if (constant := length.constant) is not None:
            return constant
        if self._possible is None:
            self._possible = possible_bits(self.ir)
        return int(self._possible[self.ir.operands["value"][operand]])

    def _copy_argument(self, argument: int) -> None:
        """A struct that is passed by value is the callee's own copy."""
        function = capi.GetParamParent(argument)
        index = 1 + list(linked_list(capi.GetFirstParam(function), capi.GetNextParam)).index(argument)
        type_ = capi.GetTypeAttributeValue(capi.GetEnumAttributeAtIndex(function, index, attribute_kind("byval")))
        builder = _at_start(self.module, function)
        copy = builder.variable(type_)
        capi.ReplaceAllUsesWith(argument, copy.ref)
        size = capi.ABISizeOfType(self.module.layout, type_)
        sizes = [size, capi.ABIAlignmentOfType(self.module.layout, type_)]
        _call_memory_loop("__copy", copy, Value(builder, argument), builder.integer(64, size), sizes)


@cache
def _intrinsic(symbol: str) -> str:
    return _TYPE_SUFFIXES.sub("", symbol[len("llvm.") :], count=1) if symbol.startswith("llvm.") else ""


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


def _at_start(module: Module, function: int) -> Builder:
    return Builder(module, capi.GetFirstInstruction(capi.GetFirstBasicBlock(function)))


def _start_up(module: Module) -> bool:
    """Do at the start of main what a C library does before it. Returns whether there was anything to do."""
    main = module.function(ENTRY)
    constructors = capi.GetNamedGlobal(module.ref, b"llvm.global_ctors")
    if not main or not (constructors or capi.GetFirstParam(main)):
        return False
    builder = _at_start(module, main)
    table = capi.GetInitializer(constructors) if constructors else 0
    rows = [builder.operands(row.ref, 2) for row in builder.operands(table, capi.GetNumOperands(table) if table else 0)]
    for _, constructor in sorted(rows, key=lambda row: row[0].constant or 0):
        builder.call(name_of(constructor.ref), None, [])
    for position, parameter in enumerate(linked_list(capi.GetFirstParam(main), capi.GetNextParam)):
        # A circuit has no command line: argc is 1, and argv holds only an empty name.
        given = Value(builder, parameter).like(1).ref if position == 0 else _empty_arguments(module, parameter)
        capi.ReplaceAllUsesWith(parameter, given)
    return True


def _empty_arguments(module: Module, parameter: int) -> int:
    def variable(contents: int) -> int:
        ref = capi.AddGlobal(module.ref, capi.TypeOf(contents), b"")
        capi.SetInitializer(ref, contents)
        capi.SetLinkage(ref, INTERNAL_LINKAGE)
        return ref

    null = capi.ConstNull(capi.TypeOf(parameter))
    pointers = np.array([variable(null), null])
    return variable(capi.ConstStructInContext(module.context.ref, pointers.ctypes.data, len(pointers), False))
