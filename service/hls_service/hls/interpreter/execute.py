"""The interpreter's loop. `bytecode.py` says what each instruction's fields mean."""

import numpy as np
from numpy import uint64

from hls_service.hls.calls import Role
from hls_service.hls.interpreter import floats, wide
from hls_service.hls.interpreter.bytecode import ADDRESS_MASK, Code, Stop
from hls_service.hls.interpreter.machine import Machine, locate, place, with_object
from hls_service.hls.interpreter.printing import print_call
from hls_service.jit import Array, Row, entry, int64, jit
from hls_service.llvm.ir import Op
from hls_service.primitives import copy_bytes, keep_branch, peek, poke

_ONE, _SIGN_SHIFT = uint64(1), uint64(63)
_ADDRESS = uint64(ADDRESS_MASK)


@entry
def execute(m: Machine) -> int:
    """Run until the program ends or fails."""
    status = m.status[0]
    while True:
        _run_usual(m)
        status.fuel -= _extra_work(m.code[status.pc])
        stop = Stop.OUT_OF_FUEL.value if status.fuel < 0 else _run_rare(m, m.code[status.pc], status.pc + 1)
        if stop != Stop.RUNNING:
            return stop
        status.pc += 1


@jit
def _run_usual(m: Machine) -> None:
    """Run up to a rare instruction or a failed check. LLVM compiles the chain of tests into a jump table."""
    code, r, tallies, status = m.code, m.registers, m.tallies, m.status[0]
    pc, depth, fuel = uint64(status.pc), status.depth, status.fuel
    while True:
        i = code[pc]
        op = i.code
        pc += _ONE
        if op == Code.MOVE:
            r[i.to] = r[i.a] & i.k
        elif op == Code.ADD:
            r[i.to] = (r[i.a] + r[i.b]) & i.k
        elif op == Code.SUB:
            r[i.to] = (r[i.a] - r[i.b]) & i.k
        elif op == Code.MUL:
            r[i.to] = (r[i.a] * r[i.b]) & i.k
        elif op == Code.AND:
            r[i.to] = r[i.a] & r[i.b]
        elif op == Code.OR:
            r[i.to] = r[i.a] | r[i.b]
        elif op == Code.XOR:
            r[i.to] = r[i.a] ^ r[i.b]
        elif op == Code.SHL:
            r[i.to] = (r[i.a] << r[i.b]) & i.k if r[i.b] <= _SIGN_SHIFT else uint64(0)
        elif op == Code.LSHR:
            r[i.to] = r[i.a] >> r[i.b] if r[i.b] <= _SIGN_SHIFT else uint64(0)
        elif op == Code.ASHR:
            r[i.to] = uint64(_signed(r[i.a], i) >> int64(min(r[i.b], _SIGN_SHIFT))) & i.k
        elif op == Code.SEXT:
            r[i.to] = uint64(_signed(r[i.a], i)) & i.k
        elif op == Code.COMPARE:
            r[i.to] = _compare(r[i.a], r[i.b], i)
        elif op == Code.COMPARE_AND_BRANCH:
            r[i.to] = holds = _compare(r[i.a], r[i.b], i)
            branch = code[pc]
            fuel = _leave_block(tallies, branch, fuel)
            if fuel < 0:
                break
            pc = _target(holds, branch)
        elif op == Code.INDEX:
            address = r[i.a] + uint64(_signed(r[i.b], i)) * i.d + i.k
            r[i.to] = r[i.a] & ~_ADDRESS | address & _ADDRESS
        elif op == Code.SELECT:
            _copy(r, i.to, i.a if r[i.c] else i.b, i.d)
        elif op == Code.LOAD8:
            at = place(m, r[i.a], 1, False)
            if not at:
                break
            r[i.to] = peek(at, np.uint8) & i.k
        elif op == Code.LOAD16:
            at = place(m, r[i.a], 2, False)
            if not at:
                break
            r[i.to] = peek(at, np.uint16) & i.k
        elif op == Code.LOAD32:
            at = place(m, r[i.a], 4, False)
            if not at:
                break
            r[i.to] = peek(at, np.uint32) & i.k
        elif op == Code.LOAD64:
            at = place(m, r[i.a], 8, False)
            if not at:
                break
            r[i.to] = peek(at, np.uint64) & i.k
        elif op == Code.LOAD_POINTER:
            at = place(m, r[i.a], 4, False)
            if not at:
                break
            r[i.to] = locate(m.pages, uint64(peek(at, np.uint32)))
        elif op == Code.STORE8:
            at = place(m, r[i.a], 1, True)
            if not at:
                break
            poke(at, np.uint8(r[i.b]))
        elif op == Code.STORE16:
            at = place(m, r[i.a], 2, True)
            if not at:
                break
            poke(at, np.uint16(r[i.b]))
        elif op == Code.STORE32:
            at = place(m, r[i.a], 4, True)
            if not at:
                break
            poke(at, np.uint32(r[i.b]))
        elif op == Code.STORE64:
            at = place(m, r[i.a], 8, True)
            if not at:
                break
            poke(at, r[i.b])
        elif op == Code.JUMP:
            fuel = _leave_block(tallies, i, fuel)
            if fuel < 0:
                break
            r[i.b], pc = r[i.a], uint64(i.to)
        elif op == Code.BRANCH:
            fuel = _leave_block(tallies, i, fuel)
            if fuel < 0:
                break
            pc = _target(r[i.a], i)
        elif op == Code.SWITCH:
            fuel = _leave_block(tallies, i, fuel)
            if fuel < 0:
                break
            fuel -= int64(i.b) // 8  # the cases are tried in turn
            pc = uint64(_case(r, i, code[pc : pc + i.b]))
        elif op == Code.GOTO:
            r[i.b] = r[i.a]
            r[i.d], pc = r[i.c], uint64(i.to)
        elif op == Code.CALL:
            tallies[i.c].calls += 1
            m.stack[depth], depth, pc = pc - _ONE, depth + 1, uint64(i.b)
        elif op == Code.RETURN:
            fuel, depth = _leave_block(tallies, i, fuel), depth - 1
            call = code[m.stack[depth]]
            _copy(r, call.to, i.a, min(call.d, i.d))
            r[call.to] &= call.k
            pc = uint64(m.stack[depth] + 1)
        elif op == Code.FLOAT:
            r[i.to] = floats.compute(int64(i.d), r[i.a], r[i.b], int64(i.c), int64(i.k))
        elif op == Code.DIVIDE:
            if not r[i.b]:
                break
            r[i.to] = _divide(r[i.a], r[i.b], i)
        elif op != Code.OPERAND:
            break
    status.pc, status.depth, status.fuel = pc - _ONE, depth, fuel


