"""The three stages of a compilation under some choices: -Oz, the code generator, and the assembler."""

from hls_service.cpu.as_clang import expand_library_calls, reverse_constructors, with_init_arrays
from hls_service.cpu.choices import IN_OZ, OZ, Chosen
from hls_service.cpu.gate import following
from hls_service.cpu.pipelines import clang_pipeline
from hls_service.cpu.targets import AARCH64, Target
from hls_service.cpu.unwind import share_unwind_records
from hls_service.gcc.listing import as_bytes, as_text
from hls_service.llvm import capi
from hls_service.llvm.module import (
    FUNCTION_INDEX,
    Context,
    Linkage,
    Module,
    has_attribute,
    instructions,
    name_of,
    remove_attribute,
    target_machine,
)
from hls_service.llvm.names import OPCODES
from hls_service.llvm.transforms.editing import set_option

_STATIC, _POSITION_INDEPENDENT = 1, 2  # of `LLVMRelocMode`
_INLINE_ASSEMBLY = 23  # of `LLVMValueKind`
_FEATURES = b"target-features"


def run_oz(module: Module, target: Target, chosen: Chosen) -> None:
    _choose_inlining(module, chosen)
    with following(module, chosen):
        module.run(clang_pipeline(OZ, target))
    for name in chosen.mentioned():
        if IN_OZ[name].then:
            with following(module, chosen, only=name):
                module.run(f"function({IN_OZ[name].then})")


def _choose_inlining(module: Module, chosen: Chosen) -> None:
    defined = _definitions(module)
    # Forced inlining does not ask whether the caller may use the callee's instructions.
    are_alike = (
        len({capi.GetStringAttributeAtIndex(ref, FUNCTION_INDEX, _FEATURES, len(_FEATURES)) for ref in defined}) == 1
    )
    for ref, name in defined.items():
        if has_attribute(ref, "noinline") or has_attribute(ref, "alwaysinline"):
            continue
        linkage = capi.GetLinkage(ref)
        if chosen.holds("inline-never", name) and linkage in (Linkage.INTERNAL, Linkage.EXTERNAL, Linkage.ONCE):
            module.add_attribute(ref, "noinline")
        elif chosen.holds("inline-always", name) and linkage in (Linkage.INTERNAL, Linkage.ONCE) and are_alike:
            module.add_attribute(ref, "alwaysinline")


def _definitions(module: Module) -> dict[int, str]:
    return {ref: name_of(ref) for ref in module.functions() if not capi.IsDeclaration(ref)}


def generate_code(module: Module, target: Target, chosen: Chosen) -> str:
    """Assembly, with the comments that give each block's depth in loops. It uses up the module."""
    for ref, name in _definitions(module).items():
        if chosen.holds("for-speed", name):
            remove_attribute(ref, "minsize")
        if chosen.holds("no-outline", name) or not has_attribute(ref, "minsize"):
            module.set_attribute(ref, "nooutline")
        if chosen.holds("no-jump-tables", name):
            module.set_attribute(ref, "no-jump-tables", "true")
        if chosen.holds("frame-pointer", name) and not _has_assembly(ref):  # which may use that register
            module.set_attribute(ref, "frame-pointer", "all")
    expand_library_calls(module, target)
    reverse_constructors(module)
    relocation = _POSITION_INDEPENDENT if module.has_flag("PIC Level") else _STATIC
    machine = target_machine(module.triple, target.processor, "", relocation)
    capi.SetTargetMachineAsmVerbosity(machine, True)
    # AArch64 outlines at -Oz by default, and once the option has been set there is no way back to that.
    set_option("enable-machine-outliner", "always" if "outline" in chosen or target == AARCH64 else "never")
    with following(module, chosen):
        assembly = with_init_arrays(as_text(module.emit(machine, as_object=False)))
    return share_unwind_records(assembly, target) if "share-unwind" in chosen else assembly


def _has_assembly(function: int) -> bool:
    calls = (call for opcode in ("Call", "CallBr", "Invoke") for call in instructions(function, OPCODES[opcode]))
    return any(capi.GetValueKind(capi.GetCalledValue(call)) == _INLINE_ASSEMBLY for call in calls)


def assemble(assembly: str, target: Target) -> bytes:
    text, features = as_bytes(assembly), "+all" if target == AARCH64 else ""
    with Context() as context:
        module = context.parse(b"")
        module.set_default_target(target.triple)
        capi.SetModuleInlineAsm2(module.ref, text, len(text))
        return module.emit(
            target_machine(target.triple, target.processor, features, _POSITION_INDEPENDENT), as_object=True
        )
