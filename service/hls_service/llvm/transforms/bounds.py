"""Bounds an address in terms of a function's integer arguments, from its loops' counters and the tests around it.

A bound holds whenever the access runs, if each argument that it names is at least 0. It reads loops as the source has
them, with the test first, so it works best right after `sroa`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from hls_service.llvm.ir import IR, NO_SIGNED_WRAP, Kind, Op, Predicate
from hls_service.llvm.loops import successors
from hls_service.llvm.nodes import Node, Nodes

MAX_ARGUMENT = 1 << 12  # unsigned arithmetic is only followed if it cannot wrap with arguments below this
_MAX_DEPTH = 24
_OPPOSITES = {
    Predicate.SLT: Predicate.SGE,
    Predicate.SGT: Predicate.SLE,
    Predicate.ULT: Predicate.UGE,
    Predicate.UGT: Predicate.ULE,
}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}


class Sum(dict[tuple[int, ...], int]):
    """A polynomial in values, each read as a signed number: the factor of each product."""

    @classmethod
    def of(cls, number: int = 0) -> Sum:
        return cls({(): number} if number else {})

    def __add__(self, other: Sum | int) -> Sum:
        total = Counter(self)
        total.update(Sum.of(other) if isinstance(other, int) else other)
        return Sum({product: factor for product, factor in total.items() if factor})

    def __mul__(self, other: Sum | int) -> Sum:
        terms = (Sum.of(other) if isinstance(other, int) else other).items()
        products = (Sum({tuple(sorted(one + two)): a * b}) for one, a in self.items() for two, b in terms)
        return sum(products, Sum())

    def __sub__(self, other: Sum | int) -> Sum:
        return self + other * -1

    @property
    def values_used(self) -> set[int]:
        return {value for product in self for value in product}

    @property
    def is_never_negative(self) -> bool:
        """If no value is."""
        return all(factor > 0 for factor in self.values())

    def extremes(self, limit: int) -> tuple[int, int]:
        """If each value is from 0 to `limit`."""
        terms, fixed = [factor * limit ** len(product) for product, factor in self.items() if product], self.get((), 0)
        return fixed + sum(min(it, 0) for it in terms), fixed + sum(max(it, 0) for it in terms)


class Bounds:
    def __init__(self, ir: IR, function: int) -> None:
        import networkx  # slow to import, and most workers never get here

        self.ir = ir
        first, end = ir.functions[["first_block", "end_block"]][function].item()
        self.graph = networkx.DiGraph((block, it) for block in range(first, end) for it in successors(ir, block))
        self.graph.add_node(first)
        self.dominator = {
            it: above for it, above in networkx.immediate_dominators(self.graph, first).items() if it != first
        }
        self._depths = {first: 0}
        for block in networkx.dfs_preorder_nodes(self.graph, first):
            self._depths[block] = self._depths[self.dominator[block]] + 1 if block != first else 0
        self.relied_on: set[int] = set()  # the arguments that must be from 0 to MAX_ARGUMENT for some sum to be right
        self._sums: dict[int, Sum] = {}
        self._nesting = 0
        self.nodes = Nodes(ir)
        self.node = self.nodes.__getitem__
        self._known_facts: dict[int, list[Sum]] = {}
        self._addresses: dict[int, tuple[int, Sum]] = {}

    def is_reached(self, block: int) -> bool:
        return block in self._depths

    def dominates(self, above: int, block: int | None) -> bool:
        while block is not None and block != above:
            block = self.dominator.get(block)
        return block is not None

    def address(self, pointer: int) -> tuple[int, Sum]:
        """What it is based on, and the bytes from there."""
        chain = []
        while pointer not in self._addresses and (node := self.node(pointer)).op == Op.GEP:
            chain.append(node)
            pointer = node.operands[0]
        base, offset = self._addresses.get(pointer, (pointer, Sum()))
        for node in reversed(chain):
            steps = zip(node.operands[1:], node.extras[1:], strict=True)
            offset = sum((self.sum_of(it) * step for it, step in steps), offset + node.detail)
            self._addresses[node.number] = base, offset
        return base, offset

    def sum_of(self, value: int) -> Sum:
        if value not in self._sums:
            self._sums[value] = itself = Sum({(value,): 1})  # which is always right, should the question come back
            self._nesting += 1
            found = self._expand(self.node(value)) if self._nesting < _MAX_DEPTH else None
            self._nesting -= 1
            self._sums[value] = itself if found is None or len(found) > 12 else found
        return self._sums[value]

    def _expand(self, node: Node) -> Sum | None:
        if node.op == Op.SCALAR:
            return Sum.of(node.signed)
        if node.kind != Kind.INTEGER or node.op not in (Op.ADD, Op.SUB, Op.MUL, Op.SHL, Op.SEXT, Op.ZEXT, Op.TRUNC):
            return None
        first, last = self.sum_of(node.operands[0]), self.sum_of(node.operands[-1])
        if node.op == Op.SHL:
            if last.values_used or not 0 <= last.get((), 0) < node.bits - 1:
                return None
            last = Sum.of(1 << last.get((), 0))
        exact = {Op.ADD: first + last, Op.SUB: first - last, Op.MUL: first * last, Op.SHL: first * last}.get(
            Op(node.op), first
        )
        is_exact = node.op == Op.SEXT or node.flags & NO_SIGNED_WRAP or self._fits(exact, node, node.op == Op.ZEXT)
        return exact if is_exact else None

    def _fits(self, exact: Sum, node: Node, is_unsigned: bool) -> bool:
        low, high = self.bound(exact, node.block, -1), self.bound(exact, node.block, 1)
        if low is None or high is None:
            return False
        limit = 1 << node.bits - 1
        if (
            fits := low.extremes(MAX_ARGUMENT)[0] >= (0 if is_unsigned else -limit)
            and high.extremes(MAX_ARGUMENT)[1] < limit
        ):
            self.relied_on |= low.values_used | high.values_used
        return fits

    def bound(self, total: Sum, block: int, side: int, depth: int = 0) -> Sum | None:
        """The most (`side` 1) or least (-1) that a sum can be in a block, in arguments alone."""
        inner = [it for it in total.values_used if self.node(it).op != Op.ARGUMENT]
        if not inner:
            return total
        value = max(inner, key=self._order)  # whose own bounds can only name earlier ones
        factor = Sum(
            {tuple(it for it in product if it != value): n for product, n in total.items() if value in product}
        )
        is_linear = all(product.count(value) <= 1 for product in total) and factor.values_used.isdisjoint(inner)
        sign = 1 if factor.is_never_negative else -1 if (factor * -1).is_never_negative else 0
        if is_linear and sign and depth < _MAX_DEPTH:
            self.relied_on |= factor.values_used
            for limit in self._limits(value, block, side * sign):
                return self.bound(total + factor * (limit - Sum({(value,): 1})), block, side, depth + 1)
        return None

    def _order(self, value: int) -> tuple[int, int]:
        return self._depths.get(self.node(value).block, -1), value

    def _limits(self, value: int, block: int, side: int) -> Iterator[Sum]:
        """Of one value, the likeliest to be tight first."""
        node = self.node(value)
        if node.op == Op.PHI and (start := self._start_of_counter(value, node, -side)) is not None:
            yield start
        yield from (self._last_step(value, limit, side) for limit in self._tested_limits(value, block, side))
        last = self.node(node.operands[-1]) if node.operands else node
        largest = None
        if node.op == Op.ZEXT and last.bits <= 16:
            largest = (1 << last.bits) - 1
        elif node.op in (Op.AND, Op.UREM) and last.op == Op.SCALAR and 0 < last.detail < 1 << node.bits - 1:
            largest = last.detail - (node.op == Op.UREM)
        if largest is not None:
            yield Sum.of(largest if side > 0 else 0)

    def _last_step(self, value: int, limit: Sum, side: int) -> Sum:
        """A counter that goes from 0 in steps of 8 while it is below 64 gets no further than 56."""
        node = self.node(value)
        is_counter = node.op == Op.PHI and len(node.operands) == len(set(node.operands)) == 2
        start = self._start_of_counter(value, node, side) if is_counter else None
        if start is None or (limit - start).values_used:
            return limit
        (following,) = (
            self.node(it) for it, to in zip(node.operands, node.extras, strict=True) if self.dominates(node.block, to)
        )
        step = abs(self.node(following.operands[1]).signed) or 1
        return start + side * ((limit - start).get((), 0) * side // step * step)

    def _tested_limits(self, value: int, block: int | None, side: int) -> Iterator[Sum]:
        while block is not None and block != self.node(value).block:
            for fact in self._facts(block):
                limit = fact * side + Sum({(value,): 1})
                if fact.get((value,)) == -side and all(
                    self._order(it) < self._order(value) for it in limit.values_used
                ):
                    yield limit
            block = self.dominator.get(block)

    def _start_of_counter(self, value: int, phi: Node, direction: int) -> Sum | None:
        """Its first value, if every trip moves it in this direction and it cannot wrap."""
        starts = [
            it for it, block in zip(phi.operands, phi.extras, strict=True) if not self.dominates(phi.block, block)
        ]
        for following in (self.node(it) for it in phi.operands if it not in starts):
            if following.op not in (Op.ADD, Op.SUB) or following.operands[0] != value:
                return None
            amount = self.node(following.operands[1])
            step = amount.signed * (1 if following.op == Op.ADD else -1)
            if amount.op != Op.SCALAR or step * direction < 0:
                return None
            if not following.flags & NO_SIGNED_WRAP and not self._cannot_wrap(value, following, step):
                return None
        return self.sum_of(starts[0]) if len(starts) == 1 < len(phi.operands) else None

    def _cannot_wrap(self, value: int, following: Node, step: int) -> bool:
        side = 1 if step > 0 else -1
        limit = next(self._tested_limits(value, following.block, side), None)
        if limit is None or (end := self.bound(limit + step, following.block, side)) is None:
            return False
        self.relied_on |= end.values_used
        return max(map(abs, end.extremes(MAX_ARGUMENT))) < 1 << following.bits - 1

    def _facts(self, block: int) -> list[Sum]:
        if block not in self._known_facts:
            self._known_facts[block] = []  # which is always right, should the question come back
            self._known_facts[block] = self._facts_on_entry(block)
        return self._known_facts[block]

    def _facts_on_entry(self, block: int) -> list[Sum]:
        """Sums that cannot be negative, because of the branch that leads here from outside any loop of its own."""
        before = [it for it in self.graph.predecessors(block) if not self.dominates(block, it)]
        branch = self.node(int(self.ir.blocks["end"][before[0]]) - 1) if len(before) == 1 else None
        if not branch or branch.op != Op.BR or len(set(branch.extras)) != 2:
            return []
        test = self.node(branch.operands[0])
        if test.op != Op.ICMP or test.detail not in _OPPOSITES or self.node(test.operands[0]).kind != Kind.INTEGER:
            return []
        holds = Predicate(test.detail) if branch.extras[0] == block else _OPPOSITES[Predicate(test.detail)]
        small, large = map(self.sum_of, test.operands[:: 1 if holds.name[1] == "L" else -1])
        ordered = large - small - (holds.name[2] == "T")
        if holds >= Predicate.SGT:
            return [ordered]
        least = self.bound(large, before[0], -1)  # then neither has its sign bit set
        if least is None or not least.is_never_negative:
            return []
        self.relied_on |= least.values_used
        return [ordered, small]
