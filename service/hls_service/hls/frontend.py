"""Joins a program's files into the one module that every episode starts from."""

from hls_service.errors import InputError
from hls_service.hls.directives import honour
from hls_service.hls.target import ENTRY, TRIPLE
from hls_service.llvm import capi
from hls_service.llvm.clang import Unit
from hls_service.llvm.module import FUNCTION_INDEX, Context, LlvmError, Module, has_attribute, remove_attribute

_LITTLE_ENDIAN = 1


def whole_program(units: list[Unit], is_for_vitis: bool = False) -> bytes:
    """The linked and internalised program, as bitcode. No pass runs but those that its pragmas ask for."""
    with Context() as context:
        module = link_all([parse(context, unit) for unit in units], [unit.name for unit in units])
        if module.variable("llvm.global_dtors"):
            raise InputError("a destructor function cannot become hardware. Call it at the end of main.")
        module.internalise({ENTRY})
        for function in module.functions():
            set_attributes(module, function)
        if is_for_vitis:
            honour(module)
        return module.bitcode()


def parse(context: Context, unit: Unit) -> Module:
    try:
        module = context.parse(unit.ir, unit.name)
        module.set_default_target(TRIPLE)
        module.verify()
    except LlvmError as error:
        raise InputError(f"{unit.name} is not IR that LLVM {capi.TOOLCHAIN.version} can use:\n{error}") from None
    if capi.ByteOrder(module.layout) != _LITTLE_ENDIAN:
        raise InputError(f"{unit.name} is big-endian. Compile it with --target={TRIPLE}.")
    return module


def link_all(modules: list[Module], names: list[str]) -> Module:
    """Moves the others into the first."""
    module, *others = modules
    for name, other in zip(names[1:], others, strict=True):
        if other.triple != module.triple:
            raise InputError(f"{name} is for {other.triple}, but {names[0]} is for {module.triple}.")
        try:
            module.link(other)
        except LlvmError as error:
            raise InputError(f"cannot link {name}: {error} Leave out a file that another one includes.") from None
    return module


def set_attributes(module: Module, function: int) -> None:
    if capi.IsDeclaration(function):
        return
    # `clang -O0` leaves both attributes, and they would silently turn the passes off.
    if has_attribute(function, "optnone"):
        for name in ("optnone", "noinline"):
            remove_attribute(function, name)
    # The only way to stop -O3's vectorisers: it ignores the C API's switches.
    module.add_attribute(function, "noimplicitfloat")
    # As in LegUp, passes may not turn code into these calls. In hardware a call is slower than the loop that
    # it replaces, and would double -O3's cycles on some programs. The program's own calls stay intrinsics.
    for key in (b"no-builtin-memcpy", b"no-builtin-memmove", b"no-builtin-memset"):
        attribute = capi.CreateStringAttribute(module.context.ref, key, len(key), b"", 0)
        capi.AddAttributeAtIndex(function, FUNCTION_INDEX, attribute)
