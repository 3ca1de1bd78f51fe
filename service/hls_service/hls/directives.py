"""Carries out unroll and inline pragmas, and inlines the vendor types' operators, before any episode starts.

So they hold for every pass order and for the baseline. Passes touch only the functions that asked.
"""

from collections.abc import Iterator, Sequence

from hls_service.errors import InputError
from hls_service.hls.pragmas import INLINE, UNROLL, Inlining
from hls_service.llvm import capi
from hls_service.llvm.analysis import function_number
from hls_service.llvm.ir import IR, Op
from hls_service.llvm.loops import Loop, find_loops
from hls_service.llvm.module import Module, has_attribute, instructions, name_of, remove_attribute, users
from hls_service.llvm.own_actions import COMPLETELY
from hls_service.llvm.source import is_named, line_of
from hls_service.llvm.transforms.editing import function_of, latch_branches, run_where
from hls_service.llvm.transforms.unrolling import AS_DEMANDED, demand_unrolling, wants_unrolling
from hls_service.llvm.walk import walk
from hls_service.projects.project import Directive

_TIDY = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)"
_UNROLLING = f"function(sroa,instsimplify,simplifycfg,loop(loop-rotate),{AS_DEMANDED},simplifycfg)"
_MAX_ROUNDS = 3


def honour(module: Module, directives: Sequence[Directive] = ()) -> list[str]:
    """Returns a warning for each directive that names nothing."""
    modes = {function_of(call): Inlining(mode) for call, mode in _markers(module, INLINE)}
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
                demand_unrolling(module, latch_branches(ir, loop), factor)
    erase_markers(module)
    for function, mode in sorted(modes.items(), key=lambda pair: -pair[1]):
        _set_inlining(module, function, mode)
    run_where(module, f"cgscc(inline,{_TIDY})", _is_operator)
    # Unrolling a loop can give those inside it their trip counts.
    for _ in range(_MAX_ROUNDS if factors or directives else 0):
        run_where(module, _UNROLLING, lambda function: wants_unrolling(module, function))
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


def _inlining(directive: Directive) -> Inlining:
    return Inlining.OFF if directive.has("off") else Inlining.RECURSIVE if directive.has("recursive") else Inlining.ON


def _factor(directive: Directive) -> int:
    return 1 if directive.has("off") else int(dict(directive.options).get("factor", COMPLETELY))


def _loops_of(ir: IR, function: int) -> list[Loop]:
    number = function_number(ir, function)
    return find_loops(ir, number) if number >= 0 else []


def _innermost_loop(ir: IR, call: int) -> Loop | None:
    block = int((ir.blocks["ref"] == capi.GetInstructionParent(call)).argmax())
    return next((loop for loop in reversed(_loops_of(ir, function_of(call))) if block in loop.blocks), None)


def _labelled_loop(ir: IR, function: int, label: str) -> Loop | None:
    """clang names a block after each label, and the loop's header is the next."""
    loops = {loop.header: loop for loop in _loops_of(ir, function)}
    for block, ref in enumerate(ir.blocks["ref"].tolist()):
        if capi.GetBasicBlockParent(ref) == function and name_of(ref) == label:
            return loops.get(min((header for header in loops if header >= block), default=-1))
    return None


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
