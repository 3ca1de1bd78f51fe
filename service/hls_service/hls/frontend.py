"""Joins a program's files into the one module that every episode starts from."""

import re

from hls_service.errors import InputError
from hls_service.hls.target import ENTRY, NOT_FOLDED, TRIPLE
from hls_service.llvm import capi
from hls_service.llvm.clang import Unit
from hls_service.llvm.module import FUNCTION_INDEX, Context, LlvmError, Module, attribute_kind, name_of

_LITTLE_ENDIAN = 1


def whole_program(units: list[Unit]) -> bytes:
    """The linked and internalised program, as bitcode. No pass runs."""
    with Context() as context:
        module, *others = (_parse(context, unit) for unit in units)
        for unit, other in zip(units[1:], others, strict=True):
            if other.triple != module.triple:
                raise InputError(f"{unit.name} is for {other.triple}, but {units[0].name} is for {module.triple}.")
            try:
                module.link(other)
            except LlvmError as error:
                advice = "Leave out a file that another one includes."
                raise InputError(f"cannot link {unit.name}: {error} {advice}") from None
        module.internalise({ENTRY})
        for function in module.functions():
            if capi.IsDeclaration(function):
                _prefer_own_definition(module, function)
            else:
                _set_attributes(context, function)
        return module.bitcode()


def _parse(context: Context, unit: Unit) -> Module:
    try:
        module = context.parse(unit.ir, unit.name)
        module.set_default_target(TRIPLE)
        module.verify()
    except LlvmError as error:
        raise InputError(f"{unit.name} is not IR that LLVM {capi.TOOLCHAIN.version} can use:\n{error}") from None
    if capi.ByteOrder(module.layout) != _LITTLE_ENDIAN:
        raise InputError(f"{unit.name} is big-endian. Compile it with --target={TRIPLE}.")
    return module


def _prefer_own_definition(module: Module, declaration: int) -> None:
    """clang turns a call of `exp` into an intrinsic even if the program has an `exp` of its own."""
    if match := re.fullmatch(r"llvm\.(\w+)\.f(32|64)", name_of(declaration)):
        own = module.function(match[1] + "f" * (match[2] == "32"))
        is_defined = own and not capi.IsDeclaration(own)
        if is_defined and capi.GlobalGetValueType(own) == capi.GlobalGetValueType(declaration):
            capi.ReplaceAllUsesWith(declaration, own)


def _set_attributes(context: Context, function: int) -> None:
    # `clang -O0` leaves both attributes, and they would silently turn the passes off.
    if capi.GetEnumAttributeAtIndex(function, FUNCTION_INDEX, attribute_kind("optnone")):
        for name in ("optnone", "noinline"):
            capi.RemoveEnumAttributeAtIndex(function, FUNCTION_INDEX, attribute_kind(name))
    # The only way to stop -O3's vectorisers: it ignores the C API's switches.
    no_vectors = capi.CreateEnumAttribute(context.ref, attribute_kind("noimplicitfloat"), 0)
    capi.AddAttributeAtIndex(function, FUNCTION_INDEX, no_vectors)
    # As in LegUp, passes may not turn code into these calls. In hardware a call is slower than the loop that
    # it replaces, and would double -O3's cycles on some programs. The program's own calls stay intrinsics.
    for key in (b"no-builtin-memcpy", b"no-builtin-memmove", b"no-builtin-memset"):
        attribute = capi.CreateStringAttribute(context.ref, key, len(key), b"", 0)
        capi.AddAttributeAtIndex(function, FUNCTION_INDEX, attribute)
    # clang has marked the calls themselves, and every pass would spend time on reading these.
    for key in (f"no-builtin-{name}".encode() for name in NOT_FOLDED):
        capi.RemoveStringAttributeAtIndex(function, FUNCTION_INDEX, key, len(key))
