"""What the functions of a circuit share: arithmetic units, the memory's ports, and the port to the host."""

from collections import defaultdict
from typing import NamedTuple

from hls_service.hls import timing
from hls_service.hls.calls import Role
from hls_service.hls.verilog.memory_map import MemoryMap
from hls_service.hls.verilog.netlist import Netlist, Node
from hls_service.hls.verilog.text import bits_for, identifier, unique
from hls_service.llvm.ir import Kind, Op

PRINTS = (Role.PRINTF, Role.PUTS, Role.PUTCHAR)
MAX_PRINTED_BITS = 64


class Unit(NamedTuple):
    name: str
    module: str
    parameters: dict[str, object]
    operand_width: int
    result_width: int


class Print(NamedTuple):
    call: Node
    # Stores that follow it in the program, but that the schedule has moved ahead: the host must look behind them.
    overtaken_by: list[Node]


class Shared:
    def __init__(self, netlist: Netlist, memory: MemoryMap) -> None:
        self.netlist, self.memory = netlist, memory
        self.prefix = identifier(netlist.top.name)
        taken = {"top", "memory"}
        self.names = {it.number: unique(identifier(it.name), taken) for it in netlist.functions.values()}
        users: dict[int, list[Node]] = defaultdict(list)
        self.ports: dict[int, int] = {}  # of each load and store
        is_taken: set[tuple[int, int]] = set()
        for node in netlist.instructions:
            if node.unit == timing.MEMORY:
                self.ports[node.number] = int((node.block, node.start) in is_taken)
                is_taken.add((node.block, node.start))
            elif node.unit:
                users[node.unit].append(node)
        self.units = {key: self._unit(nodes) for key, nodes in users.items()}
        self.prints = self._find_prints()  # by block and step
        self.sites = {place: site for site, place in enumerate(self.prints, 1)}
        self.site_width = bits_for(len(self.sites) + 1)
        self.print_width = max((sum(map(printed_width, self.printed(it))) for it in self.prints.values()), default=0)

    def module_of(self, function: int) -> str:
        return f"{self.prefix}_{self.names[function]}"

    def is_constant(self, node: Node) -> bool:
        return node.op == Op.ALLOCA or (node.block < 0 and node.op != Op.ARGUMENT)

    def printed(self, prints: list[Print]) -> list[Node]:
        """The values that go to the host, from the lowest bits up."""
        return [used for it in prints for used in self.netlist.inputs(it.call) if not self.is_constant(used)]

    def _unit(self, users: list[Node]) -> Unit:
        op = Op(users[0].unit & 0xFF)
        given, made = max(self.netlist.inputs(it)[0].width for it in users), max(it.width for it in users)
        name, width = f"{op.name.lower()}{users[0].unit >> 8}", {"WIDTH": users[0].unit >> 8}
        if op == Op.SITOFP:  # one more bit makes an unsigned number a signed one
            given = max(2, *(self.netlist.inputs(it)[0].width + (it.op == Op.UITOFP) for it in users))
        signs = {"SIGNED": int(op in (Op.SDIV, Op.SREM)), "REMAINDER": int(op in (Op.UREM, Op.SREM))}
        module, parameters = {
            Op.FADD: ("hls_float_add", {**width, "SUBTRACT": 0}),
            Op.FSUB: ("hls_float_add", {**width, "SUBTRACT": 1}),
            Op.FMUL: ("hls_float_multiply", width),
            Op.FDIV: ("hls_float_divide", width),
            Op.FPTOSI: ("hls_float_to_integer", {**width, "INTEGER_WIDTH": made}),
            Op.SITOFP: ("hls_integer_to_float", {**width, "INTEGER_WIDTH": given}),
            Op.FPEXT: ("hls_float_extend", {}),
            Op.FPTRUNC: ("hls_float_truncate", {}),
        }.get(op, ("hls_divide", {**width, **signs}))
        return Unit(name, module, dict(parameters), given, made)

    def _find_prints(self) -> dict[tuple[int, int], list[Print]]:
        found: dict[tuple[int, int], list[Print]] = defaultdict(list)
        for block in (block for function in self.netlist.functions.values() for block in function.blocks):
            for position, call in enumerate(block.nodes):
                if call.role in PRINTS:
                    pointers = (it for it in self.netlist.inputs(call) if it.kind == Kind.POINTER)
                    later = block.nodes[position:] if any(map(self.memory.may_change, pointers)) else []
                    stores = [it for it in later if it.op == Op.STORE and it.start < call.start]
                    found[block.number, call.start].append(Print(call, stores))
        return dict(found)


def printed_width(node: Node) -> int:
    return min(node.width, MAX_PRINTED_BITS)
