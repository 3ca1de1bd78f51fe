"""Removes from a kernel what only a host program has, as Vitis does: exceptions, exit handlers and output streams."""

import re

from hls_service.llvm import capi
from hls_service.llvm.builder import Builder, Value
from hls_service.llvm.ir import Op, TypeKind
from hls_service.llvm.module import Module, instructions, linked_list, name_of, users
from hls_service.llvm.source import readable

_C_OUTPUT = {"fprintf", "fputs", "fputc", "putc", "fwrite", "fflush"}
_CPP_OUTPUT = re.compile(r"operator<<|\b(flush|endl)\b")


def remove_host_code(module: Module) -> None:
    module.run("function(lower-invoke)")
    for function in module.functions():
        if capi.HasPersonalityFn(function):
            _remove_handlers(function)
        module.add_attribute(function, "nounwind")
        for access in (*instructions(function, Op.LOAD), *instructions(function, Op.STORE)):
            _skip_padding(module, access)
    for call in users(register) if (register := module.function("__cxa_atexit")) else ():
        _erase(call, capi.ConstNull(capi.TypeOf(call)))
    for stream in filter(None, map(module.variable, ("stdout", "stderr"))):
        for load in users(stream):
            for call in dict.fromkeys(user for user in users(load) if _callee(user) in _C_OUTPUT):
                _erase(call, capi.ConstNull(capi.TypeOf(call)))
            if capi.IsALoadInst(load) and not users(load):
                capi.InstructionEraseFromParent(load)
    for stream in filter(None, map(module.variable, ("_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"))):
        # Each << gives back the stream, so erasing one brings up the next.
        while calls := {user for user in users(stream) if _CPP_OUTPUT.search(readable(_callee(user)))}:
            for call in calls:
                _erase(call, stream)


def _remove_handlers(function: int) -> None:
    """Nothing leads to them any more. LLVM's passes that would remove them also optimise."""
    reached, pending = set(), [capi.GetFirstBasicBlock(function)]
    while pending:
        if (block := pending.pop()) not in reached:
            reached.add(block)
            end = capi.GetBasicBlockTerminator(block)
            pending += (capi.GetSuccessor(end, way) for way in range(capi.GetNumSuccessors(end)))
    dead = [it for it in linked_list(capi.GetFirstBasicBlock(function), capi.GetNextBasicBlock) if it not in reached]
    for block in dead:
        while instruction := capi.GetFirstInstruction(block):
            if users(instruction):
                capi.ReplaceAllUsesWith(instruction, capi.GetPoison(capi.TypeOf(instruction)))
            capi.InstructionEraseFromParent(instruction)
    for block in dead:
        capi.DeleteBasicBlock(block)
    capi.SetPersonalityFn(function, 0)


def _skip_padding(module: Module, access: int) -> None:
    """clang moves a returned struct whole. A processor then skips its padding, and so must the circuit."""
    builder = Builder(module, access)
    *stored, address = builder.operands(access, capi.GetNumOperands(access))
    whole = stored[0] if stored else Value(builder, access)
    if capi.GetTypeKind(whole.type) != TypeKind.STRUCT:
        return
    fields = [capi.StructGetTypeAtIndex(whole.type, at) for at in range(capi.CountStructElementTypes(whole.type))]
    if sum(capi.SizeOfTypeInBits(module.layout, field) for field in fields) == whole.bits:
        return
    moved = []
    for at, field in enumerate(fields):
        place = Value(builder, capi.BuildStructGEP2(builder.ref, whole.type, address.ref, at, b""))
        part = capi.BuildExtractValue(builder.ref, whole.ref, at, b"") if stored else 0
        moved.append(
            Value(builder, capi.BuildStore(builder.ref, part, place.ref)) if part else builder.load(field, place)
        )
        offset = capi.OffsetOfElement(module.layout, whole.type, at) | capi.GetAlignment(access)
        capi.SetAlignment(moved[-1].ref, offset & -offset)
    builder.replace(None if stored else tuple(moved))


def _callee(user: int) -> str:
    return name_of(capi.GetCalledValue(user)) if capi.IsACallInst(user) else ""


def _erase(call: int, result: int) -> None:
    if capi.TypeOf(call) == capi.TypeOf(result):
        capi.ReplaceAllUsesWith(call, result)
    capi.InstructionEraseFromParent(call)
