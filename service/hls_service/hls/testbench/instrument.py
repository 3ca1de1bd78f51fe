"""Adds the calls into recorder.c to both halves of a project.

The kernel that the testbench calls is the lowered one, with our own C library. So the testbench judges the very code
that becomes the circuit, to the last bit of a sine.
"""

import ctypes
from collections.abc import Sequence

from hls_service.hls.library import link_library
from hls_service.hls.lower import lower
from hls_service.hls.testbench.recording import FIRST_CONSTANT, Event
from hls_service.hls.testbench.split import Halves
from hls_service.llvm import capi
from hls_service.llvm.builder import Builder, Value
from hls_service.llvm.ir import Op, TypeKind
from hls_service.llvm.module import Linkage, Module, attribute_kind, instructions, name_of, parameters, rename

_KERNELS_OWN = -1


def instrumented(halves: Halves) -> tuple[list[bytes], dict[int, str]]:
    """Their bitcode, and the variable of each tag. The kernel's module stays as it is."""
    kernel, testbench = halves.kernel.clone(), halves.testbench
    lower(kernel, link_library)
    kernel.internalise({halves.top})
    for module in (kernel, testbench):
        module.run("function(mem2reg)")
    for function in list(kernel.functions()):
        _watch_pointers(kernel, function)
        _watch_accesses(kernel, function, halves.shared)
    _watch_calls(kernel, kernel.function(halves.top))
    for function in list(testbench.functions()):
        _watch_stack(testbench, function)
    own = [ref for ref in _defined_variables(kernel) if name_of(ref) not in halves.shared]
    tags = {name: tag for tag, name in enumerate(halves.shared, 1)}
    constants = [ref for ref in own if capi.IsGlobalConstant(ref) and halves.kernel.variable(name_of(ref))]
    constant_tags = {ref: tag for tag, ref in enumerate(constants, FIRST_CONSTANT)}
    names = {**dict(enumerate(halves.shared, 1)), **{tag: name_of(ref) for ref, tag in constant_tags.items()}}
    _list_variables(kernel, "__hls_kernel_variables", dict.fromkeys(own, _KERNELS_OWN) | constant_tags)
    listed = {ref: tags.get(name_of(ref), 0) for ref in _defined_variables(testbench)}
    _list_variables(testbench, "__hls_testbench_variables", listed)
    for module in (kernel, testbench):
        if top := module.function(halves.top):
            rename(top, "__hls_top")  # its own name may be one of the C library's
        for name, tag in tags.items():
            if variable := module.variable(name):
                module.set_linkage(variable, Linkage.EXTERNAL)
                rename(variable, f"__hls_shared{tag}")
                if module is kernel:
                    capi.SetInitializer(variable, 0)
    return [kernel.bitcode(), testbench.bitcode()], names


def _is_pointer(value: Value) -> Value:
    return value.builder.integer(32, capi.GetTypeKind(value.type) == TypeKind.POINTER)


def _watch_pointers(module: Module, function: int) -> None:
    """Those that come from memory or from a number, or go there."""
    for op in (Op.LOAD, Op.INTTOPTR, Op.EXTRACTVALUE, Op.STORE, Op.PTRTOINT, Op.INSERTVALUE):
        for instruction in instructions(function, op):
            is_made = op in (Op.LOAD, Op.INTTOPTR, Op.EXTRACTVALUE)
            value = instruction if is_made else capi.GetOperand(instruction, op == Op.INSERTVALUE)
            if capi.GetTypeKind(capi.TypeOf(value)) == TypeKind.POINTER:
                builder = Builder(module, capi.GetNextInstruction(instruction))
                builder.call("__hls_pointer", None, [Value(builder, value)])


