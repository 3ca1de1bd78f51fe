"""A module as flat arrays. Everything after the walk reads these, and nothing parses IR text.

Values are numbered in one table: `NOTHING`, the functions, the global variables, then each function's
arguments and instructions in program order, and last the constants, each after its own parts.
"""

from enum import IntEnum
from typing import NamedTuple

from hls_service.jit import Array, Row, jit, table


class Op(IntEnum):
    """What a value is. Instructions and constant expressions have the numbers of `LLVMOpcode`."""

    OPAQUE = 0  # metadata, inline assembly, the address of a label
    RET = 1
    BR = 2
    SWITCH = 3
    UNREACHABLE = 7
    ADD = 8
    FADD = 9
    SUB = 10
    FSUB = 11
    MUL = 12
    FMUL = 13
    UDIV = 14
    SDIV = 15
    FDIV = 16
    UREM = 17
    SREM = 18
    FREM = 19
    SHL = 20
    LSHR = 21
    ASHR = 22
    AND = 23
    OR = 24
    XOR = 25
    ALLOCA = 26
    LOAD = 27
    STORE = 28
    GEP = 29
    TRUNC = 30
    ZEXT = 31
    SEXT = 32
    FPTOUI = 33
    FPTOSI = 34
    UITOFP = 35
    SITOFP = 36
    FPTRUNC = 37
    FPEXT = 38
    PTRTOINT = 39
    INTTOPTR = 40
    BITCAST = 41
    ICMP = 42
    FCMP = 43
    PHI = 44
    CALL = 45
    SELECT = 46
    VAARG = 49
    EXTRACTELEMENT = 50
    INSERTELEMENT = 51
    SHUFFLEVECTOR = 52
    EXTRACTVALUE = 53
    INSERTVALUE = 54
    FENCE = 55
    CMPXCHG = 56
    ATOMICRMW = 57
    ADDRSPACECAST = 60
    FNEG = 66
    FREEZE = 68
    PTRTOADDR = 69

    ARGUMENT = 100
    FUNCTION = 101
    GLOBAL = 102  # its one operand, if it is defined, is its initialiser
    SCALAR = 103  # an integer or floating-point constant of at most 64 bits
    WORDS = 104  # a wider one, or an array of plain data
    AGGREGATE = 105  # a constant made of its operands
    ZERO = 106  # a null pointer, zeroinitializer, undef or poison


class Kind(IntEnum):
    """The family of a value's type."""

    VOID = 0
    INTEGER = 1
    FLOAT = 2  # float or double
    POINTER = 3
    AGGREGATE = 4
    VECTOR = 5
    OTHER = 6


class TypeKind(IntEnum):
    """`LLVMTypeKind`."""

    VOID = 0
    FLOAT = 2
    DOUBLE = 3
    INTEGER = 8
    STRUCT = 10
    ARRAY = 11
    POINTER = 12
    VECTOR = 13


class Predicate(IntEnum):
    """Of `icmp`. That of `fcmp` is a set of `Ordering` bits."""

    EQ = 32
    NE = 33
    UGT = 34
    UGE = 35
    ULT = 36
    ULE = 37
    SGT = 38
    SGE = 39
    SLT = 40
    SLE = 41


class Ordering(IntEnum):
    EQUAL = 1
    GREATER = 2
    LESS = 4
    UNORDERED = 8


# Flags of a value.
NO_SIGNED_WRAP = 1
NO_UNSIGNED_WRAP = 2
NO_ALIAS = 4
NO_CAPTURE = 8
BY_VALUE = 16
READ_ONLY = 32
UNDEFINED = 64  # a ZERO that stands for undef or poison

NOTHING = 0  # the value of an operand that only names a block

# `detail` is the predicate of a comparison; the number of the function that is named or directly called
# (or -1); the bytes of an alloca or global (-1 if unknown); the byte offset of a GEP's struct fields; the
# bit offset in extractvalue and insertvalue; the bits of a SCALAR; or where WORDS start in `IR.words`.
# `block` is -1 for anything but an instruction, and `ref` is the LLVMValueRef.
VALUE = table("op", "kind", "bits", "first", "count", "block", "detail", "flags", "uses", "ref")
# `extra` is the block that a phi's operand comes from or a terminator's leads to, the bytes that a GEP's
# index steps by, or the bit offset in an AGGREGATE. A branch's first operand is its condition and first
# target, a switch's is its value and default, and a call's last is the callee.
OPERAND = table("value", "extra")
BLOCK = table("first", "end", "function", "ref")
# The values from `first` to `end` are the arguments, then the instructions. A declaration has no blocks.
FUNCTION = table("value", "first", "arguments", "end", "first_block", "end_block")


class IR(NamedTuple):
    values: Array
    operands: Array
    blocks: Array
    functions: Array
    words: Array


@jit
def operand(operands: Array, value: Row, position: int) -> int:
    return operands[value.first + position].value


@jit
def low_bits(count: int) -> int:
    """A mask, with all 64 bits being -1."""
    return -1 if count >= 64 else (1 << count) - 1


@jit
def signed(number: int, bits: int) -> int:
    """Read the low bits of a number as two's complement."""
    spare = max(64 - bits, 0)
    return (number << spare) >> spare


@jit
def ways_out(value: Row) -> int:
    """How many blocks a branch or switch can lead to. Its operands name them."""
    return value.count if value.op == Op.BR or value.op == Op.SWITCH else 0


def as_signed(number: int, bits: int) -> int:
    """`signed` for Python, whose numbers have any width."""
    number %= 1 << bits
    return number - (number >> (bits - 1) << bits)
