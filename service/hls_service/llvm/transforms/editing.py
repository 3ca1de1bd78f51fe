"""What the transformations share: finding loops and values, and running passes on only some functions."""

import contextlib
import ctypes
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import filterfalse

import numpy as np

from hls_service.llvm import capi
from hls_service.llvm.builder import Value
from hls_service.llvm.ir import IR, Op
from hls_service.llvm.loops import Loop, find_loops
from hls_service.llvm.module import Linkage, Module, has_attribute, linked_list, name_of, remove_attribute
from hls_service.llvm.own_actions import EVERYWHERE, as_place
from hls_service.llvm.source import place_of_loop


def body_of(block: int) -> list[int]:
    return list(linked_list(capi.GetFirstInstruction(block), capi.GetNextInstruction))


def operands_of(ref: int) -> list[int]:
    return [capi.GetOperand(ref, at) for at in range(capi.GetNumOperands(ref))]


def function_of(instruction: int) -> int:
    return capi.GetBasicBlockParent(capi.GetInstructionParent(instruction))


def is_pure_intrinsic(call: int) -> bool:
    callee = capi.GetCalledValue(call)
    return bool(capi.IsAFunction(callee) and capi.GetIntrinsicID(callee)) and has_attribute(callee, "speculatable")


def extreme_of(call: int) -> str | None:
    """Which minimum or maximum of integers it takes, such as `smax`."""
    found = re.match(r"llvm\.([su]m(?:in|ax))\.", name_of(capi.GetCalledValue(call)))
    return found and found[1]


def tree_of(op: Op, values: list[Value]) -> Value:
    middle = len(values) // 2
    return tree_of(op, values[:middle]).binary(op, tree_of(op, values[middle:])) if middle else values[0]


def defined_functions(ir: IR) -> list[int]:
    return np.flatnonzero(ir.functions["first_block"] < ir.functions["end_block"]).tolist()


def loops_at(module: Module, ir: IR, place: str) -> list[tuple[Loop, list[Loop]]]:
    """Each with the loops inside it. Passes may have copied a loop, so a place can have several."""
    found = []
    for function in defined_functions(ir):
        loops = find_loops(ir, function)
        for loop in loops:
            if place == EVERYWHERE or place == as_place(place_of_loop(module.context, ir, loop) or ""):
                found.append((loop, [it for it in loops if it is not loop and it.header in loop.blocks]))
    return found


def blocks_at(module: Module, ir: IR, place: str) -> Sequence[int]:
    """Those of the loops at a place, or all."""
    if place == EVERYWHERE:
        return range(len(ir.blocks))
    return sorted({block for loop, _ in loops_at(module, ir, place) for block in loop.blocks})


def latch_branches(ir: IR, loop: Loop) -> list[int]:
    return ir.values["ref"][ir.blocks["end"][loop.latches] - 1].tolist()


def move_before(module: Module, instructions: Iterable[int], before: int) -> None:
    builder = module.context.builder
    capi.PositionBuilderBefore(builder, before)
    capi.SetCurrentDebugLocation2(builder, 0)  # so that each keeps its own line
    for instruction in instructions:
        capi.InstructionRemoveFromParent(instruction)
        capi.InsertIntoBuilder(builder, instruction)


def spare_place(module: Module) -> int:
    """A variable that takes the loads and stores that must not happen. No access of 64 bytes or less leaves it."""
    if not (ref := module.variable("hls.spare")):
        ref = capi.AddGlobal(module.ref, type_ := capi.IntTypeInContext(module.context.ref, 512), b"hls.spare")
        capi.SetInitializer(ref, capi.ConstNull(type_))
        capi.SetLinkage(ref, Linkage.WEAK)  # so that no pass trims it to the accesses that it has so far
        capi.SetAlignment(ref, 64)
    return ref


@contextlib.contextmanager
def all_public(module: Module) -> Iterator[Iterable[int]]:
    """Makes the defined functions external for a while, and yields them."""
    linkages = {ref: capi.GetLinkage(ref) for ref in module.functions() if not capi.IsDeclaration(ref)}
    for function in linkages:
        capi.SetLinkage(function, Linkage.EXTERNAL)
    yield linkages
    for function, linkage in linkages.items():
        capi.SetLinkage(function, linkage)


def run_where(module: Module, pipeline: str, is_wanted: Callable[[int], bool]) -> None:
    """Passes skip a function that is `optnone`, and inline into it only what must be inlined."""
    # The unroller would leave a loop alone that has the only call of an internal function.
    with all_public(module) as functions:
        for function in filterfalse(is_wanted, functions):
            module.add_attribute(function, "optnone")
        module.run(pipeline)
        for function in functions:
            remove_attribute(function, "optnone")


def set_option(name: str, value: object) -> None:
    """One of LLVM's command line. It holds for the whole process."""
    capi.ParseCommandLineOptions(2, (ctypes.c_char_p * 2)(b"hls-gym", f"-{name}={value}".encode()), None)


@contextlib.contextmanager
def option(name: str, value: object, default: object) -> Iterator[None]:
    set_option(name, value)
    try:
        yield
    finally:
        set_option(name, default)
