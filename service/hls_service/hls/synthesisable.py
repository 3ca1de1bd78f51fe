"""Checks that lowered IR can become a circuit, and says why if it cannot."""

from enum import IntEnum
from graphlib import CycleError, TopologicalSorter

import numpy as np

from hls_service.hls.calls import Role, role_of
from hls_service.jit import Array, Row, entry, jit
from hls_service.llvm.ir import IR, Kind, Op, operand
from hls_service.llvm.module import name_of
from hls_service.llvm.source import function_name, line_of, readable

MAX_MEMORY_BYTES = 256 << 20
MAX_OBJECTS = 150_000  # variables and arrays


class _Problem(IntEnum):
    NONE = 0
    UNDEFINED_FUNCTION = 1
    UNDEFINED_VARIABLE = 2
    FUNCTION_POINTER = 3
    ASSEMBLY = 4
    VARIABLE_ARRAY = 5
    TYPE = 6
    INSTRUCTION = 7
    MEMORY = 8
    PERHAPS_RECURSION = 9


_MESSAGES = {
    _Problem.FUNCTION_POINTER: "a call through a function pointer cannot become hardware. Call the function by name.",
    _Problem.ASSEMBLY: "inline assembly and the address of a label cannot become hardware. Write it in plain C.",
    _Problem.VARIABLE_ARRAY: "an array of variable length cannot become hardware. Give it a fixed size.",
    _Problem.TYPE: "this type cannot become hardware. Use integers, float or double.",
    _Problem.INSTRUCTION: "this operation cannot become hardware. Avoid exceptions and computed gotos.",
    _Problem.MEMORY: f"the variables pass the limit of {MAX_MEMORY_BYTES >> 20} MB, or of {MAX_OBJECTS:,} in number.",
}
_HEAP = {"malloc", "calloc", "realloc", "free", "aligned_alloc", "posix_memalign", "strdup"}
_FILES = {
    *("fopen", "fclose", "fread", "fwrite", "fprintf", "fputs", "fputc", "fflush", "fgets", "fscanf", "scanf"),
    *("getchar", "perror", "stdin", "stdout", "stderr"),
}


def why_not_synthesisable(ir: IR, roles: Array, live: Array) -> str | None:
    problem, index, culprit = _first_problem(ir, roles, live, np.zeros(len(roles), np.int64))
    if not problem:
        return None
    if problem == _Problem.PERHAPS_RECURSION:
        return _find_recursion(ir, live)
    if problem in (_Problem.UNDEFINED_FUNCTION, _Problem.UNDEFINED_VARIABLE):
        return located(ir, [index], _explain_undefined(readable(name_of(int(ir.values["ref"][culprit])))))
    return located(ir, [index], _MESSAGES[_Problem(problem)])


def located(ir: IR, instructions: list[int], message: str) -> str:
    """Put the first source line that any of the instructions has before a message, or else the function."""
    rows = [row for row in ir.values[instructions] if row["block"] >= 0]
    for row in rows:
        if line := line_of(int(row["ref"])):
            return f"{line}: {message}"
    if not rows:
        return message
    return f"in {readable(function_name(ir, ir.blocks['function'][rows[0]['block']]))}: {message}"


def _explain_undefined(name: str) -> str:
    if name in _HEAP or name.startswith("operator new") or name.startswith("operator delete"):
        return f"{name} cannot become hardware. Use an array of fixed size."
    if name in _FILES:
        return f"{name} cannot become hardware. Keep the data in arrays, and print with printf, puts or putchar."
    if name.startswith(("std::", "__cxa_throw", "__cxa_allocate")):
        return f"{name} cannot become hardware. Keep the C++ library in the testbench, or under #ifndef __SYNTHESIS__."
    if name in ("__cxa_atexit", "__dso_handle", "atexit"):
        return "code that runs at exit, such as a global's destructor, cannot become hardware. Remove it."
    if name.startswith("llvm.stacksave"):
        return _MESSAGES[_Problem.VARIABLE_ARRAY]
    if name.startswith("llvm.va_"):
        return "a variable number of arguments cannot become hardware. Give the function fixed parameters."
    if name.startswith("llvm."):
        return f"the intrinsic {name} cannot become hardware. Write it in plain C."
    return f"{name} is used but not defined, and our C library lacks it. Add a file that defines it, or do without."