def _watch_accesses(module: Module, function: int, shared: Sequence[str]) -> None:
    for op in (Op.LOAD, Op.STORE):
        for access in instructions(function, op):
            base = address = capi.GetOperand(access, op == Op.STORE)
            while capi.IsAGetElementPtrInst(base):
                base = capi.GetOperand(base, 0)
            if capi.IsAAllocaInst(base) or (capi.IsAGlobalVariable(base) and name_of(base) not in shared):
                continue
            builder = Builder(module, access)
            moved = Value(builder, capi.GetOperand(access, 0) if op == Op.STORE else access)
            size, writes = builder.integer(64, -(-moved.bits // 8)), builder.integer(32, op == Op.STORE)
            builder.call("__hls_access", None, [Value(builder, address), size, writes, _is_pointer(moved)])


def _watch_calls(module: Module, top: int) -> None:
    builder = Builder.at_start(module, top)
    mark = _watch_copies(builder, top)
    pointer = capi.PointerTypeInContext(module.context.ref, 0)
    builder.call("__hls_begin", None, [builder.call("llvm.frameaddress.p0", pointer, [builder.integer(32, 0)])])
    for parameter in parameters(top):
        _log(Event.ARGUMENT, Value(builder, parameter))
    for end in instructions(top, Op.RET):
        builder = Builder(module, end)
        for result in builder.operands(end, capi.GetNumOperands(end)):
            _log(Event.RESULT, result)
        builder.call("__hls_end", None, [])
        builder.call("__hls_leave", None, [mark])


def _log(event: Event, value: Value) -> None:
    """A word at a time, as it lies in memory."""
    builder, words = value.builder, -(-value.bits // 64)
    whole = builder.variable(builder.integer_type(64 * words))
    for contents in (builder.integer(64 * words, 0), value):
        capi.BuildStore(builder.ref, contents.ref, whole.ref)
    bits = builder.load(builder.integer_type(64 * words), whole)
    for word in range(words):
        arguments = [builder.integer(32, event), (bits >> 64 * word).resize(64), _is_pointer(value)]
        builder.call("__hls_value", None, arguments)


def _copied_parameters(function: int) -> dict[int, int]:
    """The structs that are passed by value, with their types."""
    found = enumerate(parameters(function), 1)
    attributes = {ref: capi.GetEnumAttributeAtIndex(function, at, attribute_kind("byval")) for at, ref in found}
    return {ref: capi.GetTypeAttributeValue(attribute) for ref, attribute in attributes.items() if attribute}


def _watch_copies(builder: Builder, function: int) -> Value:
    """Returns what `__hls_leave` needs to forget the function's slots."""
    mark = builder.call("__hls_enter", builder.integer_type(64), [])
    for parameter, type_ in _copied_parameters(function).items():
        size = capi.ABISizeOfType(builder.module.layout, type_)
        builder.call("__hls_slot", None, [Value(builder, parameter), builder.integer(64, size)])
    return mark


def _watch_stack(module: Module, function: int) -> None:
    slots = instructions(function, Op.ALLOCA)
    if not slots and (capi.IsDeclaration(function) or not _copied_parameters(function)):
        return
    mark = _watch_copies(Builder.at_start(module, function), function)
    for slot in slots:
        count = Value(Builder(module, slot), capi.GetOperand(slot, 0))
        capi.SetOperand(slot, 0, (count + 1).ref)  # as padding
        builder = Builder(module, capi.GetNextInstruction(slot))
        size = Value(builder, count.ref).resize(64) * capi.ABISizeOfType(module.layout, capi.GetAllocatedType(slot))
        builder.call("__hls_slot", None, [Value(builder, slot), size])
    for end in instructions(function, Op.RET):
        Builder(module, end).call("__hls_leave", None, [mark])


def _defined_variables(module: Module) -> list[int]:
    """Those of the program itself: not LLVM's, nor ones that are a library's as well."""
    own = (Linkage.EXTERNAL, Linkage.INTERNAL, Linkage.PRIVATE, Linkage.COMMON, Linkage.WEAK, Linkage.ONCE)
    variables = (ref for ref in module.variables() if capi.GetLinkage(ref) in own and not capi.IsDeclaration(ref))
    return [ref for ref in variables if not (capi.IsThreadLocal(ref) or name_of(ref).startswith(("llvm.", "_ZT")))]


def _list_variables(module: Module, name: str, tags: dict[int, int]) -> None:
    """Pad each one, and make a table of their regions."""
    word = capi.IntTypeInContext(module.context.ref, 64)
    cells = []
    for ref, tag in tags.items():
        size = capi.ABISizeOfType(module.layout, capi.GlobalGetValueType(ref))
        padded = module.add_variable(_struct(module, [capi.GetInitializer(ref), capi.ConstNull(word)]))
        capi.SetAlignment(padded, max(capi.GetAlignment(ref), 8))
        capi.ReplaceAllUsesWith(ref, padded)
        old_name = name_of(ref)
        capi.DeleteGlobal(ref)
        rename(padded, old_name)
        cells += [padded, capi.ConstInt(word, size, False), capi.ConstInt(word, tag, True)]
    table = module.add_variable(_struct(module, [*cells, capi.ConstNull(word)]))
    module.set_linkage(table, Linkage.EXTERNAL)
    rename(table, name)


def _struct(module: Module, fields: list[int]) -> int:
    return capi.ConstStructInContext(module.context.ref, (ctypes.c_int64 * len(fields))(*fields), len(fields), False)
