"""The one walk: reads any valid module through the C API into the arrays of `ir.py`."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hls_service.jit import Array, Row, entry, int64, jit, table
from hls_service.llvm import capi
from hls_service.llvm.ir import (
    BLOCK,
    BY_VALUE,
    FUNCTION,
    IR,
    NO_ALIAS,
    NO_CAPTURE,
    NO_SIGNED_WRAP,
    NO_UNSIGNED_WRAP,
    NOTHING,
    OPERAND,
    READ_ONLY,
    UNDEFINED,
    VALUE,
    Kind,
    Op,
    TypeKind,
)
from hls_service.llvm.module import Module, attribute_kind
from hls_service.llvm.pointer_map import MISSING, insert, lookup, pointer_map
from hls_service.primitives import copy_bytes, peek


class ValueKind(IntEnum):
    """`LLVMValueKind`."""

    ARGUMENT = 0
    BLOCK = 1
    FUNCTION = 5
    ALIAS = 6
    GLOBAL = 8
    EXPRESSION = 10
    ARRAY = 11
    VECTOR = 13
    UNDEF = 14
    ZERO = 15
    DATA_ARRAY = 16
    DATA_VECTOR = 17
    INTEGER = 18
    FLOAT = 19
    NULL = 20
    INSTRUCTION = 24
    POISON = 25


# How much of each array is filled (`keys` of the pointer map), then what the walk needs from LLVM.
_STATE = table(
    *("values", "operands", "blocks", "functions", "words", "keys"),
    *("context", "layout", "builder", "noalias", "byval", "nocapture", "scratch"),
)
_TYPE, _TYPES = table("type", "kind", "bits"), 64


class _Walk(NamedTuple):
    ir: IR
    numbers: Array  # of the values and blocks met so far
    pending: Array  # constants that wait for their parts
    types: Array  # the latest that were asked about
    state: Array


def walk(module: Module) -> IR:
    """Read a module. The `ref` columns are valid for as long as the module stays unchanged."""
    room = words = 3 * module.size
    context = module.context
    nocapture = attribute_kind("nocapture") or attribute_kind("captures")
    given = (context.ref, module.layout, context.builder, *map(attribute_kind, ("noalias", "byval")), nocapture)
    while True:
        shapes = (room, VALUE), (3 * room, OPERAND), (room, BLOCK), (room, FUNCTION), (4 * words, np.uint64)
        ir = IR(*(np.empty(length, dtype) for length, dtype in shapes))
        state = np.array([(0, 0, 0, 0, 0, 0, *given, 0)], _STATE)
        try:
            _read_module(
                _Walk(ir, pointer_map(room), np.empty(room, np.int64), np.zeros(_TYPES, _TYPE), state), module.ref
            )
        except OverflowError:
            if state["words"][0] > len(ir.words):
                words = int(state["words"][0])
            else:
                room *= 4
            continue
        used = state[0].item()
        module.size = used[0]
        return IR(*(array[:length] for array, length in zip(ir, used, strict=False)))


@entry
def _read_module(w: _Walk, module: int) -> None:
    _add_value(w, module, Op.OPAQUE, 0)  # NOTHING
    function = capi.GetFirstFunction(module)
    while function:
        _add_function(w, function)
        function = capi.GetNextFunction(function)
    variable = capi.GetFirstGlobal(module)
    while variable:
        _add_variable(w, variable)
        variable = capi.GetNextGlobal(variable)
    for number in range(w.state[0].functions):
        _add_body(w, number)
    # Operands come second, because an instruction may use one that is further down.
    for index in range(w.state[0].values):
        value = w.ir.values[index]
        if value.block >= 0 or value.op == Op.GLOBAL:
            if value.op == Op.BR or value.op == Op.SWITCH:
                _read_branch(w, value)
            else:
                _reserve_operands(w, value, capi.GetNumOperands(value.ref))
                for position in range(value.count):
                    _set_operand(w, value, position, _number_of(w, capi.GetOperand(value.ref, position)))
                _read_detail(w.ir, w.state[0].layout, value)


@jit
def _number(w: _Walk, ref: int, number: int) -> None:
    w.state[0].keys += 1
    if w.state[0].keys >= len(w.ir.values):
        raise OverflowError
    insert(w.numbers, ref, number)


@jit
def _add_value(w: _Walk, ref: int, op: int, type_: int) -> Row:
    state = w.state[0]
    _number(w, ref, state.values)
    value = w.ir.values[state.values]
    state.values += 1
    value.op, value.ref, value.block = op, ref, -1
    value.first = value.count = value.detail = value.flags = value.uses = 0
    known = w.types[((type_ >> 4) ^ (type_ >> 10)) & (_TYPES - 1)]
    if known.type != type_:
        known.type, known.kind = type_, _kind(type_) if type_ else Kind.VOID.value
        known.bits = capi.SizeOfTypeInBits(state.layout, type_) if type_ and capi.TypeIsSized(type_) else 0
    value.kind, value.bits = known.kind, known.bits
    return value


@jit
def _kind(type_: int) -> int:
    kind = capi.GetTypeKind(type_)
    if kind == TypeKind.INTEGER:
        return Kind.INTEGER.value
    if kind == TypeKind.POINTER:
        return Kind.POINTER.value
    if kind == TypeKind.VOID:
        return Kind.VOID.value
    if kind == TypeKind.FLOAT or kind == TypeKind.DOUBLE:
        return Kind.FLOAT.value
    if kind == TypeKind.STRUCT or kind == TypeKind.ARRAY:
        return Kind.AGGREGATE.value
    return Kind.VECTOR.value if kind == TypeKind.VECTOR else Kind.OTHER.value


@jit
def _add_function(w: _Walk, ref: int) -> None:
    state = w.state[0]
    _add_value(w, ref, Op.FUNCTION, capi.TypeOf(ref)).detail = state.functions
    w.ir.functions[state.functions].value = state.values - 1
    state.functions += 1


@jit
def _add_variable(w: _Walk, ref: int) -> None:
    value = _add_value(w, ref, Op.GLOBAL, capi.TypeOf(ref))
    contents = capi.GlobalGetValueType(ref)
    value.detail = -1 if capi.IsDeclaration(ref) else capi.ABISizeOfType(w.state[0].layout, contents)
    value.flags = READ_ONLY if capi.IsGlobalConstant(ref) else 0


@jit
def _add_body(w: _Walk, number: int) -> None:
    state, function = w.state[0], w.ir.functions[number]
    ref = w.ir.values[function.value].ref
    function.first, function.first_block = state.values, state.blocks
    argument = capi.GetFirstParam(ref)
    while argument:
        value = _add_value(w, argument, Op.ARGUMENT, capi.TypeOf(argument))
        value.flags = _argument_flags(state, ref, state.values - function.first)
        argument = capi.GetNextParam(argument)
    function.arguments = state.values - function.first
    block_ref = capi.GetFirstBasicBlock(ref)
    while block_ref:
        _number(w, block_ref, state.blocks)
        block = w.ir.blocks[state.blocks]
        block.first, block.function, block.ref = state.values, number, block_ref
        instruction = capi.GetFirstInstruction(block_ref)
        while instruction:
            op = int64(capi.GetInstructionOpcode(instruction))
            _add_value(w, instruction, op, capi.TypeOf(instruction)).block = state.blocks
            instruction = capi.GetNextInstruction(instruction)
        block.end = state.values
        state.blocks += 1
        block_ref = capi.GetNextBasicBlock(block_ref)
    function.end, function.end_block = state.values, state.blocks


@jit
def _argument_flags(state: Row, function: int, index: int) -> int:
    flags = NO_ALIAS if capi.GetEnumAttributeAtIndex(function, index, state.noalias) else 0
    flags |= BY_VALUE if capi.GetEnumAttributeAtIndex(function, index, state.byval) else 0
    captures = capi.GetEnumAttributeAtIndex(function, index, state.nocapture)
    return flags | NO_CAPTURE if captures and capi.GetEnumAttributeValue(captures) == 0 else flags


@jit
def _number_of(w: _Walk, ref: int) -> int:
    number = lookup(w.numbers, ref)
    if number == MISSING:
        _add_constant_tree(w, ref)
        number = lookup(w.numbers, ref)
    return number


@jit
def _add_constant_tree(w: _Walk, root: int) -> None:
    """Number a constant that is new to us, after its parts."""
    w.pending[0], depth = root, 1
    while depth:
        ref, before = w.pending[depth - 1], depth
        if lookup(w.numbers, ref) != MISSING:
            depth -= 1
            continue
        kind = capi.GetValueKind(ref)
        if kind == ValueKind.ALIAS or ValueKind.EXPRESSION <= kind <= ValueKind.VECTOR:
            for position in range(capi.GetNumOperands(ref)):
                if lookup(w.numbers, capi.GetOperand(ref, position)) == MISSING:
                    if depth == len(w.pending):
                        raise OverflowError
                    w.pending[depth] = capi.GetOperand(ref, position)
                    depth += 1
        if depth == before:
            _add_constant(w, ref, kind)


@jit
def _add_constant(w: _Walk, ref: int, kind: int) -> None:
    if kind == ValueKind.ALIAS:
        _number(w, ref, lookup(w.numbers, capi.GetOperand(ref, 0)))
        return
    value = _add_value(w, ref, Op.OPAQUE, capi.TypeOf(ref))
    if kind == ValueKind.INTEGER or kind == ValueKind.FLOAT:
        _read_number(w, value)
    elif kind == ValueKind.DATA_ARRAY or kind == ValueKind.DATA_VECTOR:
        address = w.ir.words.ctypes.data + 8 * _reserve_words(w, value)
        copy_bytes(address, capi.GetRawDataValues(ref, w.state.ctypes.data + _SCRATCH), value.bits // 8)
    elif ValueKind.EXPRESSION <= kind <= ValueKind.VECTOR:
        value.op = capi.GetConstOpcode(ref) if kind == ValueKind.EXPRESSION else Op.AGGREGATE.value
        _reserve_operands(w, value, capi.GetNumOperands(ref))
        for position in range(value.count):
            _set_operand(w, value, position, lookup(w.numbers, capi.GetOperand(ref, position)))
        _read_detail(w.ir, w.state[0].layout, value)
    elif kind == ValueKind.ZERO or kind == ValueKind.NULL or kind == ValueKind.UNDEF or kind == ValueKind.POISON:
        value.op = Op.ZERO.value
        value.flags = UNDEFINED if kind == ValueKind.UNDEF or kind == ValueKind.POISON else 0


_SCRATCH = _STATE.itemsize - 8  # the offset of the field that takes out-parameters


@jit
def _reserve_words(w: _Walk, value: Row) -> int:
    state = w.state[0]
    value.op, value.detail = Op.WORDS.value, state.words
    state.words += (value.bits + 63) // 64
    if state.words > len(w.ir.words):
        raise OverflowError
    w.ir.words[state.words - 1] = 0
    return value.detail


@jit
def _read_number(w: _Walk, value: Row) -> None:
    state, ref = w.state[0], value.ref
    if value.kind != Kind.INTEGER:
        ref = capi.ConstBitCast(ref, capi.IntTypeInContext(state.context, value.bits))
    if value.bits <= 64:
        value.op, value.detail = Op.SCALAR.value, capi.ConstIntGetZExtValue(ref)
        return
    # The C API reads only 64 bits, but its builder folds a shift and a truncation of a constant.
    word_type = capi.IntTypeInContext(state.context, 64)
    state.scratch = 0
    no_name = w.state.ctypes.data + _SCRATCH
    for index in range(_reserve_words(w, value), state.words):
        word = capi.BuildCast(state.builder, Op.TRUNC.value, ref, word_type, no_name)
        w.ir.words[index] = capi.ConstIntGetZExtValue(word)
        ref = capi.BuildBinOp(state.builder, Op.LSHR.value, ref, capi.ConstInt(capi.TypeOf(ref), 64, 0), no_name)


@jit
def _reserve_operands(w: _Walk, value: Row, count: int) -> None:
    state = w.state[0]
    value.first, value.count = state.operands, count
    state.operands += count
    if state.operands > len(w.ir.operands):
        raise OverflowError


@jit
def _read_branch(w: _Walk, value: Row) -> None:
    ref = value.ref
    _reserve_operands(w, value, capi.GetNumSuccessors(ref))
    operands = w.ir.operands[value.first : value.first + value.count]
    for position in range(len(operands)):
        tested = 0
        if position == 0 and capi.GetNumOperands(ref) > 1:
            tested = capi.GetOperand(ref, 0)
        elif value.op == Op.SWITCH and capi.GetNumOperands(ref) == 2 * len(operands):
            tested = capi.GetOperand(ref, 2 * position)
        elif value.op == Op.SWITCH:
            tested = capi.GetSwitchCaseValue(ref, position)
        operands[position].value = _number_of(w, tested) if tested else NOTHING
        operands[position].extra = lookup(w.numbers, capi.GetSuccessor(ref, position))
        w.ir.values[operands[position].value].uses += 1


@jit
def _set_operand(w: _Walk, value: Row, position: int, number: int) -> None:
    operand = w.ir.operands[value.first + position]
    operand.value, operand.extra = number, 0
    if value.op == Op.PHI:
        operand.extra = lookup(w.numbers, capi.GetIncomingBlock(value.ref, position))
    elif (
        not Op.ADD <= value.op <= Op.SELECT
        and capi.GetValueKind(capi.GetOperand(value.ref, position)) == ValueKind.BLOCK
    ):
        operand.value, operand.extra = NOTHING, number
    w.ir.values[operand.value].uses += 1


@jit
def _read_detail(ir: IR, layout: int, value: Row) -> None:
    values, operands = ir.values, ir.operands[value.first : value.first + value.count]
    op, ref = value.op, value.ref
    if op == Op.GEP and value.kind == Kind.POINTER:
        type_ = capi.GetGEPSourceElementType(ref)
        for position in range(1, len(operands)):
            if position > 1 and capi.GetTypeKind(type_) == TypeKind.STRUCT:
                offset, type_ = _element(layout, type_, values[operands[position].value].detail)
                value.detail += offset // 8
            else:
                type_ = type_ if position == 1 else capi.GetElementType(type_)
                operands[position].extra = capi.ABISizeOfType(layout, type_)
    elif op == Op.CALL:
        callee = values[operands[len(operands) - 1].value]
        value.detail = callee.detail if callee.op == Op.FUNCTION else -1
    elif op == Op.ICMP:
        value.detail = capi.GetICmpPredicate(ref)
    elif op == Op.FCMP:
        value.detail = capi.GetFCmpPredicate(ref)
    elif op == Op.ALLOCA:
        count = values[operands[0].value]
        size = capi.ABISizeOfType(layout, capi.GetAllocatedType(ref))
        value.detail = size * count.detail if count.op == Op.SCALAR else -1
    elif op == Op.AGGREGATE:
        for position in range(len(operands)):
            operands[position].extra = _element(layout, capi.TypeOf(ref), position)[0]
    elif op == Op.EXTRACTVALUE or op == Op.INSERTVALUE:
        type_ = capi.TypeOf(capi.GetOperand(ref, 0))
        for level in range(capi.GetNumIndices(ref)):
            offset, type_ = _element(layout, type_, int64(peek(capi.GetIndices(ref) + 4 * level, np.uint32)))
            value.detail += offset
    elif value.block >= 0 and (op == Op.ADD or op == Op.SUB or op == Op.MUL or op == Op.SHL):
        value.flags = capi.GetNSW(ref) * NO_SIGNED_WRAP | capi.GetNUW(ref) * NO_UNSIGNED_WRAP
    elif value.block >= 0 and op == Op.OR and capi.GetIsDisjoint(ref):
        value.flags = NO_SIGNED_WRAP | NO_UNSIGNED_WRAP  # it is an addition that cannot carry


@jit
def _element(layout: int, type_: int, index: int) -> tuple[int, int]:
    """The bit offset and the type of one element of a struct, array or vector."""
    kind = capi.GetTypeKind(type_)
    if kind == TypeKind.STRUCT:
        return 8 * capi.OffsetOfElement(layout, type_, index), capi.StructGetTypeAtIndex(type_, index)
    element = capi.GetElementType(type_)
    if kind == TypeKind.VECTOR:
        return index * capi.SizeOfTypeInBits(layout, element), element
    return 8 * index * capi.ABISizeOfType(layout, element), element
