"""Turns a pointer that walks through an array into an index, so that the schedule can tell which array it is in."""

from hls_service.llvm import capi
from hls_service.llvm.addresses import split_addresses
from hls_service.llvm.builder import Builder, Value
from hls_service.llvm.ir import Kind, Op
from hls_service.llvm.module import Module
from hls_service.llvm.nodes import Node, Nodes
from hls_service.llvm.walk import walk


def index_pointers(module: Module) -> None:
    """Each `phi` of pointers that all come from one base becomes a `phi` of offsets from it."""
    nodes, bits = Nodes(ir := walk(module)), 8 * capi.PointerSize(module.layout)
    phis = [it for it in nodes.having(Op.PHI) if it.kind == Kind.POINTER]
    if not phis:
        return
    bases = split_addresses(ir, bits)[0]["base"].tolist()
    roots = _roots(phis, bases)
    type_ = capi.IntTypeInContext(module.context.ref, bits)
    offsets = {phi: Builder(module, nodes[phi].ref).phi(type_) for phi in roots}
    for number, offset in offsets.items():
        for block, pointer in dict(zip(nodes[number].extras, nodes[number].operands, strict=True)).items():
            builder = Builder(module, capi.GetBasicBlockTerminator(origin := int(ir.blocks["ref"][block])))
            start = offsets.get(bases[pointer])
            steps = _steps(builder, nodes, pointer, bases[pointer], bits)
            total = sum(steps, Value(builder, start.ref) if start else builder.integer(bits, 0))
            for _ in range(nodes[number].extras.count(block)):  # a switch can lead here several times
                offset.add_input(total, origin)
    for number, offset in offsets.items():
        builder = Builder.after_phis(module, capi.GetInstructionParent(offset.ref))
        capi.ReplaceAllUsesWith(nodes[number].ref, Value(builder, nodes[roots[number]].ref).plus_bytes(offset).ref)
        capi.InstructionEraseFromParent(nodes[number].ref)


def _roots(phis: list[Node], bases: list[int]) -> dict[int, int]:
    """The one base of each phi that has one. A phi counts as agreeing with the others until it is seen not to."""
    roots: dict[int, int | None] = dict.fromkeys(phi.number for phi in phis)
    has_changed = True
    while has_changed:
        has_changed = False
        for phi in (it for it in phis if roots[it.number] != it.number):
            found = {roots.get(bases[it], bases[it]) for it in phi.operands if bases[it] != phi.number} - {None}
            root = phi.number if len(found) > 1 else next(iter(found), None)
            has_changed |= root != roots[phi.number]
            roots[phi.number] = root
    return {phi: root for phi, root in roots.items() if root is not None and root != phi}


def _steps(builder: Builder, nodes: Nodes, pointer: int, base: int, bits: int) -> list[Value]:
    """The bytes from a base to a pointer, as terms."""
    steps, fixed = [], 0
    while pointer != base:
        node = nodes[pointer]
        pointer, fixed = node.operands[0], fixed + node.detail * (node.op == Op.GEP)
        for index, step in zip(map(nodes.__getitem__, node.operands[1:]), node.extras[1:], strict=True):
            if index.op == Op.SCALAR:
                fixed += index.signed * step
            else:
                steps.append(Value(builder, index.ref).resize(bits, signed=True) * step)
    return [*steps, builder.integer(bits, fixed)] if fixed else steps
