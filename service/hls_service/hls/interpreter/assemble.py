"""Translates the flat IR into the interpreter's bytecode."""

from typing import NamedTuple

import numpy as np

from hls_service.hls.calls import Role, role_of
from hls_service.hls.interpreter.bytecode import ADDRESS_MASK, INSTRUCTION, Code, Executable
from hls_service.hls.interpreter.layout import lay_out, width
from hls_service.hls.interpreter.sharing import find_sharing, is_in_register
from hls_service.jit import Array, Row, entry, int64, jit, table
from hls_service.llvm.ir import IR, Kind, Op, Predicate, low_bits, operand, signed

_LABEL = 1 << 31  # marks a target that is still a block's number
_CURSOR = table("length", "origin")


def _arithmetic_codes() -> Array:
    codes = np.full(max(Op) + 1, -1)
    for name in ("ADD", "SUB", "MUL", "AND", "OR", "XOR", "SHL", "LSHR", "ASHR", "SEXT"):
        codes[Op[name]] = Code[name]
    codes[[Op.UDIV, Op.SDIV, Op.UREM, Op.SREM]] = Code.DIVIDE
    return codes


_ARITHMETIC = _arithmetic_codes()


class _Assembly(NamedTuple):
    ir: IR
    sharing: Array
    homes: Array
    code: Array
    origins: Array
    cursor: Array


def assemble(ir: IR, roles: Array, live: Array, function: int, pauses: bool = False) -> Executable:
    """An executable that initialises memory, then calls one function. If it `pauses`, it halts between the two."""
    sharing = find_sharing(ir, roles)
    layout = lay_out(ir, live, sharing)
    room = 2 * (len(ir.values) + len(ir.operands)) + 3
    code, origins = np.empty(room, INSTRUCTION), np.empty(room, np.int64)
    assembly = _Assembly(ir, sharing, layout.homes, code, origins, np.zeros(1, _CURSOR))
    result = len(layout.registers) - layout.widest
    labels = np.empty(len(ir.blocks), np.int64)
    length = _assemble(assembly, roles, live, function, pauses, result, layout.widest, labels)
    tables = code[:length], layout.registers, layout.objects, layout.pages, origins[:length]
    return Executable(*tables, layout.memory_bytes, layout.widest, layout.homes, result)


@entry
def _assemble(
    s: _Assembly, roles: Array, live: Array, function: int, pauses: bool, result: int, widest: int, labels: Array
) -> int:
    ir, cursor = s.ir, s.cursor[0]
    _initialise(s, live)
    if pauses:
        _emit(s, Code.HALT, 0, result, 0, 0, 0, 0)
    _emit(s, Code.CALL, result, 0, _LABEL + ir.functions[function].first_block, len(ir.blocks), widest, -1)
    _emit(s, Code.HALT, 0, result, 0, 0, 0, 0)
    for number, block in enumerate(ir.blocks):
        if live[block.first]:
            labels[number] = cursor.length
            for index in range(block.first, block.end):
                cursor.origin = index
                _instruction(s, roles, index)
    for row in s.code[: cursor.length]:
        if row.code >= Code.JUMP and row.to >= _LABEL:
            row.to = labels[row.to - _LABEL]
        if row.code >= Code.JUMP and row.b >= _LABEL:
            row.b = labels[row.b - _LABEL]
    return cursor.length


@jit
def _emit(s: _Assembly, code: int, to: int, a: int, b: int, c: int, d: int, k: int) -> None:
    cursor = s.cursor[0]
    row = s.code[cursor.length]
    row.code, row.to, row.a, row.b, row.c, row.d, row.k = code, to, a, b, c, d, k
    s.origins[cursor.length] = cursor.origin
    cursor.length += 1