@jit
def _signed(register: uint64, i: Row) -> int:
    return int64(register << i.c) >> int64(i.c)


@jit
def _compare(a: uint64, b: uint64, i: Row) -> uint64:
    x, y = a << i.c ^ i.k, b << i.c ^ i.k
    return uint64(i.d) >> uint64(x >= y) + uint64(x > y) & _ONE


@jit
def _target(condition: uint64, branch: Row) -> uint64:
    if condition:
        keep_branch()  # so that the processor can guess the way, and run ahead
        return uint64(branch.to)
    return uint64(branch.b)


@jit
def _leave_block(tallies: Array, i: Row, fuel: int) -> int:
    tallies[i.c].executions += 1
    return fuel - int64(i.k)


@jit
def _copy(r: Array, to: np.uint32, source: np.uint32, count: np.uint32) -> None:
    if count == 1:
        r[to] = r[source]
    else:
        copy_bytes(r.ctypes.data + 8 * int64(to), r.ctypes.data + 8 * int64(source), 8 * int64(count))


@jit
def _case(r: Array, switch: Row, cases: Array) -> np.uint32:
    for case in cases:
        word = uint64(0)
        while word < switch.d and r[switch.a + word] == r[case.a + word]:
            word += _ONE
        if word == switch.d:
            return case.to
    return switch.to


