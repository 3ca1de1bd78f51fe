"""Removes from a kernel what only a host program has, as Vitis does: exceptions, exit handlers and output streams."""

import re

from hls_service.llvm import capi
from hls_service.llvm.module import Module, name_of, users
from hls_service.llvm.source import readable

_C_OUTPUT = {"fprintf", "fputs", "fputc", "putc", "fwrite", "fflush"}
_CPP_OUTPUT = re.compile(r"operator<<|\b(flush|endl)\b")


def remove_host_code(module: Module) -> None:
    if any(map(capi.HasPersonalityFn, module.functions())):
        module.run("function(lower-invoke,unreachableblockelim)")
    for function in module.functions():
        capi.SetPersonalityFn(function, 0)
        module.add_attribute(function, "nounwind")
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


def _callee(user: int) -> str:
    return name_of(capi.GetCalledValue(user)) if capi.IsACallInst(user) else ""


def _erase(call: int, result: int) -> None:
    if capi.TypeOf(call) == capi.TypeOf(result):
        capi.ReplaceAllUsesWith(call, result)
    capi.InstructionEraseFromParent(call)
