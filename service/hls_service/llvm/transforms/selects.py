"""Shortens the way through `select`s. One takes most of a cycle, so a chain of them takes a cycle each."""

from hls_service.llvm import capi
from hls_service.llvm.builder import Builder, Value
from hls_service.llvm.ir import Kind, Op, Predicate
from hls_service.llvm.module import Module
from hls_service.llvm.nodes import Node, Nodes
from hls_service.llvm.transforms.editing import blocks_at, extreme_of, function_of, run_where
from hls_service.llvm.walk import walk

_IF_TRUE, _IF_FALSE = 1, 2  # a select's operands
# The comparison, and whether the second operand wins if it holds. Of two that would do, these are the faster.
_EXTREMES = {
    "smax": (Predicate.SGT, False),
    "smin": (Predicate.SGT, True),
    "umax": (Predicate.ULT, True),
    "umin": (Predicate.ULT, False),
}


def balance_selects(module: Module) -> None:
    """`a ? x : b ? y : c ? z : w` becomes `a | b ? (a ? x : y) : (c ? z : w)`."""
    nodes, done = Nodes(walk(module)), set[int]()
    for root in reversed(nodes.having(Op.SELECT)):
        if root.number not in done and _is_plain(root):
            chains = {side: _chain(nodes, root, side) for side in (_IF_TRUE, _IF_FALSE)}
            side, chain = max(chains.items(), key=lambda it: len(it[1]))
            if len(chain) > 2:
                done.update(node.number for node in chain)
                _rebuild(module, [node.ref for node in chain], side)


def _is_plain(select: Node) -> bool:
    return select.op == Op.SELECT and select.kind != Kind.VECTOR and select.bits > 1


def _chain(nodes: Nodes, root: Node, side: int) -> list[Node]:
    chain = [root]
    while _is_plain(inner := nodes[chain[-1].operands[side]]) and inner.uses == 1:
        if inner.block != chain[0].block or inner.number >= chain[-1].number:
            break
        chain.append(inner)
    return chain


def _rebuild(module: Module, chain: list[int], side: int) -> None:
    builder = Builder(module, chain[0])
    selects = [builder.operands(ref, 3) for ref in chain]
    # A later condition may be poison where an earlier one has decided.
    conditions = [it[0].frozen() for it in selects]
    choices = [*(it[_IF_TRUE + _IF_FALSE - side] for it in selects), selects[-1][side]]

    def decides(first: int, end: int) -> Value:
        if end - first == 1:
            return conditions[first]
        middle = (first + end) // 2
        return decides(first, middle).binary(Op.OR if side == _IF_FALSE else Op.AND, decides(middle, end))

    def chosen(first: int, end: int) -> Value:
        if end - first == 1:
            return choices[first]
        middle = (first + end) // 2
        early, late = chosen(first, middle), chosen(middle, end)
        return decides(first, middle).select(*((early, late) if side == _IF_FALSE else (late, early)))

    builder.replace(chosen(0, len(choices)))
    for ref in chain[1:]:
        capi.InstructionEraseFromParent(ref)


def mask_selects(module: Module, place: str) -> None:
    """Chooses with `and` and `xor`, which fit in the comparison's cycle. `instcombine` would undo it."""
    nodes, changed = Nodes(walk(module)), set()
    for node in (it for block in blocks_at(module, nodes.ir, place) for it in nodes.body(block)):
        extreme = extreme_of(node.ref) if node.op == Op.CALL else None
        if node.kind != Kind.INTEGER or node.bits not in (1, 8, 16, 32, 64) or not (extreme or node.op == Op.SELECT):
            continue
        builder = Builder(module, node.ref)
        if extreme:
            x, y = (it.frozen() for it in builder.operands(node.ref, 2))
            predicate, second_wins = _EXTREMES[extreme]
            result: Value | None = _masked(x.compare(predicate, y), *((y, x) if second_wins else (x, y)))
        else:
            result = _masked(*builder.operands(node.ref, 3))
        if result:
            changed.add(function_of(node.ref))
            builder.replace(result)
    if changed:
        run_where(module, "function(instsimplify)", changed.__contains__)


def _masked(condition: Value, if_true: Value, if_false: Value) -> Value | None:
    if if_true.bits == 1:  # only `and` and `or` of single bits are fast
        if if_true.constant == 1:
            return condition | if_false.frozen()
        return condition & if_true.frozen() if if_false.constant == 0 else None
    if_false = if_false.frozen()
    return if_false ^ (if_true.frozen() ^ if_false) & condition.resize(if_true.bits, signed=True)
