"""LLVM contexts and modules as Python objects."""

from __future__ import annotations

import ctypes
import re
from collections import Counter
from collections.abc import Container, Iterator
from enum import IntEnum
from functools import cache
from typing import Any

from hls_service.errors import InputError
from hls_service.llvm import capi

FUNCTION_INDEX = -1  # where attributes of a function itself are, as opposed to its parameters'

_ARCHITECTURES = ("X86", "AArch64", "ARM", "RISCV")
_DiagnosticHandler = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)
_NUMBER = re.compile(r"\.\d+\b")
_OUTLINED_NAME = re.compile(r'ame: "[\w.]+\.extracted"')
_PASS_OPTIONS = capi.CreatePassBuilderOptions()


class Linkage(IntEnum):
    """`LLVMLinkage`."""

    EXTERNAL = 0
    ONCE = 3  # of an inline function or variable
    WEAK = 5
    INTERNAL = 8
    PRIVATE = 9
    COMMON = 14


class LlvmError(InputError):
    """LLVM refused some IR or a pipeline."""


class Context:
    """Owns modules, and the constants and metadata that they leave behind until it is closed."""

    def __init__(self) -> None:
        self.ref: int = capi.ContextCreate()
        self.builder: int = capi.CreateBuilderInContext(self.ref)
        self.diagnostics: list[str] = []
        # Without a handler, LLVM exits the process on the first error.
        self._handler = _DiagnosticHandler(self._record)
        capi.ContextSetDiagnosticHandler(self.ref, self._handler, 0)

    def _record(self, diagnostic: int, _user_data: int) -> None:
        if capi.GetDiagInfoSeverity(diagnostic) == 0:
            self.diagnostics.append(_take_message(capi.GetDiagInfoDescription(diagnostic)))

    def parse(self, ir: bytes, name: str = "") -> Module:
        """Read IR, as text or bitcode."""
        buffer = capi.CreateMemoryBufferWithMemoryRangeCopy(ir, len(ir), name.encode(errors="replace"))
        module, message = ctypes.c_int64(), ctypes.c_int64()
        if capi.ParseIRInContext(self.ref, buffer, ctypes.byref(module), ctypes.byref(message)):
            raise LlvmError(_take_message(message.value))
        return Module(self, module.value)

    def keep_names(self, keep: bool) -> None:
        """Whether new blocks and instructions get names."""
        capi.ContextSetDiscardValueNames(self.ref, not keep)

    def close(self) -> None:
        """Free the context and every module still in it."""
        capi.DisposeBuilder(self.builder)
        capi.ContextDispose(self.ref)

    def __enter__(self) -> Context:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Module:
    def __init__(self, context: Context, ref: int, size: int = 1000) -> None:
        self.context = context
        self.ref = ref
        self.size = size  # how many values the last walk found: a guess for the next one

    @property
    def triple(self) -> str:
        return ctypes.string_at(capi.GetTarget(self.ref)).decode(errors="replace")

    @property
    def layout(self) -> int:
        return capi.GetModuleDataLayout(self.ref)

    def functions(self) -> Iterator[int]:
        return linked_list(capi.GetFirstFunction(self.ref), capi.GetNextFunction)

    def variables(self) -> Iterator[int]:
        return linked_list(capi.GetFirstGlobal(self.ref), capi.GetNextGlobal)

    def called_declarations(self) -> list[tuple[int, str]]:
        """The functions that are used but not defined, with their names."""
        return [(ref, name_of(ref)) for ref in self.functions() if capi.IsDeclaration(ref) and capi.GetFirstUse(ref)]

    def function(self, name: str) -> int:
        return capi.GetNamedFunction(self.ref, name.encode())

    def variable(self, name: str) -> int:
        return capi.GetNamedGlobal(self.ref, name.encode())

    def add_variable(self, contents: int) -> int:
        """An internal one, with no name."""
        ref = capi.AddGlobal(self.ref, capi.TypeOf(contents), b"")
        capi.SetInitializer(ref, contents)
        capi.SetLinkage(ref, Linkage.INTERNAL)
        return ref

    def add_attribute(self, function: int, name: str) -> None:
        attribute = capi.CreateEnumAttribute(self.context.ref, attribute_kind(name), 0)
        capi.AddAttributeAtIndex(function, FUNCTION_INDEX, attribute)

    def set_attribute(self, function: int, name: str, value: str = "") -> None:
        """One of those that LLVM keeps as text."""
        attribute = capi.CreateStringAttribute(self.context.ref, name.encode(), len(name), value.encode(), len(value))
        capi.AddAttributeAtIndex(function, FUNCTION_INDEX, attribute)

    def has_flag(self, name: str) -> bool:
        return bool(capi.GetModuleFlag(self.ref, name.encode(), len(name)))

    @staticmethod
    def set_linkage(ref: int, linkage: Linkage) -> None:
        capi.SetLinkage(ref, linkage)
        capi.SetComdat(ref, 0)

    def set_default_target(self, triple: str) -> None:
        """Fill in the triple and the data layout, where the IR names none."""
        if not self.triple:
            capi.SetTarget(self.ref, triple.encode())
        machine = target_machine(self.triple)
        if not ctypes.string_at(capi.GetDataLayoutStr(self.ref)):
            layout = capi.CreateTargetDataLayout(machine)
            capi.SetModuleDataLayout(self.ref, layout)
            capi.DisposeTargetData(layout)

    def internalise(self, public: Container[str]) -> None:
        """Declare that nothing outside the module uses any definition but the public ones."""
        for ref in (*self.functions(), *self.variables()):
            name = name_of(ref)
            if not (capi.IsDeclaration(ref) or name in public or name.startswith("llvm.")):
                self.set_linkage(ref, Linkage.INTERNAL)
        for alias in linked_list(capi.GetFirstGlobalAlias(self.ref), capi.GetNextGlobalAlias):
            capi.SetLinkage(alias, Linkage.INTERNAL)

    def link(self, other: Module) -> None:
        """Move another module into this one."""
        if capi.LinkModules2(self.ref, other.ref):
            raise LlvmError(self.context.diagnostics.pop())

    def verify(self) -> None:
        message = ctypes.c_int64()
        broken = capi.VerifyModule(self.ref, 2, ctypes.byref(message))  # 2: return, do not abort
        text = _take_message(message.value)
        if broken:
            raise LlvmError(text)

    def run(self, pipeline: str) -> None:
        text = pipeline.encode(errors="replace")
        if error := capi.RunPasses(self.ref, text, target_machine(self.triple), _PASS_OPTIONS):
            raise LlvmError(_take_message(capi.GetErrorMessage(error), capi.DisposeErrorMessage))

    def clone(self) -> Module:
        """A copy with the same text. Passes may treat it differently: see `exact_clone`."""
        return Module(self.context, capi.CloneModule(self.ref), self.size)

    def renumber_symbols(self) -> None:
        """Number local symbols afresh. LLVM's numbers come from a counter that a clone does not inherit."""
        symbols = (*self.functions(), *self.variables())
        local = [ref for ref in symbols if capi.GetLinkage(ref) in (Linkage.INTERNAL, Linkage.PRIVATE)]
        stems = {ref: _NUMBER.sub("", name_of(ref)) for ref in local}
        for ref in local:
            rename(ref, "")
        taken = Counter(map(name_of, symbols))
        for ref, stem in stems.items():
            rename(ref, f"{stem}.{taken[stem]}" if stem and taken[stem] else stem)
            taken[stem] += 1

    def text(self) -> str:
        text = _take_message(capi.PrintModuleToString(self.ref))
        # The partial inliner also writes the counter of `renumber_symbols` into debug information.
        return _OUTLINED_NAME.sub(lambda name: _NUMBER.sub("", name[0]), text) + "\n"

    def bitcode(self) -> bytes:
        return _take_buffer(capi.WriteBitcodeToMemoryBuffer(self.ref))

    def emit(self, machine: int, as_object: bool) -> bytes:
        """Assembly, or an object. Generating it leaves the module fit only to be closed."""
        buffer, message = ctypes.c_int64(), ctypes.c_int64()
        if capi.TargetMachineEmitToMemoryBuffer(machine, self.ref, as_object, *map(ctypes.byref, (message, buffer))):
            raise LlvmError(_take_message(message.value))
        code, errors, self.context.diagnostics = _take_buffer(buffer.value), self.context.diagnostics, []
        if errors:
            raise LlvmError(errors[0])
        return code

    def close(self) -> None:
        capi.DisposeModule(self.ref)

    def __enter__(self) -> Module:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def linked_list(first: int, following: Any) -> Iterator[int]:
    while first:
        yield first
        first = following(first)


