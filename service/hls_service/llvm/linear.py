"""Numbers and addresses as sums of other values, each with a constant factor."""

from hls_service.llvm.ir import IR, Op
from hls_service.llvm.nodes import Node, Nodes

ONE = -1  # stands for the constant term
Linear = dict[int, int]  # the factor of each value

CASTS = (Op.TRUNC, Op.ZEXT, Op.SEXT, Op.FREEZE)

_MAX_DEPTH = 12


class LinearNodes(Nodes):
    """Sums are exact modulo 2**`exact_bits`. With 0 they ignore wrapping, which is good enough for an estimate."""

    def __init__(self, ir: IR, exact_bits: int = 0) -> None:
        super().__init__(ir)
        self._exact_bits = exact_bits
        self._sums: dict[int, Linear] = {}

    def linear(self, number: int, depth: int = 0) -> Linear:
        if number not in self._sums:
            parts = self._parts(self[number]) if depth < _MAX_DEPTH else None
            total = {number: 1} if parts is None else {}
            for part, factor in parts or ():
                total = added(total, {ONE: 1} if part == ONE else self.linear(part, depth + 1), factor)
            self._sums[number] = total
        return self._sums[number]

    def _parts(self, node: Node) -> list[tuple[int, int]] | None:
        if node.op == Op.SCALAR:
            return [(ONE, node.signed)]
        if node.bits < self._exact_bits:
            return None
        if node.op in CASTS:
            return [(node.operands[0], 1)] if self[node.operands[0]].bits >= self._exact_bits else None
        if node.op == Op.GEP:
            return [(node.operands[0], 1), (ONE, node.detail), *zip(node.operands[1:], node.extras[1:], strict=True)]
        if node.op in (Op.ADD, Op.SUB) or (node.op == Op.OR and node.flags):
            return [(node.operands[0], 1), (node.operands[1], -1 if node.op == Op.SUB else 1)]
        if node.op in (Op.MUL, Op.SHL) and (by := self[node.operands[1]]).op == Op.SCALAR:
            return [(node.operands[0], by.signed if node.op == Op.MUL else 1 << (by.detail & 63))]
        return None


def added(one: Linear, other: Linear, factor: int = 1) -> Linear:
    total = {term: one.get(term, 0) + factor * other.get(term, 0) for term in (*one, *other)}
    return {term: amount for term, amount in total.items() if amount}


def is_constant(total: Linear) -> bool:
    return total.keys() <= {ONE}
