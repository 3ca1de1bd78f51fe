"""The control-flow and data-flow graphs of the flat IR, as lists of nodes and edges with their attributes."""

from typing import Any

from hls_service.llvm.ir import IR, Op
from hls_service.llvm.loops import successors
from hls_service.llvm.names import OPCODES, TYPES
from hls_service.llvm.source import block_names, function_name

Graph = tuple[list[tuple[int, dict[str, Any]]], list[tuple[int, int, dict[str, Any]]]]

_OPCODE_NAMES = {
    **{number: name.lower() for name, number in OPCODES.items()},
    Op.PTRTOADDR: "ptrtoaddr",
    Op.ARGUMENT: "argument",
}


def control_flow_graph(ir: IR) -> Graph:
    """A node is a block."""
    opcodes = ir.values["op"].tolist()
    nodes = [
        (number, {**place, "opcodes": [_OPCODE_NAMES[op] for op in opcodes[first:end]]})
        for number, (place, (first, end, *_)) in enumerate(zip(_places(ir), ir.blocks.tolist(), strict=True))
    ]
    return nodes, [(block, target, {}) for block in range(len(ir.blocks)) for target in successors(ir, block)]


def data_flow_graph(ir: IR) -> Graph:
    """A node is an instruction or an argument, and an edge leads from it to one use of its result."""
    places, values, operands = _places(ir), ir.values.tolist(), ir.operands["value"].tolist()
    blocks = {}  # of each node's value; an argument belongs to the entry block
    for _, first, _, end, first_block, end_block in ir.functions.tolist():
        if first_block < end_block:
            blocks.update({index: max(values[index][5], first_block) for index in range(first, end)})
    numbers = {index: number for number, index in enumerate(blocks)}
    graph: Graph = [], []
    for index, block in blocks.items():
        op, kind, bits, first, count, *_ = values[index]
        graph[0].append(
            (numbers[index], {**places[block], "opcode": _OPCODE_NAMES[op], "type": TYPES[kind], "bits": bits})
        )
        for position, used in enumerate(operands[first : first + count]):
            if used in numbers:
                graph[1].append((numbers[used], numbers[index], {"position": position}))
    return graph


def _places(ir: IR) -> list[dict[str, str]]:
    """The function and label of every block."""
    return [
        {"function": function_name(ir, number), "block": label}
        for number in range(len(ir.functions))
        for label in block_names(ir, number)
    ]