@jit
def _initialise(s: _Assembly, live: Array) -> None:
    """Compute the constant expressions, then store the initialisers."""
    ir = s.ir
    for index, value in enumerate(ir.values):
        s.cursor[0].origin = index
        if live[index] and value.op == Op.AGGREGATE:
            for part in ir.operands[value.first : value.first + value.count]:
                if ir.values[part.value].op != Op.ZERO:
                    bits = _kept_bits(ir.values[part.value])
                    _emit(s, Code.COPY_BITS, s.homes[index], s.homes[part.value], 0, bits, part.extra, 0)
        elif live[index] and value.block < 0 and value.count and value.op != Op.GLOBAL:
            _computation(s, index)
    for index, value in enumerate(ir.values):
        if live[index] and value.op == Op.GLOBAL:
            contents = operand(ir.operands, value, 0)
            if ir.values[contents].op != Op.ZERO:
                bits = _kept_bits(ir.values[contents])
                _emit(s, Code.ACCESS, 0, s.homes[index], s.homes[contents], bits, Op.GLOBAL, 0)


@jit
def _kept_bits(value: Row) -> int:
    """How much of a register is the value itself: a pointer's object is no part of it."""
    return 32 if value.kind == Kind.POINTER else value.bits


@jit
def _instruction(s: _Assembly, roles: Array, index: int) -> None:
    value = s.ir.values[index]
    op = value.op
    if op == Op.LOAD or op == Op.STORE:
        _access(s, index)
    elif op == Op.CALL:
        _call(s, role_of(roles, value), index)
    elif op <= Op.UNREACHABLE:
        _terminator(s, value)
    elif op != Op.PHI and op != Op.ALLOCA:
        _computation(s, index)


@jit
def _move(s: _Assembly, to: int, source: int, like: Row) -> None:
    if to == source:
        return
    if like.bits > 64:
        _emit(s, Code.WIDE, to, source, 0, like.bits, Op.ZEXT, like.bits)
    else:
        _emit(s, Code.MOVE, to, source, 0, 0, 0, _mask(like))


@jit
def _mask(value: Row) -> int:
    return -1 if value.kind == Kind.POINTER else low_bits(value.bits)


@jit
def _computation(s: _Assembly, index: int) -> None:
    ir, value, to = s.ir, s.ir.values[index], s.homes[index]
    op, first = value.op, ir.values[operand(ir.operands, value, 0)]
    a = s.homes[operand(ir.operands, value, 0)]
    b = s.homes[operand(ir.operands, value, 1)] if value.count > 1 else a
    spare = 64 - _kept_bits(first)
    if op == Op.GEP:
        _address(s, value, to, a)
    elif op == Op.SELECT:
        otherwise = s.homes[operand(ir.operands, value, 2)]
        _emit(s, Code.SELECT, to, b, otherwise, a, width(value), 0)
    elif Op.EXTRACTELEMENT <= op <= Op.INSERTVALUE:
        _field(s, value, to, a, b)
    elif op == Op.INTTOPTR:
        _emit(s, Code.LOCATE, to, a, 0, 0, 0, 0)
    elif op == Op.BITCAST or op == Op.FREEZE or op == Op.ADDRSPACECAST or (op == Op.ZEXT and to == a):
        _move(s, to, a, value)
    elif Op.FPTOUI <= op <= Op.SITOFP:
        _emit(s, Code.CONVERT, to, a, b, first.bits, op, value.bits)
    elif first.kind == Kind.FLOAT:
        _emit(s, Code.FLOAT, to, a, b, first.bits, op, value.detail if op == Op.FCMP else value.bits)
    elif op == Op.ICMP:
        _comparison(s, value.detail, to, a, b, spare)
    elif max(value.bits, first.bits) > 64:
        _emit(s, Code.WIDE, to, a, b, 64 - spare, Op.ZEXT if op == Op.PTRTOINT else op, value.bits)
    elif _ARITHMETIC[op] >= 0:
        _emit(s, _ARITHMETIC[op], to, a, b, spare, op, _mask(value))
    else:
        _emit(s, Code.MOVE, to, a, 0, 0, 0, low_bits(min(value.bits, 64 - spare)))


@jit
def _comparison(s: _Assembly, predicate: int, to: int, a: int, b: int, spare: int) -> None:
    if Predicate.UGT <= predicate <= Predicate.UGE or Predicate.SGT <= predicate <= Predicate.SGE:
        predicate, a, b = predicate + 2, b, a
    if spare < 0:
        _emit(s, Code.WIDE, to, a, b, 64 - spare, Op.ICMP, predicate)
    else:
        holds_if_less = predicate != Predicate.EQ
        holds_if_equal = predicate == Predicate.EQ or predicate == Predicate.ULE or predicate == Predicate.SLE
        outcomes = holds_if_less | holds_if_equal << 1 | (predicate == Predicate.NE) << 2
        _emit(s, Code.COMPARE, to, a, b, spare, outcomes, -1 << 63 if predicate >= Predicate.SLT else 0)