def users(ref: int) -> list[int]:
    return [capi.GetUser(use) for use in linked_list(capi.GetFirstUse(ref), capi.GetNextUse)]


def parameters(function: int) -> list[int]:
    return list(linked_list(capi.GetFirstParam(function), capi.GetNextParam))


def instructions(function: int, opcode: int) -> list[int]:
    blocks = linked_list(capi.GetFirstBasicBlock(function), capi.GetNextBasicBlock)
    refs = (ref for block in blocks for ref in linked_list(capi.GetFirstInstruction(block), capi.GetNextInstruction))
    return [ref for ref in refs if capi.GetInstructionOpcode(ref) == opcode]


def has_attribute(function: int, name: str) -> bool:
    return bool(capi.GetEnumAttributeAtIndex(function, FUNCTION_INDEX, attribute_kind(name)))


def remove_attribute(function: int, name: str) -> None:
    capi.RemoveEnumAttributeAtIndex(function, FUNCTION_INDEX, attribute_kind(name))


def read_string(getter: Any, ref: int) -> str:
    """Call a function that returns characters and stores their number."""
    length = ctypes.c_size_t()
    characters = getter(ref, ctypes.byref(length))
    return ctypes.string_at(characters, length.value).decode(errors="replace") if length.value else ""


def name_of(ref: int) -> str:
    return read_string(capi.GetValueName2, ref)


