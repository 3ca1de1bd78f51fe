"""Does both sides of a short `if` and chooses between the results, so that one block can overlap their work.

A load or store that the branch guarded goes to a spare variable when its side is not taken.
"""

from collections import Counter

from hls_service.llvm import capi
from hls_service.llvm.builder import Builder, Value
from hls_service.llvm.ir import IR, Op, TypeKind
from hls_service.llvm.loops import successors
from hls_service.llvm.module import Module, attribute_kind
from hls_service.llvm.transforms.editing import (
    blocks_at,
    body_of,
    function_of,
    is_pure_intrinsic,
    move_before,
    run_where,
    spare_place,
)
from hls_service.llvm.walk import walk

_MAX_ROUNDS = 32  # of nested ifs
_DIVISIONS = (Op.UDIV, Op.SDIV, Op.UREM, Op.SREM)
_HARMLESS = {
    *(op for op in Op if Op.ADD <= op <= Op.XOR or Op.GEP <= op <= Op.FCMP),
    *(Op.SELECT, Op.EXTRACTVALUE, Op.INSERTVALUE, Op.FNEG, Op.FREEZE),
}.difference(_DIVISIONS)
_SLOW = {Op.FDIV: 16, Op.FREM: 64, Op.FADD: 4, Op.FSUB: 4, Op.FMUL: 4}  # what each counts as
_PROMISES = (b"noundef", b"range", b"nonnull", b"align", b"tbaa", b"invariant.load", b"alias.scope", b"noalias")
_RETURNED = 0  # where a call's result has its attributes


def if_convert(module: Module, place: str, size: int) -> None:
    """Where the two sides have at most `size` instructions together, in a loop or everywhere."""
    for _ in range(_MAX_ROUNDS):
        ir = walk(module)
        blocks = blocks_at(module, ir, place)
        targets = [successors(ir, block) for block in range(len(ir.blocks))]
        entries = Counter(target for ways in targets for target in ways)
        changed = {_convert(module, ir, block, targets, entries, size) for block in blocks} - {0}
        if not changed:
            return
        run_where(module, f"function(simplifycfg<bonus-inst-threshold={max(size // 4, 1)}>)", changed.__contains__)


def _convert(module: Module, ir: IR, block: int, targets: list[list[int]], entries: Counter[int], size: int) -> int:
    """Returns the function if it has changed, or 0."""
    ways, branch = targets[block], int(ir.values["ref"][ir.blocks["end"][block] - 1])
    if len(set(ways)) != 2 or capi.GetInstructionOpcode(branch) != Op.BR:
        return 0
    sides = [way if entries[way] == 1 and len(targets[way]) == 1 else None for way in ways]
    for taken in (sides, [sides[0], None], [None, sides[1]]):
        joins = {way if side is None else targets[side][0] for way, side in zip(ways, taken, strict=True)}
        if len(joins) == 1:
            break
    else:
        return 0
    refs = ir.blocks["ref"]
    bodies = [[] if side is None else body_of(int(refs[side]))[:-1] for side in taken]
    if block in joins or sum(_cost(module, it) for body in bodies for it in body) > size:
        return 0
    condition = capi.GetOperand(branch, 0)
    for is_true, body in zip((True, False), bodies, strict=True):
        _speculate(module, body, branch, condition, is_true)
    origins = [int(refs[block if side is None else side]) for side in taken]
    builder = Builder(module, branch)
    for phi in filter(capi.IsAPHINode, body_of(int(refs[joins.pop()]))):
        incoming = [capi.GetIncomingBlock(phi, at) for at in range(capi.GetNumOperands(phi))]
        positions = [incoming.index(origin) for origin in origins]
        if_true, if_false = (Value(builder, capi.GetOperand(phi, at)) for at in positions)
        chosen = if_true if if_true.ref == if_false.ref else Value(builder, condition).select(if_true, if_false)
        for at in positions:
            capi.SetOperand(phi, at, chosen.ref)
    capi.SetOperand(branch, 0, builder.integer(1, taken[0] is not None).ref)  # by a side, which may close a loop
    return function_of(branch)


def _cost(module: Module, instruction: int) -> float:
    op = capi.GetInstructionOpcode(instruction)
    if op in (Op.LOAD, Op.STORE):
        moved = capi.GetOperand(instruction, 0) if op == Op.STORE else instruction
        fits = capi.ABISizeOfType(module.layout, capi.TypeOf(moved)) <= 64 and capi.GetAlignment(instruction) <= 64
        return 2 if fits and not (capi.GetVolatile(instruction) or capi.GetOrdering(instruction)) else float("inf")
    if op == Op.CALL:
        is_integer = capi.GetTypeKind(capi.TypeOf(instruction)) == TypeKind.INTEGER
        return 2 if is_integer and is_pure_intrinsic(instruction) else float("inf")
    return _SLOW.get(op, 1) if op in _HARMLESS else float("inf")


def _speculate(module: Module, body: list[int], branch: int, condition: int, is_true: bool) -> None:
    accesses = (it for it in body_of(capi.GetInstructionParent(branch)) if capi.IsALoadInst(it))
    readable = {(capi.GetOperand(it, 0), capi.TypeOf(it), capi.GetAlignment(it)) for it in accesses}
    move_before(module, body, branch)
    for instruction in body:
        op = capi.GetInstructionOpcode(instruction)
        if op == Op.CALL:
            capi.RemoveCallSiteEnumAttribute(instruction, _RETURNED, attribute_kind("noundef"))
        if op not in (Op.LOAD, Op.STORE):
            continue
        for name in _PROMISES:
            capi.SetMetadata(instruction, capi.GetMDKindIDInContext(module.context.ref, name, len(name)), 0)
        address = capi.GetOperand(instruction, op == Op.STORE)
        if op == Op.STORE or (address, capi.TypeOf(instruction), capi.GetAlignment(instruction)) not in readable:
            builder = Builder(module, instruction)
            real, spare = Value(builder, address), Value(builder, spare_place(module))
            guarded = Value(builder, condition).select(*((real, spare) if is_true else (spare, real)))
            capi.SetOperand(instruction, op == Op.STORE, guarded.ref)
