"""Whether two accesses in one run of a block may touch the same byte.

The rules are those of LLVM 3.5's basic alias analysis, which LegUp asks, less the unsound ones: every
"no" here must be true, because schedules become circuits. Addresses are compared modulo 2**32.
"""

from typing import NamedTuple

import numpy as np

from hls_service.hls.calls import Role, prints, role_of
from hls_service.jit import Array, Row, entry, jit, table
from hls_service.llvm.addresses import split_addresses
from hls_service.llvm.ir import IR, NO_ALIAS, NO_CAPTURE, Kind, Op, operand

_ADDRESS_BITS = 32
_UNKNOWN_SIZE = -1
_MAX_DEPTH = 8  # through phis and selects; a phi that feeds itself ends here
_MAX_QUESTIONS = 256
_MAX_USES = 20

_QUESTION = table("pointer", "size", "other", "other_size", "depth", "across_phi")


class Aliases(NamedTuple):
    addresses: Array  # of every pointer value
    terms: Array
    escapes: Array
    questions: Array  # room for `may_alias` to work in


def analyse_pointers(ir: IR, roles: Array) -> Aliases:
    count = len(ir.values)
    aliases = Aliases(
        *split_addresses(ir, _ADDRESS_BITS), np.zeros(count, np.bool_), np.empty(_MAX_QUESTIONS, _QUESTION)
    )
    _find_escapes(ir, roles, aliases.escapes, np.empty(count, np.int64))
    return aliases


@entry
def _find_escapes(ir: IR, roles: Array, escapes: Array, pending: Array) -> None:
    """Mark the pointers that may be stored or handed on, then those that they were made from."""
    depth = 0
    for index in range(len(ir.values)):
        value = ir.values[index]
        for position in range(value.count):
            used = operand(ir.operands, value, position)
            if ir.values[used].kind == Kind.POINTER and not escapes[used] and _captures(ir, roles, value, position):
                escapes[used], pending[depth] = True, used
                depth += 1
    while depth:
        depth -= 1
        value = ir.values[pending[depth]]
        for position in range(value.count if _passes_on(value.op) else 0):
            used = operand(ir.operands, value, position)
            if not escapes[used]:
                escapes[used], pending[depth] = True, used
                depth += 1


@jit
def _passes_on(op: int) -> bool:
    return op == Op.GEP or op == Op.BITCAST or op == Op.ADDRSPACECAST or op == Op.PHI or op == Op.SELECT


@jit
def _captures(ir: IR, roles: Array, user: Row, position: int) -> bool:
    role = role_of(roles, user)
    if role == Role.REAL:
        callee = ir.functions[user.detail]
        return position >= callee.arguments or not ir.values[callee.first + position].flags & NO_CAPTURE
    if user.op == Op.STORE:
        return position == 0
    return not (user.op == Op.LOAD or _passes_on(user.op) or role == Role.MARKER or prints(role))


@jit
def may_alias(values: Array, operands: Array, aliases: Aliases, first: Row, second: Row) -> bool:
    """Of two loads or stores."""
    question = aliases.questions[0]
    question.pointer, question.size = _access(values, operands, first)
    question.other, question.other_size = _access(values, operands, second)
    question.depth = question.across_phi = 0
    waiting = 1
    for _ in range(_MAX_QUESTIONS):
        waiting -= 1
        question = aliases.questions[waiting]
        if not _are_apart(values, aliases, question):
            waiting = _ask_about_inputs(values, operands, aliases, waiting)
        if waiting <= 0:
            return waiting < 0
    return True


@jit
def fixed_word(values: Array, operands: Array, aliases: Aliases, access: Row) -> int:
    """A number for the 8 bytes of a variable that an access always lies in, or -1. Different numbers never alias."""
    pointer, size = _access(values, operands, access)
    address = aliases.addresses[pointer]
    is_variable = values[address.base].op == Op.GLOBAL or values[address.base].op == Op.ALLOCA
    is_fixed = is_variable and not address.terms and 0 < size <= 8 - address.offset % 8
    return 7919 * address.base + address.offset // 8 if is_fixed else -1