@jit
def _divide(a: uint64, b: uint64, i: Row) -> uint64:
    """C's division, which rounds towards zero: divide the magnitudes, then restore the sign."""
    is_signed = i.d == Op.SDIV or i.d == Op.SREM
    a_negative, b_negative = is_signed and _signed(a, i) < 0, is_signed and _signed(b, i) < 0
    a, b = _negated(a, a_negative) & i.k, _negated(b, b_negative) & i.k
    if i.d == Op.UDIV or i.d == Op.SDIV:
        return _negated(a // b, a_negative != b_negative) & i.k
    return _negated(a % b, a_negative) & i.k


@jit
def _negated(number: uint64, negate: bool) -> uint64:
    return uint64(0) - number if negate else number


@jit
def _extra_work(i: Row) -> int:
    """What a rare instruction counts as, so that the fuel bounds the time whatever a loop is made of."""
    limbs = int64(i.c) // 32 if Code.ACCESS <= i.code <= Code.COPY_BITS else 0
    if i.code == Code.WIDE and Op.MUL <= i.d <= Op.SREM:
        limbs *= limbs if i.d == Op.MUL else 4 * int64(i.c)
    return 16 + limbs


@jit
def _run_rare(m: Machine, i: Row, following: int) -> int:
    """The instructions that are seldom run, and the usual ones when their checks fail."""
    op, to, a, b, c, d, k = i.code, int64(i.to), int64(i.a), int64(i.b), int64(i.c), int64(i.d), int64(i.k)
    if Code.LOAD8 <= op <= Code.ACCESS:
        return _access(m, i)
    if op == Code.DIVIDE:
        return Stop.DIVISION_BY_ZERO.value
    if op == Code.WIDE:
        return wide.compute(m.limbs, 2 * m.scratch, d, 2 * to, 2 * a, 2 * b, c, k)
    if op == Code.HOST:
        return _host_call(m, i, m.code[following : following + b])
    if op == Code.HALT:
        m.status[0].exit_code = np.int32(m.registers[a])
        return Stop.FINISHED.value
    if op == Code.UNREACHABLE:
        return Stop.UNREACHABLE.value
    if op == Code.LOCATE:
        m.registers[to] = locate(m.pages, m.registers[a])
    elif op == Code.CONVERT:
        floats.convert(m.registers, m.limbs, m.scratch, d, to, a, c, k)
    elif op == Code.COPY_BITS:
        wide.copy_bits(m.limbs, 2 * to, d, 2 * a, k, c)
    elif op == Code.ELEMENT and m.registers[b] < i.k:
        at, inserts = c * int64(m.registers[b]), d == Op.INSERTELEMENT
        wide.copy_bits(m.limbs, 2 * to, at if inserts else 0, 2 * a, 0 if inserts else at, c)
    return Stop.RUNNING.value


@jit
def _access(m: Machine, i: Row) -> int:
    pointer, size = with_object(m.pages, m.registers[i.a]), (int64(i.c) + 7) // 8
    at, register = place(m, pointer, size, i.d == Op.STORE), m.registers.ctypes.data + 8 * int64(i.b)
    variable, status = m.objects[pointer >> uint64(32)], m.status[0]
    if at and i.d != Op.LOAD:
        copy_bytes(at, register, size)
        return Stop.RUNNING.value
    if at:
        copy_bytes(register, at, size)
    elif m.tolerated[status.pc] and variable.size > variable.writable:
        for byte in range(size):
            poke(register + byte, np.uint8(status.filler))
    else:
        return Stop.READ_ONLY.value if place(m, pointer, size, False) else Stop.OUT_OF_BOUNDS.value
    wide.trim(m.limbs, 2 * int64(i.b), int64(i.c))
    if i.code == Code.LOAD_POINTER:
        m.registers[i.to] = locate(m.pages, m.registers[i.to])
    return Stop.RUNNING.value


@jit
def _host_call(m: Machine, i: Row, arguments: Array) -> int:
    status, role = m.status[0], int64(i.d)
    if role == Role.ABORT:
        return Stop.ABORTED.value
    if role == Role.EXIT:
        status.exit_code = np.int32(m.registers[arguments[0].a]) if len(arguments) else 0
        return Stop.FINISHED.value
    before = status.printed
    stop = print_call(m, role, arguments)
    result = m.output[before] if role == Role.PUTCHAR and stop == Stop.RUNNING else status.printed - before
    m.registers[i.to] = uint64(result) & i.k
    return stop
