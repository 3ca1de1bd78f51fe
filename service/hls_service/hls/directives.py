"""Carries out unroll and inline pragmas, and inlines the vendor types' operators, before any episode starts.

So they hold for every pass order and for the baseline. Passes touch only the functions that asked.
"""

import ctypes
from collections.abc import Callable, Iterator, Sequence

from hls_service.errors import InputError
from hls_service.hls.pragmas import COMPLETELY, INLINE, UNROLL, Inlining
from hls_service.llvm import capi
from hls_service.llvm.analysis import function_number
from hls_service.llvm.ir import IR, Op
from hls_service.llvm.loops import Loop, find_loops
from hls_service.llvm.module import Linkage, Module, has_attribute, instructions, name_of, remove_attribute, users
from hls_service.llvm.source import is_named, line_of
from hls_service.llvm.walk import walk
from hls_service.projects.project import Directive

_TIDY = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)"
# With no limit left, the unroller does only what a loop's metadata demands.
_UNROLL = "loop-unroll<no-partial;no-peeling;no-runtime;no-upperbound;full-unroll-max=0>"
_UNROLLING = f"function(sroa,instsimplify,simplifycfg,loop(loop-rotate),{_UNROLL},simplifycfg)"
_MAX_ROUNDS = 3
_HINT = "llvm.loop.unroll."


def honour(module: Module, directives: Sequence[Directive] = ()) -> list[str]:
    """Returns a warning for each directive that names nothing."""
    modes = {_function_of(call): Inlining(mode) for call, mode in _markers(module, INLINE)}
    factors, warnings = _markers(module, UNROLL), []
    if factors or directives:
        ir = walk(module)
        marked = [(_innermost_loop(ir, call), factor) for call, factor in factors]
        for directive in (it for it in directives if it.name in ("inline", "unroll")):
            functions = [ref for ref in module.functions() if is_named(name_of(ref), directive.function)]
            loops = [_labelled_loop(ir, function, directive.label) for function in functions]
            if directive.name == "inline":
                modes |= dict.fromkeys(functions, _inlining(directive))
            else:
                marked += [(loop, _factor(directive)) for loop in loops]
            if not (functions if directive.name == "inline" else any(loops)):
                place = "/".join(filter(None, (directive.function, directive.label)))
                warnings.append(f"the kernel has no {place}, so its {directive.name} directive does nothing.")
        for loop, factor in marked:
            if loop:
                _demand_unrolling(module, ir.values["ref"][ir.blocks["end"][loop.latches] - 1].tolist(), factor)
    erase_markers(module)
    for function, mode in sorted(modes.items(), key=lambda pair: -pair[1]):
        _set_inlining(module, function, mode)
    _run_where(module, f"cgscc(inline,{_TIDY})", _is_operator)
    # Unrolling a loop can give those inside it their trip counts.
    for _ in range(_MAX_ROUNDS if factors or directives else 0):
        _run_where(module, _UNROLLING, lambda function: _wants_unrolling(module, function))
    module.run("globaldce")
    return warnings


def erase_markers(module: Module) -> None:
    for marker in filter(None, map(module.function, (UNROLL, INLINE))):
        for call in users(marker):
            capi.InstructionEraseFromParent(call)
        capi.DeleteFunction(marker)


def _markers(module: Module, name: str) -> list[tuple[int, int]]:
    """Each call, with its argument."""
    found = []
    for call in users(marker) if (marker := module.function(name)) else ():
        if not capi.IsAConstantInt(number := capi.GetOperand(call, 0)) or capi.ConstIntGetZExtValue(number) >> 31:
            raise InputError(f"{line_of(call)}: the factor of an unroll pragma must be a constant, and not negative.")
        found.append((call, capi.ConstIntGetZExtValue(number)))
    return found


def _function_of(instruction: int) -> int:
    return capi.GetBasicBlockParent(capi.GetInstructionParent(instruction))


def _inlining(directive: Directive) -> Inlining:
    return Inlining.OFF if directive.has("off") else Inlining.RECURSIVE if directive.has("recursive") else Inlining.ON


def _factor(directive: Directive) -> int:
    return 1 if directive.has("off") else int(dict(directive.options).get("factor", COMPLETELY))


def _loops_of(ir: IR, function: int) -> list[Loop]:
    number = function_number(ir, function)
    return find_loops(ir, number) if number >= 0 else []


