"""Makes up for two things in which the C API's code generator differs from clang's.

It knows no library function, and it lists constructors backwards in `.ctors`, which not every linker still reads.
"""

import re

from hls_service.cpu.data import elements_of
from hls_service.cpu.targets import X86, Target
from hls_service.llvm import capi
from hls_service.llvm.builder import c_array
from hls_service.llvm.ir import Op, Predicate
from hls_service.llvm.module import FUNCTION_INDEX, Module, attribute_kind, users

_ROOTS = {"sqrt": "llvm.sqrt.f64", "sqrtf": "llvm.sqrt.f32"}
_OLD_LIST = re.compile(r'^\t\.section\t\.([cd])tors(?:\.(\d+))?,("\w+"),@progbits', re.MULTILINE)


def reverse_constructors(module: Module) -> None:
    for variable in filter(None, map(module.variable, ("llvm.global_ctors", "llvm.global_dtors"))):
        entries, entry = (
            elements_of(capi.GetInitializer(variable)),
            capi.GetElementType(capi.GlobalGetValueType(variable)),
        )
        capi.SetInitializer(variable, capi.ConstArray2(entry, c_array(entries[::-1]), len(entries)))


def with_init_arrays(assembly: str) -> str:
    def renamed(old: re.Match[str]) -> str:
        kind, priority = "init_array" if old[1] == "c" else "fini_array", f".{65535 - int(old[2])}" if old[2] else ""
        return f"\t.section\t.{kind}{priority},{old[3]},@{kind}"

    return _OLD_LIST.sub(renamed, assembly)


def expand_library_calls(module: Module, target: Target) -> None:
    """Square roots and short comparisons become instructions."""
    if any(map(module.function, _ROOTS)):
        module.run("function(partially-inline-libcalls)")  # which leaves the library only the negative arguments
    for name, intrinsic in _ROOTS.items():
        for call in filter(_leaves_errno_alone, _calls_of(module, name)):
            signature = capi.GlobalGetValueType(capi.GetCalledValue(call))
            capi.SetOperand(
                call, 1, module.function(intrinsic) or capi.AddFunction(module.ref, intrinsic.encode(), signature)
            )
    for call in _calls_of(module, "bcmp"):
        length = capi.GetNumOperands(call) == 4 and capi.IsAConstantInt(capi.GetOperand(call, 2))
        if length and (count := capi.ConstIntGetZExtValue(length)) in ((2, 4, 8, 16) if target == X86 else (2, 4)):
            _compare_as_numbers(module, call, 8 * count)


def _calls_of(module: Module, name: str) -> list[int]:
    if not ((function := module.function(name)) and capi.IsDeclaration(function)):
        return []
    calls = [it for it in users(function) if capi.IsACallInst(it) and capi.GetCalledValue(it) == function]
    return [call for call in calls if not _attribute(call, "nobuiltin")]


def _attribute(call: int, name: str) -> int:
    return capi.GetCallSiteEnumAttribute(call, FUNCTION_INDEX, attribute_kind(name))


def _leaves_errno_alone(call: int) -> bool:
    return bool(memory := _attribute(call, "memory")) and not capi.GetEnumAttributeValue(memory)


def _compare_as_numbers(module: Module, call: int, bits: int) -> None:
    builder, number = module.context.builder, capi.IntTypeInContext(module.context.ref, bits)
    capi.PositionBuilderBefore(builder, call)
    loads = [capi.BuildLoad2(builder, number, capi.GetOperand(call, at), b"") for at in (0, 1)]
    for load in loads:
        capi.SetAlignment(load, 1)
    differ = capi.BuildICmp(builder, Predicate.NE, *loads, b"")
    capi.ReplaceAllUsesWith(call, capi.BuildCast(builder, Op.ZEXT, differ, capi.TypeOf(call), b""))
    capi.InstructionEraseFromParent(call)
