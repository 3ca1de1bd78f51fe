"""The interpreter's instruction set, and the executable that the assembler hands to it.

A register holds 64 bits. An integer is kept zero-extended and a float as its bit pattern; anything wider,
and a struct or vector, takes consecutive registers, in the layout that it has in memory. A pointer holds
its address in the low half and the number of its object in the high half, so an access is checked against
the object that the pointer came from, however far it has strayed.

Every function has registers of its own, and every alloca one place, as in the circuit.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hls_service.jit import Array, table


class Code(IntEnum):
    """`to` is the result's register, `a` and `b` the operands', and `k` masks the result."""

    MOVE = 0
    ADD = 1
    SUB = 2
    MUL = 3
    AND = 4
    OR = 5
    XOR = 6
    SHL = 7
    LSHR = 8
    # In these, `c` is 64 less the operands' width.
    ASHR = 9
    DIVIDE = 10  # `d` is the IR's opcode
    SEXT = 11
    COMPARE = 12  # with `k` flipping the signs; bit 0, 1 or 2 of `d` is the result if a is <, = or > b
    COMPARE_AND_BRANCH = 13  # and then the BRANCH that follows, in one step
    INDEX = 14  # the pointer a, plus b * d + k

    SELECT = 15  # a if c else b, of `d` registers
    LOCATE = 16  # the address in a, as a pointer
    LOAD8 = 17
    LOAD16 = 18
    LOAD32 = 19
    LOAD64 = 20
    LOAD_POINTER = 21
    STORE8 = 22  # b, to the address a
    STORE16 = 23
    STORE32 = 24
    STORE64 = 25
    ACCESS = 26  # any other size: `c` bits, and `d` is Op.LOAD, Op.STORE, or Op.GLOBAL to initialise

    # In the next three, `d` is the IR's opcode and `c` the operands' width.
    FLOAT = 27  # `k` is the result's width, or the predicate
    CONVERT = 28  # between a float and an integer; likewise
    WIDE = 29  # likewise
    COPY_BITS = 30  # `c` bits of a, from bit `k`, into `to` at bit `d`
    ELEMENT = 31  # `c` bits, at element b of a vector that has `k`

    # Each of these ends the block numbered `c`, which takes `k` operations.
    JUMP = 32  # to `to`, after moving a to b
    BRANCH = 33  # to `to` if a, else to `b`
    SWITCH = 34  # on a, of `d` registers, with `b` OPERAND rows for its cases; by default to `to`
    RETURN = 35  # a, of `d` registers

    GOTO = 36  # to `to` within an edge between blocks, after moving a to b and then c to d
    CALL = 37  # from block `c` to `b`, for a result of `d` registers
    HOST = 38  # from block `c`: the role `d`, with `b` OPERAND rows
    OPERAND = 39  # a, which is `c` bits of the kind `d`; in a switch, the case that goes to `to`
    UNREACHABLE = 40
    HALT = 41  # with the result in a


class Stop(IntEnum):
    """Why a run ended."""

    RUNNING = 0
    FINISHED = 1
    OUT_OF_BOUNDS = 2
    READ_ONLY = 3
    DIVISION_BY_ZERO = 4
    OUT_OF_FUEL = 5
    UNREACHABLE = 6
    ABORTED = 7
    BAD_FORMAT = 8
    TOO_MUCH_OUTPUT = 9
    WRONG_RESULT = 10


INSTRUCTION = np.dtype([*((name, np.uint32) for name in ("code", "to", "a", "b", "c", "d")), ("k", np.uint64)])
# `place` is where the bytes are in the machine's memory. `writable` is the size, or 0 for a constant.
OBJECT = table("address", "size", "writable", "place")

# Objects start on a page and have an empty page on either side, so an address that was stored in memory
# or cast to an integer tells its object even if it is a little outside.
PAGE_BITS = 12
ADDRESS_MASK = 0xFFFFFFFF


class Executable(NamedTuple):
    code: Array
    registers: Array  # with the constants in place
    objects: Array  # the first is the null object, of size 0
    pages: Array  # the object of each page of addresses
    origins: Array  # the IR value behind each instruction
    memory_bytes: int
    widest: int  # in registers
    homes: Array  # each value's first register
    result: int  # and that of what the function returns
