"""What the transformations share: finding loops and values, and running passes on only some functions."""

import contextlib
import ctypes
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from hls_service.llvm import capi
from hls_service.llvm.ir import IR, Op
from hls_service.llvm.loops import Loop, find_loops
from hls_service.llvm.module import Linkage, Module, linked_list, remove_attribute
from hls_service.llvm.own_actions import EVERYWHERE, as_place
from hls_service.llvm.source import place_of_loop

POINTER_TYPE, INTEGER_TYPE = 12, 8  # of `LLVMTypeKind`


def refs_with(ir: IR, *ops: Op) -> list[int]:
    """The instructions with these opcodes, in program order."""
    values = ir.values
    return values["ref"][np.isin(values["op"], ops) & (values["block"] >= 0)].tolist()


def body_of(block: int) -> list[int]:
    return list(linked_list(capi.GetFirstInstruction(block), capi.GetNextInstruction))


def operands_of(ref: int) -> list[int]:
    return [capi.GetOperand(ref, at) for at in range(capi.GetNumOperands(ref))]


def function_of(instruction: int) -> int:
    return capi.GetBasicBlockParent(capi.GetInstructionParent(instruction))


def has_one_use(ref: int) -> bool:
    return bool(use := capi.GetFirstUse(ref)) and not capi.GetNextUse(use)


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


def run_where(module: Module, pipeline: str, is_wanted: Callable[[int], bool]) -> None:
    """Passes skip a function that is `optnone`, and inline into it only what must be inlined."""
    linkages = {ref: capi.GetLinkage(ref) for ref in module.functions() if not capi.IsDeclaration(ref)}
    for function in linkages:
        # The unroller would leave a loop alone that has the only call of an internal function.
        capi.SetLinkage(function, Linkage.EXTERNAL)
        if not is_wanted(function):
            module.add_attribute(function, "optnone")
    module.run(pipeline)
    for function, linkage in linkages.items():
        capi.SetLinkage(function, linkage)
        remove_attribute(function, "optnone")


@contextlib.contextmanager
def option(name: str, value: int, default: int) -> Iterator[None]:
    """One of LLVM's command line. It holds for the whole process, so it is set back."""

    def set_to(number: int) -> None:
        capi.ParseCommandLineOptions(2, (ctypes.c_char_p * 2)(b"hls-gym", f"-{name}={number}".encode()), None)

    set_to(value)
    try:
        yield
    finally:
        set_to(default)


def as_signed(number: int, bits: int) -> int:
    number %= 1 << bits
    return number - (number >> (bits - 1) << bits)
