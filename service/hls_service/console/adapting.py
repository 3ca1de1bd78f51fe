"""Rewrites what the interpreter lacks into calls of our C library, or of the interpreter's host."""

import os
from functools import cache
from pathlib import Path

from hls_service.cache import build_once, cache_folder
from hls_service.console.compiling import flags
from hls_service.hls.target import ENTRY
from hls_service.llvm import capi
from hls_service.llvm.builder import Builder, Value
from hls_service.llvm.clang import compile_with
from hls_service.llvm.ir import Op
from hls_service.llvm.module import Context, Linkage, Module, instructions, users

# How many arguments come before the format.
_SCANNERS = {"scanf": 0, "fscanf": 1, "sscanf": 1}
_PRINTERS = {"fprintf": 1, "sprintf": 1, "snprintf": 2}
_FLOATS, _INTEGER, _POINTER = (2, 3), 8, 12  # of `LLVMTypeKind`


def adapt(module: Module, watches: bool) -> None:
    """If it `watches`, the run stops at the first read of a value that looks like garbage."""
    own = [function for function in module.functions() if not capi.IsDeclaration(function)]
    for load in (load for function in own for load in instructions(function, Op.LOAD)) if watches else ():
        _watch(module, load)
    for function, name in module.called_declarations():
        calls = [it for it in users(function) if capi.IsACallInst(it) and capi.GetCalledValue(it) == function]
        for call in dict.fromkeys(calls):  # a call may also take its function as an argument
            _rewrite_call(Builder(module, call), name)
        if name.startswith("llvm.stacksave"):
            for alloca in (alloca for it in own for alloca in instructions(it, Op.ALLOCA)):
                _push_if_variable(Builder(module, alloca))
    module.link(module.context.parse(_library()))
    module.internalise({ENTRY})


def _rewrite_call(builder: Builder, name: str) -> None:
    call = builder.before
    arguments, result = builder.operands(call, capi.GetNumOperands(call) - 1), capi.TypeOf(call)
    if name in _SCANNERS:
        for argument in arguments[_SCANNERS[name] + 1 :]:
            builder.call("__argument", None, [_as_pointer(argument)])
        builder.replace(builder.call(f"__{name}", result, arguments[: _SCANNERS[name] + 1]))
    elif name in _PRINTERS:
        length = builder.call("printf", builder.integer_type(32), arguments[_PRINTERS[name] :])
        builder.replace(builder.call(f"__{name}", result, [*arguments[: _PRINTERS[name]], length]))
    elif name.startswith("llvm.lifetime.start"):
        _spoil(arguments[-1])


def _pointer_type(builder: Builder) -> int:
    return capi.PointerTypeInContext(builder.module.context.ref, 0)


def _as_pointer(value: Value) -> Value:
    """A number, where the `&` has been forgotten, becomes the null pointer."""
    is_pointer = capi.GetTypeKind(value.type) == _POINTER
    return value if is_pointer else Value(value.builder, capi.ConstNull(_pointer_type(value.builder)))


def _spoil(variable: Value) -> None:
    """A plain variable gets its garbage by a store, so that it can stay in a register."""
    builder = variable.builder
    type_ = capi.GetAllocatedType(variable.ref) if capi.IsAAllocaInst(variable.ref) else 0
    kind = type_ and capi.GetTypeKind(type_)
    if kind not in (*_FLOATS, _INTEGER, _POINTER):
        builder.call("__spoil", None, [variable])
        return
    garbage = builder.call("__garbage", builder.integer_type(64), [])
    garbage = garbage.resize(capi.SizeOfTypeInBits(builder.module.layout, type_))
    builder.store(garbage.cast(Op.INTTOPTR if kind == _POINTER else Op.BITCAST, type_), variable)


def _push_if_variable(builder: Builder) -> None:
    [count] = builder.operands(builder.before, 1)
    if count.constant is None:
        size = count.resize(64) * capi.ABISizeOfType(builder.module.layout, capi.GetAllocatedType(builder.before))
        builder.replace(builder.call("__push", _pointer_type(builder), [size]))


def _watch(module: Module, load: int) -> None:
    if capi.GetTypeKind(capi.TypeOf(load)) in (*_FLOATS, _INTEGER):
        builder = Builder(module, load)
        value = builder.load(capi.TypeOf(load), builder.operands(load, 1)[0]).bit_pattern()
        builder.call("__watch", None, [value.resize(64), builder.integer(64, (1 << value.bits) - 1)])


@cache
def _library() -> bytes:
    """Linking takes from it only what a program uses, and does not define for itself."""
    sources = sorted(Path(__file__).parent.glob("*.c"))
    settings = [*flags(), "-O1"]

    def build() -> bytes:
        with Context() as context:
            whole, *others = (context.parse(compile_with(capi.TOOLCHAIN.clang, it, settings).ir) for it in sources)
            for other in others:
                whole.link(other)
            for ref in (*whole.functions(), *whole.variables()):
                if capi.GetLinkage(ref) == Linkage.EXTERNAL and not capi.IsDeclaration(ref):
                    whole.set_linkage(ref, Linkage.ONCE)
            return whole.bitcode()

    inputs = [*(it.read_bytes() for it in sources), *map(os.fsencode, [*settings, str(capi.TOOLCHAIN.library)])]
    return build_once(cache_folder("console", inputs) / "library.bc", build)
