"""printf, puts and putchar. We read the format and fetch the arguments; the C library formats each one."""

import numpy as np

from hls_service.hls.calls import Role
from hls_service.hls.interpreter.bytecode import ADDRESS_MASK, Stop
from hls_service.hls.interpreter.machine import Machine, as_pointer, place, with_object
from hls_service.jit import Array, int64, jit
from hls_service.llvm.ir import Kind, low_bits, signed
from hls_service.primitives import copy_bytes, peek, poke, reinterpret, snprintf

SCRATCH_REGISTERS = 4  # hold the format of one conversion

_FLAGS, _LENGTHS = tuple(b"-+ #0"), tuple(b"hlLqjzt")
_SIGNED, _UNSIGNED, _FLOATING = tuple(b"di"), tuple(b"ouxXp"), tuple(b"aAeEfFgG")
_WIDTH_AND_PRECISION, _LONG_LONG = tuple(b"*.*"), tuple(b"ll")
_PERCENT, _STAR, _POINT, _ZERO, _NEWLINE, _H, _C, _S, _P = b"%*.0\nhcsp"
_MAX_NUMBER = 1 << 27  # a larger width is past the limit on output anyway


@jit
def print_call(m: Machine, role: int, arguments: Array) -> int:
    """Append what a call prints to the output. `arguments` are its OPERAND rows."""
    if len(arguments) == 0:
        return Stop.BAD_FORMAT.value
    first = m.registers[arguments[0].a]
    if role == Role.PUTCHAR:
        return _put(m, int64(first))
    text, length = _string(m, as_pointer(m, first), -1)
    if not text:
        return Stop.OUT_OF_BOUNDS.value
    if role == Role.PUTS:
        if m.status[0].printed + length >= len(m.output):
            return Stop.TOO_MUCH_OUTPUT.value
        copy_bytes(m.output.ctypes.data + m.status[0].printed, text, length)
        m.status[0].printed += length
        return _put(m, _NEWLINE)
    stop, used = Stop.RUNNING.value, 1
    while _at(text) and stop == Stop.RUNNING:
        if _at(text) != _PERCENT or _at(text + 1) == _PERCENT:
            stop, text = _put(m, _at(text)), text + (2 if _at(text) == _PERCENT else 1)
        else:
            stop, text, used = _conversion(m, text + 1, arguments, used)
    return stop


@jit
def _at(address: int) -> int:
    return int64(peek(address, np.uint8))


@jit
def _is_in(letter: int, letters: tuple[int, ...]) -> bool:
    found = False
    for candidate in letters:
        found |= letter == candidate
    return found


@jit
def _put(m: Machine, character: int) -> int:
    if m.status[0].printed == len(m.output):
        return Stop.TOO_MUCH_OUTPUT.value
    m.output[m.status[0].printed] = character
    m.status[0].printed += 1
    return Stop.RUNNING.value


@jit
def _string(m: Machine, pointer: np.uint64, most: int) -> tuple[int, int]:
    """Where a string is and its length, reading `most` bytes if not negative. (0, 0) if it leaves its object."""
    pointer = with_object(m.pages, pointer)
    start, length = place(m, pointer, 0, False) if pointer >> np.uint64(32) else 0, 0
    while start and length != most:
        if not place(m, pointer, length + 1, False):
            return 0, 0
        if not _at(start + length):
            break
        length += 1
    return start, length


@jit
def _number(m: Machine, text: int, arguments: Array, used: int) -> tuple[int, int, int]:
    """A width or precision, from the format or from an argument; then where both continue."""
    number = 0
    if _at(text) == _STAR:
        if used < len(arguments):
            number = signed(int64(m.registers[arguments[used].a]), 32)
        return max(min(number, _MAX_NUMBER), -_MAX_NUMBER), text + 1, used + 1
    while 0 <= _at(text) - _ZERO <= 9:
        number, text = min(10 * number + _at(text) - _ZERO, _MAX_NUMBER), text + 1
    return number, text, used


@jit
def _append(end: int, letters: tuple[int, ...]) -> int:
    for letter in letters:
        poke(end, np.uint8(letter))
        end += 1
    return end


@jit
def _conversion(m: Machine, text: int, arguments: Array, used: int) -> tuple[int, int, int]:
    """Print the conversion that starts after a percent sign. Returns how that went, and where to continue."""
    form = m.registers.ctypes.data + 8 * m.scratch
    end = _append(form, (_PERCENT,))
    while _is_in(_at(text), _FLAGS):
        end, text = _append(min(end, form + 16), (_at(text),)), text + 1
    end = _append(end, _WIDTH_AND_PRECISION)
    width, text, used = _number(m, text, arguments, used)
    precision = -1
    if _at(text) == _POINT:
        precision, text, used = _number(m, text + 1, arguments, used)
    bits = 32
    while _is_in(_at(text), _LENGTHS):
        bits, text = max(bits // 2, 8) if _at(text) == _H else 64, text + 1
    letter = _at(text)
    if used >= len(arguments) or _is_in(letter, _FLOATING) != (arguments[used].d == Kind.FLOAT):
        return Stop.BAD_FORMAT.value, text, used
    register, bits = m.registers[arguments[used].a], min(bits, int64(arguments[used].c))
    value = int64(register) & (ADDRESS_MASK if arguments[used].d == Kind.POINTER else low_bits(bits))
    if _is_in(letter, _SIGNED) or (_is_in(letter, _UNSIGNED) and letter != _P):
        end, value = _append(end, _LONG_LONG), signed(value, bits) if _is_in(letter, _SIGNED) else value
    elif letter == _S:
        value, precision = _string(m, as_pointer(m, register), precision)
        if not value:
            return Stop.OUT_OF_BOUNDS.value, text, used
    elif letter != _C and letter != _P and not _is_in(letter, _FLOATING):
        return Stop.BAD_FORMAT.value, text, used
    _append(end, (letter, 0))

    status = m.status[0]
    buffer, room = m.output.ctypes.data + status.printed, len(m.output) - status.printed
    if max(abs(width), precision) >= room:
        return Stop.TOO_MUCH_OUTPUT.value, text, used
    if _is_in(letter, _FLOATING):
        length = snprintf(buffer, room, form, width, precision, reinterpret(register, np.float64))
    else:
        length = snprintf(buffer, room, form, width, precision, value)
    if not 0 <= length < room:
        return Stop.TOO_MUCH_OUTPUT.value, text, used
    status.printed += length
    return Stop.RUNNING.value, text + 1, used + 1
