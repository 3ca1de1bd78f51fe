"""The flat IR as Python objects, for code that looks at few values or gains nothing from arrays."""

from dataclasses import dataclass

from hls_service.llvm.ir import IR, Op, as_signed


@dataclass(slots=True)
class Node:
    """A value. `ir.py` says what the fields mean."""

    number: int
    op: int
    kind: int
    bits: int
    block: int
    detail: int
    flags: int
    uses: int
    ref: int
    operands: list[int]
    extras: list[int]

    @property
    def size(self) -> int:
        """In bytes."""
        return -(-self.bits // 8)

    @property
    def signed(self) -> int:
        """The number that a SCALAR is."""
        return as_signed(self.detail, self.bits)


class Nodes(dict[int, Node]):
    """By number, each made when it is first needed."""

    def __init__(self, ir: IR) -> None:
        self.ir = ir
        self._operands, self._extras = ir.operands["value"], ir.operands["extra"]

    def __missing__(self, number: int) -> Node:
        op, kind, bits, first, count, *rest = self.ir.values[number].item()
        used = self._operands[first : first + count].tolist(), self._extras[first : first + count].tolist()
        self[number] = node = Node(number, op, kind, bits, *rest, *used)  # type: ignore[call-arg]
        return node

    def in_block(self, block: int) -> range:
        return range(self.ir.blocks["first"][block], self.ir.blocks["end"][block])

    def body(self, block: int) -> list[Node]:
        return [self[number] for number in self.in_block(block)]

    def having(self, op: Op) -> list[Node]:
        """The instructions with an opcode, in program order."""
        values = self.ir.values
        return [self[number] for number in ((values["op"] == op) & (values["block"] >= 0)).nonzero()[0].tolist()]

    def moved(self, access: Node) -> Node:
        """What a load or store moves."""
        return access if access.op == Op.LOAD else self[access.operands[0]]
