"""A loop's values: which count its trips, and which follow from those."""

from collections import defaultdict
from collections.abc import Set
from functools import cached_property

from hls_service.hls.circuit import Circuit
from hls_service.hls.loop_facts.results import Counting
from hls_service.llvm.ir import READ_ONLY, Op, Predicate
from hls_service.llvm.linear import ONE, Linear, LinearNodes, added, is_constant
from hls_service.llvm.loops import Loop, successors

_CONTROL = -2  # stands for the way that a trip takes
_INCLUSIVE = (Predicate.UGT, Predicate.SGT, Predicate.ULE, Predicate.SLE)  # when counting up
_MAX_PERIOD = 64


class Body:
    def __init__(
        self, circuit: Circuit, nodes: LinearNodes, loop: Loop, inner: list[Loop], parent: "Body | None"
    ) -> None:
        self.circuit, self.nodes, self.loop, self.inner, self.parent = circuit, nodes, loop, inner, parent
        self.latch = loop.latches[0]
        own = loop.blocks.difference(*(it.blocks for it in inner))
        self.blocks = sorted(own, key=lambda block: (block != loop.header, block == self.latch, block))
        self.values = [value for block in self.blocks for value in nodes.in_block(block)]
        self.inner_values = [value for block in sorted(loop.blocks - own) for value in nodes.in_block(block)]
        self.starts: dict[int, int] = {}  # of each phi of the header
        self.nexts: dict[int, int] = {}
        for phi in (it for it in nodes.in_block(loop.header) if nodes[it].op == Op.PHI):
            for value, block in zip(nodes[phi].operands, nodes[phi].extras, strict=True):
                (self.nexts if block in loop.blocks else self.starts)[phi] = value
        steps = {phi: added(nodes.linear(value), {phi: -1}) for phi, value in self.nexts.items()}
        self.steps = {phi: step for phi, step in steps.items() if all(map(self.is_invariant, step))}  # of counters

    def is_invariant(self, value: int) -> bool:
        return value == ONE or self.nodes[value].block not in self.loop.blocks

    def is_affine(self, total: Linear) -> bool:
        return all(term in self.steps or self.is_invariant(term) for term in total)

    def stride(self, total: Linear) -> Linear:
        """What a trip adds to an affine sum."""
        result: Linear = {}
        for counter in total.keys() & self.steps:
            result = added(result, self.steps[counter], total[counter])
        return result

    def address(self, access: int) -> Linear:
        return self.nodes.linear(self.nodes[access].operands[-1])

    def with_op(self, *ops: Op) -> list[int]:
        return [value for value in self.values if self.nodes[value].op in ops]

    @cached_property
    def exits(self) -> list[tuple[int, int]]:
        """The edges that leave."""
        edges = ((block, it) for block in sorted(self.loop.blocks) for it in successors(self.nodes.ir, block))
        return [edge for edge in edges if edge[1] not in self.loop.blocks]

    @cached_property
    def known(self) -> set[int]:
        """The values that complete unrolling turns into constants, and the branches that it decides."""
        nodes = self.nodes
        known = {it for it in (*self.values, *self.inner_values) if self._can_fold(it)}
        branches = [it for it in known if nodes[it].op in (Op.BR, Op.SWITCH)]
        choices = {it for it in known if nodes[it].op == Op.PHI and it not in self.starts}
        users: dict[int, list[int]] = defaultdict(list)
        for value in known:
            for used in nodes[value].operands:
                users[used].append(value)
        for branch in (it for it in branches if nodes[it].block != self.latch):
            users[branch] += [_CONTROL]
        users[_CONTROL] += choices  # it does not ask which branch a phi depends on
        unknown = [it for it in users if it != _CONTROL and it not in known and not self._is_fixed(it)]
        while unknown:
            for user in users.pop(unknown.pop(), ()):
                known.discard(user)
                unknown.append(user)
        return known

    def _can_fold(self, value: int) -> bool:
        if (op := self.nodes[value].op) == Op.LOAD:
            return any(it != ONE and self.nodes[it].flags & READ_ONLY for it in self.address(value))
        return op not in (Op.STORE, Op.CALL, Op.ALLOCA)

    @cached_property
    def straightens(self) -> bool:
        """Whether complete unrolling leaves one block: it decides every branch, and works out every inner loop."""
        return self.known.issuperset([*self.with_op(Op.BR, Op.SWITCH), *self.inner_values])

    @cached_property
    def periodic(self) -> set[int]:
        """The known values that follow from a counter's low bits, which even partial unrolling tells."""
        found: set[int] = set()
        for value in (
            it for it in self.values if it in self.known and self.nodes[it].op != Op.PHI and self.nodes[it].operands
        ):
            node, last = self.nodes[value], self.nodes[self.nodes[value].operands[-1]]
            is_mask = node.op == Op.AND and last.op == Op.SCALAR and 0 <= last.detail < _MAX_PERIOD
            if is_mask or all(it in found or self._is_fixed(it) for it in node.operands):
                found.add(value)
        return found

    def becomes_wiring(self, value: int, known: Set[int]) -> bool:
        node = self.nodes[value]
        if node.op == Op.SELECT:
            return node.operands[0] in known
        return Op.SHL <= node.op <= Op.OR and node.operands[1] in known

    def _is_fixed(self, value: int) -> bool:
        node = self.nodes[value]
        return node.op == Op.ALLOCA or (node.block < 0 and node.op != Op.ARGUMENT)

    @cached_property
    def last_test(self) -> int:
        return self.nodes[self.nodes.in_block(self.latch)[-1]].operands[0]

    def counting(self) -> Counting:
        test, linear = self.nodes[self.last_test], self.nodes.linear
        gap = added(linear(test.operands[1]), linear(test.operands[0]), -1) if test.op == Op.ICMP else {}
        stride = self.stride(gap)
        if not (stride and self.is_affine(gap) and is_constant(stride)):
            return Counting(0, False, False, False, False)
        counters = gap.keys() & self.steps
        for counter in counters:
            gap = added(gap, added(linear(self.starts[counter]), {counter: -1}), gap[counter])
        around = self.around()
        terms = gap.keys() - {ONE}
        return Counting(
            0 if terms else _trips(gap.get(ONE, 0), -stride[ONE], test.detail),
            True,
            not around or all(map(around[-1].is_invariant, terms)),
            all(any(term in it.steps for it in around) for term in terms),
            counters <= self.known,
        )

    def around(self) -> list["Body"]:
        """From the inside out."""
        return [self.parent, *self.parent.around()] if self.parent else []


def _trips(gap: int, step: int, predicate: int) -> int:
    """Of a loop whose test, at its end, first finds this gap to the limit."""
    goes_past = predicate > Predicate.NE and (predicate in _INCLUSIVE) == (step > 0)
    return max(gap // step + 2 if goes_past else -(-gap // step) + 1, 0)