def _innermost_loop(ir: IR, call: int) -> Loop | None:
    block = int((ir.blocks["ref"] == capi.GetInstructionParent(call)).argmax())
    return next((loop for loop in reversed(_loops_of(ir, _function_of(call))) if block in loop.blocks), None)


def _labelled_loop(ir: IR, function: int, label: str) -> Loop | None:
    """clang names a block after each label, and the loop's header is the next."""
    loops = {loop.header: loop for loop in _loops_of(ir, function)}
    for block, ref in enumerate(ir.blocks["ref"].tolist()):
        if capi.GetBasicBlockParent(ref) == function and name_of(ref) == label:
            return loops.get(min((header for header in loops if header >= block), default=-1))
    return None


def _loop_kind(module: Module) -> int:
    return capi.GetMDKindIDInContext(module.context.ref, b"llvm.loop", 9)


def _loop_properties(module: Module, branch: int) -> list[int]:
    node = capi.GetMetadata(branch, _loop_kind(module))
    return _operands(node)[1:] if node else []


def _operands(node: int) -> list[int]:
    operands = (ctypes.c_int64 * capi.GetMDNodeNumOperands(node))()
    capi.GetMDNodeOperands(node, operands)
    return list(operands)


def _property_name(node: int) -> str:
    first, length = next(iter(_operands(node)), 0), ctypes.c_uint32()
    text = capi.GetMDString(first, ctypes.byref(length)) if first else 0
    return ctypes.string_at(text, length.value).decode() if text else ""


def _demand_unrolling(module: Module, branches: list[int], factor: int) -> None:
    context = module.context.ref

    def node(parts: list[int]) -> int:
        return capi.MDNodeInContext2(context, (ctypes.c_int64 * len(parts))(*parts), len(parts))

    name = (_HINT + {COMPLETELY: "full", 1: "disable"}.get(factor, "count")).encode()
    count = capi.ValueAsMetadata(capi.ConstInt(capi.IntTypeInContext(context, 32), factor, False))
    demand = node([capi.MDStringInContext2(context, name, len(name)), *([count] if factor > 1 else [])])
    kept = [it for it in _loop_properties(module, branches[0]) if not _property_name(it).startswith(_HINT)]
    itself = capi.TemporaryMDNode(context, None, 0)
    identity = capi.MetadataAsValue(context, node([itself, *map(capi.ValueAsMetadata, kept), demand]))
    capi.MetadataReplaceAllUsesWith(itself, capi.ValueAsMetadata(identity))
    for branch in branches:
        capi.SetMetadata(branch, _loop_kind(module), identity)


def _wants_unrolling(module: Module, function: int) -> bool:
    properties = (it for branch in instructions(function, Op.BR) for it in _loop_properties(module, branch))
    return any(_property_name(it) in (f"{_HINT}full", f"{_HINT}count") for it in properties)


def _set_inlining(module: Module, function: int, mode: Inlining) -> None:
    for ref in _with_callees(function) if mode == Inlining.RECURSIVE else [function]:
        if mode == Inlining.OFF:
            remove_attribute(ref, "alwaysinline")
            module.add_attribute(ref, "noinline")
        elif ref == function or not has_attribute(ref, "noinline"):
            remove_attribute(ref, "noinline")
            module.add_attribute(ref, "alwaysinline")


def _with_callees(root: int) -> Iterator[int]:
    found = [root]
    for function in found:  # which grows
        yield function
        callees = map(capi.GetCalledValue, instructions(function, Op.CALL))
        found += {ref for ref in callees if capi.IsAFunction(ref) and not capi.IsDeclaration(ref)}.difference(found)


def _is_operator(function: int) -> bool:
    """Of our vendor headers, which have no source lines."""
    return has_attribute(function, "alwaysinline") and not capi.GetSubprogram(function)


def _run_where(module: Module, pipeline: str, is_wanted: Callable[[int], bool]) -> None:
    """Passes skip a function that is `optnone`, and inline into it only what must be inlined."""
    linkages = {ref: capi.GetLinkage(ref) for ref in module.functions() if not capi.IsDeclaration(ref)}
    for function in linkages:
        # The unroller would leave a loop alone that has the only call of an internal function.
        capi.SetLinkage(function, Linkage.EXTERNAL)
        if not is_wanted(function):
            module.add_attribute(function, "optnone")
    module.run(pipeline)
    for function, linkage in linkages.items():
        capi.SetLinkage(function, linkage)
        remove_attribute(function, "optnone")