@jit
def _access(values: Array, operands: Array, value: Row) -> tuple[int, int]:
    if value.op == Op.LOAD:
        return operand(operands, value, 0), (value.bits + 7) // 8
    return operand(operands, value, 1), (values[operand(operands, value, 0)].bits + 7) // 8


@jit
def _are_apart(values: Array, aliases: Aliases, question: Row) -> bool:
    one, other = aliases.addresses[question.pointer].base, aliases.addresses[question.other].base
    if _is_too_large(values[one], question.other_size) or _is_too_large(values[other], question.size):
        return True
    if one != other:
        return _cannot_be(values[one], aliases.escapes[one], values[other]) or _cannot_be(
            values[other], aliases.escapes[other], values[one]
        )
    # Behind a phi, an instruction may stand for the value that it had one trip of the loop earlier.
    varies = question.across_phi and values[one].block >= 0 and values[one].op != Op.ALLOCA
    return not varies and min(question.size, question.other_size) > 0 and _ranges_are_apart(aliases, question)


@jit
def _is_too_large(base: Row, size: int) -> bool:
    return (base.op == Op.GLOBAL or base.op == Op.ALLOCA) and 0 <= base.detail < size


@jit
def _cannot_be(base: Row, escapes: bool, other: Row) -> bool:
    is_own = base.op == Op.ALLOCA or (base.op == Op.ARGUMENT and base.flags & NO_ALIAS != 0)
    if other.op == Op.GLOBAL:
        return is_own or base.op == Op.GLOBAL
    if other.op == Op.ALLOCA or other.op == Op.ARGUMENT:
        return is_own
    is_hidden = base.op == Op.ALLOCA and not escapes and base.uses <= _MAX_USES
    return is_hidden and (other.op == Op.LOAD or other.op == Op.CALL)


@jit
def _ranges_are_apart(aliases: Aliases, question: Row) -> bool:
    one, other = aliases.addresses[question.pointer], aliases.addresses[question.other]
    strides = one.stride | other.stride | 1 << _ADDRESS_BITS
    for left, right in ((question.pointer, question.other), (question.other, question.pointer)):
        for position in range(aliases.addresses[left].terms):
            term = aliases.terms[left, position]
            scale = term.scale
            for match in range(0 if question.across_phi else aliases.addresses[right].terms):
                if aliases.terms[right, match].variable == term.variable:
                    scale -= aliases.terms[right, match].scale
            strides |= scale
    modulus = strides & -strides
    distance = (one.offset - other.offset) & (modulus - 1)
    return question.other_size <= distance <= modulus - question.size


@jit
def _ask_about_inputs(values: Array, operands: Array, aliases: Aliases, waiting: int) -> int:
    """Replace a question by one for each input of a phi or select. Returns how many wait, or -1 to give up."""
    asked = aliases.questions[waiting]
    pointer, size, other, other_size = asked.pointer, asked.size, asked.other, asked.other_size
    depth, across_phi = asked.depth + 1, asked.across_phi
    if not _chooses(values[aliases.addresses[pointer].base]):
        pointer, size, other, other_size = other, other_size, pointer, size
    base = aliases.addresses[pointer].base
    choice = values[base]
    if not _chooses(choice) or depth > _MAX_DEPTH or waiting + choice.count > _MAX_QUESTIONS:
        return -1
    for position in range(1 if choice.op == Op.SELECT else 0, choice.count):
        question = aliases.questions[waiting]
        question.pointer = operand(operands, choice, position)
        if aliases.addresses[question.pointer].base == base:
            return -1
        question.size = size if base == pointer else _UNKNOWN_SIZE
        question.other, question.other_size = other, other_size
        question.depth, question.across_phi = depth, across_phi | (choice.op == Op.PHI)
        waiting += 1
    return waiting


@jit
def _chooses(value: Row) -> bool:
    return value.op == Op.PHI or value.op == Op.SELECT
