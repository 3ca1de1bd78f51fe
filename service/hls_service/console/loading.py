"""Lays out a machine with a heap and a stack for a program, and tells the host what each call needs."""

import mmap
from collections import defaultdict

import numpy as np
from numpy.typing import DTypeLike

from hls_service.console.results import MAX_OUTPUT_BYTES
from hls_service.hls.calls import Role, function_roles
from hls_service.hls.interpreter.assemble import assemble
from hls_service.hls.interpreter.bytecode import INSTRUCTION, OBJECT, PAGE_BITS, Code, Executable
from hls_service.hls.interpreter.hosting import ARENA, CALLEE, PROGRESS, REQUEST, SLOT, Host, Need
from hls_service.hls.interpreter.machine import Machine
from hls_service.hls.interpreter.run import new_machine
from hls_service.jit import Array
from hls_service.llvm.analysis import live_values
from hls_service.llvm.ir import IR, Kind, Op
from hls_service.llvm.source import function_name

HEAP_BLOCKS, HEAP_BYTES = 170_000, 256 << 20
MAX_DEPTH = 100_000
_STACK_OBJECTS, _STACK_BYTES, _FRAME_WORDS = 70_000, 64 << 20, 16 << 20
_STACK_PAGE, _END_PAGE = 0xB0000, 0xF0000

NEEDS = {
    **{f"__{need.name.lower()}": need for need in Need if need > Need.RETURN},
    "llvm.stacksave.p0": Need.MARK,
    "llvm.stackrestore.p0": Need.RELEASE,
}


def reachable(ir: IR, main: int) -> tuple[Array, set[int]]:
    """The live values, and the functions whose addresses they take."""
    values, live, taken = ir.values, live_values(ir, main), set[int]()
    counts = values["count"] - (values["op"] == Op.CALL.value)  # without the callee
    positions = np.repeat(values["first"] - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    used = ir.operands["value"][positions]
    is_function = values["op"][used] == Op.FUNCTION.value
    owners, functions = np.repeat(np.arange(len(values)), counts)[is_function], values["detail"][used[is_function]]
    while more := set(functions[live[owners]].tolist()) - taken:
        taken |= more
        for function in more:
            live |= live_values(ir, function)
    return live, taken


def load(ir: IR, live: Array, taken: set[int], main: int) -> tuple[Executable, Machine, Host]:
    roles = function_roles(ir)
    needs = np.zeros(len(roles) + 1, np.int64)  # the last is for a call through a pointer
    for function in np.flatnonzero(roles == Role.UNDEFINED.value).tolist():
        needs[function] = NEEDS.get(function_name(ir, function), Need.NONE)
    framed = [it for it in taken | _recursive(ir, live, taken) if roles[it] == Role.REAL]
    needs[[*framed, -1]] = Need.CALL
    roles[(needs[:-1] != 0) | (roles == Role.UNDEFINED.value)] = Role.ABORT
    executable, requests = _with_requests(ir, assemble(ir, roles, live, main), needs)
    machine, arenas = _with_arenas(executable, new_machine(ir, executable, np.zeros(len(requests), np.bool_)))
    frames, progress = _sparse(_FRAME_WORDS, np.int64), np.zeros(1, PROGRESS)
    host = Host(requests, *_callees(ir, executable, framed), arenas, frames, executable.registers, progress)
    return executable, machine, host


def _recursive(ir: IR, live: Array, taken: set[int]) -> set[int]:
    calls = ir.values[(ir.values["op"] == Op.CALL.value) & live]
    callees = defaultdict[int, set[int]](set)
    for caller, callee in set(
        zip(ir.blocks["function"][calls["block"]].tolist(), calls["detail"].tolist(), strict=True)
    ):
        callees[caller] |= {callee} if callee >= 0 else taken

    def reaches_itself(function: int) -> bool:
        seen, fresh = set[int](), {function}
        while fresh := set().union(*(callees.get(it, ()) for it in fresh)) - seen:
            seen |= fresh
        return function in seen

    return set(filter(reaches_itself, callees))


def _with_requests(ir: IR, executable: Executable, needs: Array) -> tuple[Executable, Array]:
    result, everything = executable.result, (1 << 64) - 1
    way_back = [
        (Code.CALL, result, 0, 0, 0, executable.widest, everything),
        (Code.HOST, result, 0, 0, 0, Role.ABORT, 0),
    ]
    code = np.concatenate([executable.code, np.array(way_back, INSTRUCTION)])
    at = np.flatnonzero(executable.code["code"] == Code.HOST.value)
    calls, requests = ir.values[executable.origins[at]], np.zeros(len(code), REQUEST)
    code["a"][at] = executable.homes[ir.operands["value"][calls["first"] + calls["count"] - 1]]
    code["d"][at[calls["detail"] < 0]] = Role.ABORT
    requests["need"][at], requests["need"][-1] = needs[calls["detail"]], Need.RETURN
    requests["width"][at], requests["is_pointer"][at] = (calls["bits"] + 63) // 64, calls["kind"] == Kind.POINTER.value
    return executable._replace(code=code), requests


def _sparse(count: int, type_: DTypeLike) -> Array:
    """Zeros, of which most runs touch a few. NumPy would ask for huge pages, and clear 2 MB at each touch."""
    return np.frombuffer(mmap.mmap(-1, count * np.dtype(type_).itemsize, mmap.MAP_PRIVATE), type_)


def _with_arenas(executable: Executable, machine: Machine) -> tuple[Machine, Array]:
    heap, size = len(executable.objects), executable.memory_bytes
    stack = heap + HEAP_BLOCKS
    objects, pages = _sparse(stack + _STACK_OBJECTS, OBJECT), _sparse(_END_PAGE, np.int32)
    objects[:heap], pages[: len(executable.pages)] = executable.objects, executable.pages
    objects[heap] = (len(executable.pages) + 1) << PAGE_BITS, 0, 0, size
    objects[stack] = (_STACK_PAGE + 1) << PAGE_BITS, 0, 0, size + HEAP_BYTES
    end = size + HEAP_BYTES + _STACK_BYTES
    arenas = [(heap, heap, stack, _STACK_PAGE, size + HEAP_BYTES), (stack, stack, len(objects), _END_PAGE, end)]
    return machine._replace(
        objects=objects,
        pages=pages,
        memory=_sparse(end, np.uint8),
        stack=np.empty(MAX_DEPTH + len(machine.stack), np.int64),
        output=machine.output[:MAX_OUTPUT_BYTES],
    ), np.array(arenas, ARENA)


def _callees(ir: IR, executable: Executable, framed: list[int]) -> tuple[Array, Array]:
    callees, slots = np.zeros(len(ir.functions), CALLEE), list[tuple[int, bool, int]]()
    start = int(np.argmax(executable.code["code"] == Code.HALT.value)) + 1  # the functions follow, in order
    for function in framed:
        _, first, arguments, end, *_ = ir.functions[function].item()
        values, homes, first_slot = ir.values[first:end], executable.homes[first:end], len(slots)
        slots += [(homes[at], values["kind"][at] == Kind.POINTER, 0) for at in range(arguments)]
        for home in homes[values["op"] == Op.ALLOCA.value].tolist():
            if number := int(executable.registers[home]) >> 32:
                slots.append((home, True, executable.objects["size"][number]))
        entry = start + np.searchsorted(executable.origins[start:], first)
        last = (homes + np.maximum((values["bits"] + 63) // 64, 1)).max()
        callees[function] = entry, homes.min(), last, first_slot, first_slot + arguments, len(slots)
    return callees, np.array(slots, SLOT)