@jit
def _address(s: _Assembly, value: Row, to: int, base: int) -> None:
    indices = s.ir.operands[value.first + 1 : value.first + value.count]
    offset = value.detail
    for index in indices:
        step = s.ir.values[index.value]
        if step.op == Op.SCALAR:
            offset = (offset + index.extra * signed(step.detail, min(step.bits, 32))) & ADDRESS_MASK
    for index in indices:
        step = s.ir.values[index.value]
        if step.op != Op.SCALAR:
            _emit(s, Code.INDEX, to, base, s.homes[index.value], max(64 - step.bits, 0), index.extra, offset)
            base, offset = to, 0
    if base != to:
        _emit(s, Code.INDEX, to, base, base, 0, 0, offset)


@jit
def _field(s: _Assembly, value: Row, to: int, whole: int, second: int) -> None:
    """Read or replace a field of a struct, or an element of a vector."""
    ir = s.ir
    inserts = value.op == Op.INSERTVALUE or value.op == Op.INSERTELEMENT
    field = ir.values[operand(ir.operands, value, 1)] if inserts else value
    bits = _kept_bits(field)
    if inserts:
        _move(s, to, whole, value)
    if value.op == Op.INSERTVALUE:
        _emit(s, Code.COPY_BITS, to, second, 0, bits, value.detail, 0)
    elif value.op == Op.EXTRACTVALUE:
        _emit(s, Code.COPY_BITS, to, whole, 0, bits, 0, value.detail)
    else:
        position = s.homes[operand(ir.operands, value, value.count - 1)]
        elements = ir.values[operand(ir.operands, value, 0)].bits // field.bits
        _emit(s, Code.ELEMENT, to, second if inserts else whole, position, field.bits, value.op, elements)
    if value.kind == Kind.POINTER:
        _emit(s, Code.LOCATE, to, to, 0, 0, 0, 0)


@jit
def _access(s: _Assembly, index: int) -> None:
    value = s.ir.values[index]
    loads = value.op == Op.LOAD
    data = index if loads else operand(s.ir.operands, value, 0)
    address, moved = s.homes[operand(s.ir.operands, value, value.count - 1)], s.ir.values[data]
    variable = operand(s.ir.operands, value, value.count - 1)
    if is_in_register(s.ir.values[variable], s.sharing[variable]):
        _move(s, s.homes[data] if loads else address, address if loads else s.homes[data], moved)
        return
    size = (_kept_bits(moved) + 7) // 8
    if size != 1 and size != 2 and size != 4 and size != 8:
        code = Code.ACCESS.value
    elif loads and moved.kind == Kind.POINTER:
        code = Code.LOAD_POINTER.value
    else:
        code = (Code.LOAD8.value if loads else Code.STORE8.value) + (size > 1) + (size > 2) + (size > 4)
    if not loads and moved.kind == Kind.POINTER and moved.bits == 64:  # the address, without its object
        _emit(s, Code.MOVE, s.homes[index], s.homes[data], 0, 0, 0, ADDRESS_MASK)
        code, data = Code.STORE64.value, index
    _emit(s, code, s.homes[data], address, s.homes[data], moved.bits, value.op, _mask(moved))


