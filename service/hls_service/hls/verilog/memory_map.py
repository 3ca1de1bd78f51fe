"""Gives every variable its address, works out the constants, and finds the shape that the memory needs."""

import operator
from collections.abc import Callable, Container

from hls_service.errors import Unsynthesisable
from hls_service.hls.calls import Role
from hls_service.hls.verilog.netlist import Netlist, Node
from hls_service.hls.verilog.text import constant, ones
from hls_service.llvm import capi
from hls_service.llvm.ir import READ_ONLY, Op
from hls_service.llvm.module import name_of

OUTSIDE = 1 << 31  # the addresses from here on are the testbench's
OUTSIDE_ALIGNMENT = 64

_FUNCTIONS = 0x7000_0000  # programs may compare their addresses, but never use them
_CASTS = (Op.TRUNC, Op.ZEXT, Op.PTRTOINT, Op.INTTOPTR, Op.BITCAST, Op.ADDRSPACECAST, Op.PTRTOADDR)
_ARITHMETIC: dict[int, Callable[[int, int], int]] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.XOR: operator.xor,
}


def aligned(number: int, step: int) -> int:
    return -(-number // step) * step


class MemoryMap:
    """The memory is `banks` side by side, each `grain` bytes wide, so that any access takes one cycle of one port."""

    def __init__(self, netlist: Netlist, recorded: Container[str] = ()) -> None:
        """The `recorded` variables lie outside the circuit, unless they are constants."""
        self._netlist = netlist
        self._values: dict[int, int] = {}
        accesses = [it for it in netlist.instructions if it.op in (Op.LOAD, Op.STORE) and netlist.moved(it).bits]
        shapes = {(netlist.moved(it).size, capi.GetAlignment(it.ref)) for it in accesses}
        self.grain = min((min(size & -size, alignment) for size, alignment in shapes), default=1)
        self.width = 1 << (max((size for size, _ in shapes), default=1) - 1).bit_length()
        self.banks = self.width // self.grain
        self.is_aligned = all(size <= alignment for size, alignment in shapes)  # no access spans two rows
        needed = self._variables(lambda user: user.op != Op.CALL or user.role == Role.REAL)
        printed = [
            it for it in self._variables(lambda user: user.role != Role.MARKER).values() if it.number not in needed
        ]
        self.recorded = {
            name_of(it.ref): it
            for it in (*needed.values(), *printed)
            if it.op == Op.GLOBAL and name_of(it.ref) in recorded
        }
        self.shared = {name: it for name, it in self.recorded.items() if not it.flags & READ_ONLY}
        outside = {it.number for it in self.shared.values()}
        inside = [it for it in needed.values() if it.number not in outside]
        self.rows = -(-self._place(inside, self.width) // self.width) if inside and accesses else 0
        # Texts that are only printed take no room in the circuit: its host knows them.
        rest = [it for it in (*inside, *printed) if it.number not in outside and it.number not in self._values]
        self.end = self._place(rest, max(self.rows, 1) * self.width)
        self.outside_end = self._place(list(self.shared.values()), OUTSIDE)
        self.variables = [it for it in (*needed.values(), *printed) if it.number not in outside]

    def _variables(self, counts: Callable[[Node], bool]) -> dict[int, Node]:
        """Those that the instructions which count can reach."""
        seen: dict[int, Node] = {}
        pending = [used for user in self._netlist.instructions if counts(user) for used in self._netlist.inputs(user)]
        while pending:
            if (node := pending.pop()).number not in seen and (node.block < 0 or node.op == Op.ALLOCA):
                seen[node.number] = node
                pending += self._netlist.inputs(node)
        return {number: seen[number] for number in sorted(seen) if seen[number].op in (Op.GLOBAL, Op.ALLOCA)}

    def _place(self, variables: list[Node], address: int) -> int:
        for variable in variables:
            address = aligned(address, max(capi.GetAlignment(variable.ref) or 16, self.grain))
            self._values[variable.number] = address
            address += max(variable.detail, 1)
        return address

    def value(self, node: Node) -> int:
        """Of a constant, or the address of a variable."""
        if node.number not in self._values:
            self._values[node.number] = self._compute(node) & ones(node.width)
        return self._values[node.number]

    def _compute(self, node: Node) -> int:
        if node.op == Op.SCALAR:
            return node.detail
        if node.op == Op.WORDS:
            return int.from_bytes(self._netlist.ir.words[node.detail :][: -(-node.bits // 64)].tobytes(), "little")
        if node.op == Op.FUNCTION:
            return _FUNCTIONS + 16 * node.detail
        if node.op == Op.ZERO:
            return 0
        if node.op == Op.AGGREGATE:
            return int.from_bytes(self._bytes(node), "little")
        parts = [constant(self.value(part), part.width) for part in self._netlist.inputs(node)]
        if node.op == Op.GEP:
            steps = zip(parts[1:], node.extras[1:], strict=True)
            return parts[0].value + node.detail + sum(index.signed * step for index, step in steps)
        if node.op in _CASTS:
            return parts[0].value
        if node.op in _ARITHMETIC:
            return _ARITHMETIC[node.op](parts[0].value, parts[1].value)
        raise Unsynthesisable("a constant is computed from an address in a way that we cannot write as Verilog.")

    def _bytes(self, node: Node) -> bytes | bytearray:
        if node.op == Op.ZERO:
            return b""
        if node.op != Op.AGGREGATE:
            return self.value(node).to_bytes(node.size, "little")
        parts = list(zip(self._netlist.inputs(node), node.extras, strict=True))
        if any(offset % 8 for _, offset in parts):  # a vector of single bits
            return sum(self.value(part) << offset for part, offset in parts).to_bytes(node.size, "little")
        whole = bytearray(node.size)
        for part, offset in parts:
            contents = self._bytes(part)
            whole[offset // 8 : offset // 8 + len(contents)] = contents
        return whole

    def image(self) -> bytearray:
        """What the addresses below `end` hold at the start."""
        image = bytearray(self.end)
        for variable in self.variables:
            if variable.op == Op.GLOBAL:
                contents, address = self._bytes(self._netlist.inputs(variable)[0]), self.value(variable)
                image[address : address + len(contents)] = contents
        return image

    def may_change(self, pointer: Node) -> bool:
        while pointer.op == Op.GEP:
            pointer = self._netlist.inputs(pointer)[0]
        return not (pointer.op == Op.GLOBAL and pointer.flags & READ_ONLY)
