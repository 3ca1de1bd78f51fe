"""The scheduled IR as Python objects, for code that writes text and so gains nothing from arrays."""

from dataclasses import dataclass
from typing import NamedTuple

from hls_service.hls.calls import Role
from hls_service.hls.circuit import Circuit
from hls_service.llvm import nodes
from hls_service.llvm.ir import Kind, Op
from hls_service.llvm.loops import successors
from hls_service.llvm.source import function_name, source_name

POINTER_BITS = 32


@dataclass(slots=True)
class Node(nodes.Node):
    """A value, with its place in the schedule."""

    start: int
    latency: int
    unit: int
    role: int

    @property
    def width(self) -> int:
        """In the circuit. In memory it has `bits`."""
        return POINTER_BITS if self.kind == Kind.POINTER else self.bits

    @property
    def ready(self) -> int:
        return self.start + self.latency


class Block(NamedTuple):
    number: int
    nodes: list[Node]
    last: int  # the step in which it branches. A call adds a state between two steps.


class Function(NamedTuple):
    number: int
    name: str
    arguments: list[Node]
    blocks: list[Block]  # those that can be reached
    result_width: int


class Netlist:
    def __init__(self, circuit: Circuit) -> None:
        self.ir = ir = circuit.ir
        operands, extras = ir.operands["value"].tolist(), ir.operands["extra"].tolist()
        slots = circuit.schedule.slots[["start", "latency", "unit", "role"]].tolist()
        self.nodes = [
            Node(at, op, kind, bits, *rest, operands[to : to + n], extras[to : to + n], *slots[at])  # type: ignore[call-arg]
            for at, (op, kind, bits, to, n, *rest) in enumerate(ir.values.tolist())
        ]
        self.functions: dict[int, Function] = {}  # the top first
        pending = [circuit.top]
        while pending:
            if (number := pending.pop()) not in self.functions:
                self.functions[number] = function = self._function(number)
                pending += (it.detail for block in function.blocks for it in block.nodes if it.role == Role.REAL)
        self.top = self.functions[circuit.top]
        self.instructions = [
            it for function in self.functions.values() for block in function.blocks for it in block.nodes
        ]

    def inputs(self, node: Node) -> list[Node]:
        """Its operands, without a call's callee."""
        return [self.nodes[number] for number in node.operands[: -1 if node.op == Op.CALL else None]]

    def moved(self, access: Node) -> Node:
        """What a load or store moves."""
        return access if access.op == Op.LOAD else self.nodes[access.operands[0]]

    def _function(self, number: int) -> Function:
        _, first, arguments, _, entry, _ = self.ir.functions[number].item()
        reached, pending = set(), [entry]
        while pending:
            if (block := pending.pop()) not in reached:
                reached.add(block)
                pending += successors(self.ir, block)
        blocks = []
        for block in sorted(reached):
            nodes = self.nodes[self.ir.blocks["first"][block] : self.ir.blocks["end"][block]]
            blocks.append(Block(block, nodes, max(node.ready for node in nodes)))
        results = [it.width for block in blocks if block.nodes[-1].op == Op.RET for it in self.inputs(block.nodes[-1])]
        name = source_name(function_name(self.ir, number))
        return Function(number, name, self.nodes[first : first + arguments], blocks, max(results, default=0))
