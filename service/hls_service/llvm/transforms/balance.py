"""Regroups chains of one integer operation into trees, with the operands that come last nearest the root."""

import heapq

from hls_service.llvm import capi
from hls_service.llvm.builder import Builder, Value
from hls_service.llvm.ir import Kind, Op
from hls_service.llvm.module import Module, name_of
from hls_service.llvm.transforms.editing import extreme_of
from hls_service.llvm.transforms.selects import balance_selects
from hls_service.llvm.walk import walk

_ASSOCIATIVE = (Op.ADD, Op.MUL, Op.AND, Op.OR, Op.XOR)
# Rough times in quarters of a cycle. They only decide the grouping.
_TIMES = {
    **{Op.ADD: 2, Op.SUB: 2, Op.AND: 1, Op.OR: 1, Op.XOR: 1, Op.ICMP: 2, Op.SELECT: 1, Op.MUL: 4, Op.GEP: 4},
    **{Op.LOAD: 8, Op.CALL: 4, **dict.fromkeys((Op.UDIV, Op.SDIV, Op.UREM, Op.SREM), 128)},
}
_BETWEEN_ACCESSES = 2  # two ports take one each in a cycle


def balance(module: Module) -> None:
    """Sums, products, bitwise logic, minima and maxima, and then chains of `select`s."""
    ir = walk(module)
    rows, operands = ir.values.tolist(), ir.operands["value"].tolist()
    refs = [row[-1] for row in rows]
    for first, end, *_ in ir.blocks.tolist():
        ready: dict[int, int] = {}
        operations: dict[int, tuple[int, int]] = {}  # the opcode, and which function a call calls
        trees: dict[int, list[int]] = {}  # for each root so far, its leaves
        inner: dict[int, list[int]] = {}  # and its operations, each after those that it uses
        next_access = 0
        for index in range(first, end):
            op, kind, _, start, count, _, callee, *_ = rows[index]
            used = operands[start : start + count - (op == Op.CALL)] if op != Op.PHI else []
            begins = max((ready.get(it, 0) for it in used), default=0)
            if op in (Op.LOAD, Op.STORE):
                begins, next_access = max(begins, next_access), next_access + _BETWEEN_ACCESSES
            ready[index] = begins + _TIMES.get(op, 0)
            if kind == Kind.INTEGER and (op in _ASSOCIATIVE or (op == Op.CALL and extreme_of(refs[index]))):
                operations[index] = own = op, callee * (op == Op.CALL)
                parts = [it if it in trees and operations[it] == own and rows[it][-2] == 1 else None for it in used]
                trees[index], inner[index] = [], []
                for part, leaf in zip(parts, used, strict=True):
                    trees[index] = _joined(trees[index], [leaf] if part is None else trees.pop(part))
                    inner[index] = _joined(inner[index], [] if part is None else inner.pop(part))
                inner[index].append(index)
        for root, leaves in trees.items():
            if len(leaves) > 2:
                times = [(ready.get(leaf, 0), refs[leaf]) for leaf in leaves]
                refs[root] = _rebuild(
                    module, Op(rows[root][0]), [refs[it] for it in sorted(inner[root])], times, ready[root]
                )
    balance_selects(module)


def _joined(one: list[int], other: list[int]) -> list[int]:
    """In the longer one, so that a long chain takes linear time."""
    longer, shorter = (one, other) if len(one) >= len(other) else (other, one)
    longer += shorter
    return longer


def _rebuild(module: Module, op: Op, old: list[int], leaves: list[tuple[int, int]], before: int) -> int:
    """Returns the root. The new operations promise nothing about overflow, since their sums are other ones."""
    times = sorted(time for time, _ in leaves)
    while len(times) > 1:
        heapq.heappop(times)
        heapq.heapreplace(times, times[0] + _TIMES[op])
    if times[0] >= before:
        return old[-1]
    builder = Builder(module, old[-1])
    waiting = sorted((time, order, ref) for order, (time, ref) in enumerate(leaves))
    for order in range(len(leaves), 2 * len(leaves) - 1):
        (_, _, early), (time, _, late) = heapq.heappop(waiting), heapq.heappop(waiting)
        x, y = Value(builder, late), Value(builder, early)
        both = builder.call(name_of(capi.GetCalledValue(old[-1])), x.type, [x, y]) if op == Op.CALL else x.binary(op, y)
        heapq.heappush(waiting, (time + _TIMES[op], order, both.ref))
    root = waiting[0][2]
    capi.ReplaceAllUsesWith(old[-1], root)
    for instruction in reversed(old):
        capi.InstructionEraseFromParent(instruction)
    return root
