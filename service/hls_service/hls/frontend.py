"""Joins a program's files into the one module that every episode starts from."""

from hls_service.errors import InputError
from hls_service.hls.target import ENTRY, TRIPLE
from hls_service.llvm import capi
from hls_service.llvm.clang import Unit
from hls_service.llvm.module import FUNCTION_INDEX, Context, LlvmError, Module, attribute_kind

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
        if capi.GetNamedGlobal(module.ref, b"llvm.global_dtors"):
            raise InputError("a destructor function cannot become hardware. Call it at the end of main.")
        module.internalise({ENTRY})
        for function in module.functions():
            if not capi.IsDeclaration(function):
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