@jit
def _call(s: _Assembly, role: int, index: int) -> None:
    ir, value = s.ir, s.ir.values[index]
    arguments = ir.operands[value.first : value.first + value.count - 1]
    if role == Role.REAL:
        callee = ir.functions[value.detail]
        # Old C may call a function with other arguments than it declares.
        for position in range(min(len(arguments), callee.arguments)):
            parameter, given = callee.first + position, arguments[position].value
            narrower = parameter if ir.values[parameter].bits <= ir.values[given].bits else given
            if ir.values[parameter].kind == Kind.POINTER and _kept_bits(ir.values[given]) > 32:
                _emit(s, Code.LOCATE, s.homes[parameter], s.homes[given], 0, 0, 0, 0)
            else:
                _move(s, s.homes[parameter], s.homes[given], ir.values[narrower])
        _emit(s, Code.CALL, s.homes[index], 0, _LABEL + callee.first_block, value.block, width(value), _mask(value))
    elif role != Role.MARKER:
        _emit(s, Code.HOST, s.homes[index], 0, len(arguments), value.block, role, _mask(value))
        for argument in arguments:
            given = ir.values[argument.value]
            _emit(s, Code.OPERAND, 0, s.homes[argument.value], 0, given.bits, given.kind, 0)


@jit
def _terminator(s: _Assembly, value: Row) -> None:
    ir, block = s.ir, value.block
    size = ir.blocks[block].end - ir.blocks[block].first
    ways = ir.operands[value.first : value.first + value.count]
    tested = ways[0].value if value.count else 0
    if value.op == Op.UNREACHABLE:
        _emit(s, Code.UNREACHABLE, 0, 0, 0, 0, 0, 0)
    elif value.op == Op.RET:
        _emit(s, Code.RETURN, 0, s.homes[tested], 0, block, width(ir.values[tested]), size)
    elif value.count == 1:
        start = s.cursor[0].length
        _set_phis(s, block, ways[0].extra)
        to, source = _take_move(s, start)
        _emit(s, Code.JUMP, _LABEL + ways[0].extra, source, to, block, 0, size)
    elif value.op == Op.BR:
        before, branch = s.code[s.cursor[0].length - 1], s.code[s.cursor[0].length]
        if (
            tested == s.cursor[0].origin - 1
            and ir.values[tested].block == block
            and before.code == Code.COMPARE
            and before.to == s.homes[tested]
        ):
            before.code = Code.COMPARE_AND_BRANCH.value
        _emit(s, Code.BRANCH, 0, s.homes[tested], 0, block, 0, size)
        branch.to, branch.b = _edge(s, block, ways[0].extra), _edge(s, block, ways[1].extra)
    else:
        first = s.cursor[0].length
        _emit(s, Code.SWITCH, 0, s.homes[tested], value.count - 1, block, width(ir.values[tested]), size)
        for way in ways[1:]:
            _emit(s, Code.OPERAND, 0, s.homes[way.value], 0, 0, 0, 0)
        for position, way in enumerate(ways):
            s.code[first + position].to = _edge(s, block, way.extra)


@jit
def _edge(s: _Assembly, source: int, target: int) -> int:
    """Where to jump to take an edge: to its target, or to code that first sets the target's phis."""
    start = s.cursor[0].length
    _set_phis(s, source, target)
    if s.cursor[0].length == start:
        return _LABEL + target
    last_to, last_source = _take_move(s, start)
    to, source = _take_move(s, start)
    _emit(s, Code.GOTO, _LABEL + target, source, to, last_source, last_to, 0)
    return start


@jit
def _take_move(s: _Assembly, start: int) -> tuple[int, int]:
    """Take back the last move since `start`, for a jump to make. Else a move that changes nothing."""
    cursor = s.cursor[0]
    if cursor.length == start or s.code[cursor.length - 1].code != Code.MOVE:
        return 0, 0
    cursor.length -= 1
    return int64(s.code[cursor.length].to), int64(s.code[cursor.length].a)


@jit
def _set_phis(s: _Assembly, source: int, target: int) -> None:
    """Phis change all at once, so one that reads another of the same block goes through a spare register."""
    ir, first = s.ir, s.ir.blocks[target].first
    for stage in range(2):
        index = first
        while ir.values[index].op == Op.PHI:
            phi, position = ir.values[index], ir.values[index].first
            while ir.operands[position].extra != source:
                position += 1
            given, spare = ir.operands[position].value, s.homes[index] + width(phi)
            is_overwritten = first <= given < index
            if stage == 0 and is_overwritten:
                _move(s, spare, s.homes[given], phi)
            elif stage == 1 and given != index:
                _move(s, s.homes[index], spare if is_overwritten else s.homes[given], phi)
            index += 1
