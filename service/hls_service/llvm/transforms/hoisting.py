"""Checks on each trip of a loop that its stores miss its later loads, and then does those loads first.

`overlap.py` checks once, but has to bound every address of a function. This needs only the addresses of one trip, so it
works with any indices, and within one array. If the check fails, the trip goes on as it was.
"""

from collections.abc import Hashable, Iterable
from functools import reduce
from typing import NamedTuple

from hls_service.llvm import capi
from hls_service.llvm.builder import Builder, Value
from hls_service.llvm.ir import Op
from hls_service.llvm.module import Module, users
from hls_service.llvm.nodes import Node, Nodes
from hls_service.llvm.transforms.accesses import Access, Accesses, is_barrier, may_overlap
from hls_service.llvm.transforms.editing import body_of, loops_at, move_before
from hls_service.llvm.walk import walk

_MAX_CHECKS = 12  # in a block
_MAX_INSTRUCTIONS = 1500


class _Check(NamedTuple):
    """Two families of accesses meet only if the load's lies from `low` to `high` bytes past the store's."""

    store: Access
    load: Access
    low: int
    high: int


class _Plan(NamedTuple):
    body: list[Node]  # without phis and the branch
    loads: list[Node]
    checks: list[_Check]


def check_addresses(module: Module, place: str) -> None:
    nodes = Nodes(walk(module))
    blocks = sorted({block for loop, inner in loops_at(module, nodes.ir, place) if not inner for block in loop.blocks})
    accesses = Accesses(module, nodes)
    for plan in [_plan(nodes, accesses, block) for block in blocks]:
        if plan.loads:
            _add_fast_way(module, plan)


def _plan(nodes: Nodes, accesses: Accesses, block: int) -> _Plan:
    body = [node for node in nodes.body(block)[:-1] if node.op != Op.PHI]
    if len(body) > _MAX_INSTRUCTIONS or any(map(is_barrier, body)):
        return _Plan(body, [], [])
    late: set[int] = set()  # what may depend on a store of this trip, and so cannot be part of a check
    stores: list[Access] = []
    checks: dict[Hashable, _Check] = {}
    loads = []
    for node in body:
        if node.op == Op.STORE:
            stores.append(accesses.of(node))
        elif not late.isdisjoint(node.operands):
            late.add(node.number)
        elif node.op == Op.LOAD:
            load = accesses.of(node)
            if passed := [store for store in stores if may_overlap(store, load)]:
                late.add(node.number)
                can_check = all(it.family != load.family and it.node.operands[1] not in late for it in passed)
                if can_check and len(more := _with_checks(checks, passed, load)) <= _MAX_CHECKS:
                    checks = more
                    loads.append(node)
    return _Plan(body, loads, list(checks.values()))


def _with_checks(checks: dict[Hashable, _Check], stores: list[Access], load: Access) -> dict[Hashable, _Check]:
    checks = dict(checks)
    for store in stores:
        new = _Check(store, load, store.start - load.end + 1, store.end - load.start - 1)
        old = checks.get((store.family, load.family), new)
        checks[store.family, load.family] = old._replace(low=min(old.low, new.low), high=max(old.high, new.high))
    return checks


def _with_inputs(body: list[Node], wanted: Iterable[int]) -> list[Node]:
    """Those of a block's instructions that some values need, in their order."""
    needed = set(wanted)
    for node in reversed(body):
        if node.number in needed:
            needed.update(node.operands)
    return [node for node in body if node.number in needed]


def _add_fast_way(module: Module, plan: _Plan) -> None:
    addresses = (access.node.operands[-1] for check in plan.checks for access in (check.store, check.load))
    shared = _with_inputs(plan.body, addresses)
    first = _with_inputs(plan.body, (load.number for load in plan.loads))
    in_head = {node.ref for node in shared}
    slow_order, fast_order = (
        [ref for ref in dict.fromkeys(node.ref for node in order) if ref not in in_head]
        for order in (plan.body, first + plan.body)
    )
    tail = capi.GetInstructionParent(plan.body[0].ref)
    head, fast, slow = _fork_before(module, tail)
    choice = capi.GetBasicBlockTerminator(head)
    move_before(module, [*filter(capi.IsAPHINode, body_of(tail)), *(node.ref for node in shared)], choice)
    builder = Builder(module, choice)
    capi.SetOperand(choice, 0, reduce(Value.__and__, (_misses(builder, check) for check in plan.checks)).ref)
    move_before(module, slow_order, capi.GetBasicBlockTerminator(slow))
    copies = _copy_before(module, fast_order, capi.GetBasicBlockTerminator(fast))
    for ref in slow_order:
        if outside := [user for user in users(ref) if user not in copies]:
            either = Builder.after_phis(module, tail).phi(capi.TypeOf(ref))
            for user in outside:
                _replace_operands(user, {ref: either.ref})
            either.add_input(Value(builder, copies[ref]), fast)
            either.add_input(Value(builder, ref), slow)


def _fork_before(module: Module, tail: int) -> tuple[int, int, int]:
    """Whatever led to a block now leads to a head, which chooses one of two empty blocks that lead there."""
    context, builder = module.context.ref, module.context.builder
    head, fast, slow = (capi.InsertBasicBlockInContext(context, tail, b"") for _ in range(3))
    for branch in users(tail):
        _replace_operands(branch, {tail: head})
    capi.SetCurrentDebugLocation2(builder, 0)
    capi.PositionBuilderAtEnd(builder, head)
    capi.BuildCondBr(builder, capi.ConstNull(capi.IntTypeInContext(context, 1)), fast, slow)
    for way in (fast, slow):
        capi.PositionBuilderAtEnd(builder, way)
        capi.BuildBr(builder, tail)
    return head, fast, slow


def _misses(builder: Builder, check: _Check) -> Value:
    distance = check.load.pointer_to(builder, 0).address() - check.store.pointer_to(builder, check.low).address()
    return distance > check.high - check.low


def _copy_before(module: Module, originals: list[int], before: int) -> dict[int, int]:
    builder, copies = module.context.builder, {}
    capi.PositionBuilderBefore(builder, before)
    capi.SetCurrentDebugLocation2(builder, 0)  # so that each keeps its own line
    for ref in originals:
        copies[ref] = capi.InstructionClone(ref)
        _replace_operands(copies[ref], copies)
        capi.InsertIntoBuilder(builder, copies[ref])
    return copies


def _replace_operands(instruction: int, replacements: dict[int, int]) -> None:
    for at in range(capi.GetNumOperands(instruction)):
        if new := replacements.get(capi.GetOperand(instruction, at)):
            capi.SetOperand(instruction, at, new)