def _find_recursion(ir: IR, live: Array) -> str | None:
    calls = np.flatnonzero((ir.values["op"] == Op.CALL.value) & live)
    callers, callees = ir.blocks["function"][ir.values["block"][calls]], ir.values["detail"][calls]
    sites = dict(zip(zip(callers.tolist(), callees.tolist(), strict=True), calls.tolist(), strict=True))
    graph: TopologicalSorter[int] = TopologicalSorter()
    for caller, callee in sites:
        graph.add(callee, caller)
    try:
        graph.prepare()
    except CycleError as error:
        cycle = error.args[1]
        path = " -> ".join(readable(function_name(ir, function)) for function in cycle)
        message = f"recursion ({path}) cannot become hardware. Use a loop, with an array as its stack."
        return located(ir, [sites[cycle[-2], cycle[-1]]], message)
    return None


@jit
def _may_recurse(ir: IR, live: Array, depths: Array) -> bool:
    """Without recursion, the depths of the calls usually settle within a few rounds."""
    for _ in range(16):
        settled = True
        for index, value in enumerate(ir.values):
            if value.op == Op.CALL and live[index]:
                caller = ir.blocks[value.block].function
                if depths[value.detail] <= depths[caller]:
                    depths[value.detail], settled = depths[caller] + 1, False
        if settled:
            return False
    return True


@entry
def _first_problem(ir: IR, roles: Array, live: Array, depths: Array) -> tuple[int, int, int]:
    """The problem, the value that has it, and the operand that is to blame."""
    memory = objects = 0
    for index, value in enumerate(ir.values):
        if not live[index]:
            continue
        problem = _problem_of(ir, roles, value)
        if problem:
            return problem, index, operand(ir.operands, value, value.count - 1) if value.count else index
        for position in range(value.count):
            used = operand(ir.operands, value, position)
            if ir.values[used].op == Op.GLOBAL and ir.values[used].detail < 0 and value.block >= 0:
                return _Problem.UNDEFINED_VARIABLE.value, index, used
        if value.op == Op.GLOBAL or value.op == Op.ALLOCA:
            memory, objects = memory + value.detail, objects + 1
            if memory > MAX_MEMORY_BYTES or objects > MAX_OBJECTS:
                return _Problem.MEMORY.value, index, index
    for index, value in enumerate(ir.values):  # one that only a constant names
        if live[index] and value.op == Op.GLOBAL and value.detail < 0:
            return _Problem.UNDEFINED_VARIABLE.value, index, index
    return _Problem.PERHAPS_RECURSION.value if _may_recurse(ir, live, depths) else _Problem.NONE.value, 0, 0


@jit
def _problem_of(ir: IR, roles: Array, value: Row) -> int:
    op = value.op
    if op == Op.CALL and value.detail < 0:
        is_assembly = ir.values[operand(ir.operands, value, value.count - 1)].op == Op.OPAQUE
        return _Problem.ASSEMBLY.value if is_assembly else _Problem.FUNCTION_POINTER.value
    if role_of(roles, value) == Role.UNDEFINED:
        return _Problem.UNDEFINED_FUNCTION.value
    if op == Op.ALLOCA and value.detail < 0:
        return _Problem.VARIABLE_ARRAY.value
    if op == Op.OPAQUE and value.kind == Kind.POINTER:
        return _Problem.ASSEMBLY.value
    if value.block >= 0 and value.kind == Kind.OTHER:
        return _Problem.TYPE.value
    if value.block >= 0 and not _is_supported(value):
        return _Problem.INSTRUCTION.value
    return _Problem.NONE.value


@jit
def _is_supported(value: Row) -> bool:
    op = value.op
    if value.kind == Kind.VECTOR and (Op.ADD <= op <= Op.XOR or Op.GEP <= op <= Op.FCMP) and op != Op.BITCAST:
        return False  # vectors may be moved about, but their arithmetic must have been scalarised
    if op <= Op.SWITCH or Op.UNREACHABLE <= op <= Op.SELECT:
        return True
    moves_a_field = Op.EXTRACTELEMENT <= op <= Op.INSERTVALUE and op != Op.SHUFFLEVECTOR
    return moves_a_field or op == Op.FREEZE or op == Op.ADDRSPACECAST or op == Op.PTRTOADDR