def rename(ref: int, name: str) -> None:
    encoded = name.encode()
    capi.SetValueName2(ref, encoded, len(encoded))


@cache
def attribute_kind(name: str) -> int:
    """LLVM's number for an attribute, or 0 if this version has no such attribute."""
    return capi.GetEnumAttributeKindForName(name.encode(), len(name))


def _take_buffer(buffer: int) -> bytes:
    data = ctypes.string_at(capi.GetBufferStart(buffer), capi.GetBufferSize(buffer))
    capi.DisposeMemoryBuffer(buffer)
    return data


def _take_message(message: int, dispose: Any = capi.DisposeMessage) -> str:
    text = ctypes.string_at(message).decode(errors="replace").rstrip()
    dispose(message)
    return text


@cache
def target_machine(triple: str, processor: str = "generic", features: str = "", relocation: int = 0) -> int:
    """The code generator, and the cost model that passes consult. Each function's own attributes name its processor."""
    for architecture in _ARCHITECTURES:
        for part in ("TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"):
            if initialise := getattr(capi.LIBRARY, f"LLVMInitialize{architecture}{part}", None):
                initialise()
        target, message = ctypes.c_int64(), ctypes.c_int64()
        if not capi.GetTargetFromTriple(triple.encode(), ctypes.byref(target), ctypes.byref(message)):
            names = (name.encode() for name in (triple, processor, features))
            return capi.CreateTargetMachine(target.value, *names, 2, relocation, 0)
        _take_message(message.value)
    raise LlvmError(f"the IR is for {triple}. Compile it for x86, ARM or RISC-V, or give the C source.")
