"""Takes traffic off the memory's two ports: small globals go into registers, and short copies lose their loops."""

from collections import defaultdict
from itertools import pairwise

from hls_service.llvm import capi
from hls_service.llvm.builder import Builder, Value
from hls_service.llvm.ir import IR, READ_ONLY, Op, as_signed
from hls_service.llvm.module import Linkage, Module, attribute_kind, instructions, name_of, users
from hls_service.llvm.transforms.editing import function_of, run_where
from hls_service.llvm.walk import walk

Slots = dict[tuple[int, int], list[int]]  # the accesses at each offset and type


def globals_to_registers(module: Module, size: int) -> None:
    """Those that one function uses, at no more than `size` fixed places. It loads them first and stores them last."""
    changed = set()
    for variable, slots in _fixed_accesses(walk(module)).items():
        functions = {function_of(access) for accesses in slots.values() for access in accesses}
        spans = sorted((offset, offset + capi.ABISizeOfType(module.layout, type_)) for offset, type_ in slots)
        is_inside = spans[0][0] >= 0 and spans[-1][1] <= capi.ABISizeOfType(
            module.layout, capi.GlobalGetValueType(variable)
        )
        are_apart = all(one[1] <= other[0] for one, other in pairwise(spans))
        if len(functions) == 1 and len(slots) <= size and is_inside and are_apart:
            changed |= functions
            _make_local(module, variable, functions.pop(), slots)
    if changed:
        run_where(module, "function(mem2reg)", changed.__contains__)
        module.run("globalopt")


def _fixed_accesses(ir: IR) -> dict[int, Slots]:
    """Of each internal variable whose address goes nowhere else."""
    rows, operands = ir.values.tolist(), ir.operands.tolist()
    places = {
        index: (row[-1], 0)
        for index, row in enumerate(rows)
        if row[0] == Op.GLOBAL and not row[-3] & READ_ONLY and capi.GetLinkage(row[-1]) == Linkage.INTERNAL
    }
    for index in sorted((at for at, row in enumerate(rows) if row[0] == Op.GEP), key=lambda at: rows[at][5] >= 0):
        _, _, _, first, count, _, offset, *_ = rows[index]
        (base, _), *steps = operands[first : first + count]
        if base in places and all(rows[it][0] == Op.SCALAR for it, _ in steps):
            offset += sum(step * as_signed(rows[it][6], rows[it][2]) for it, step in steps)
            places[index] = places[base][0], places[base][1] + offset
    found: dict[int, Slots] = defaultdict(lambda: defaultdict(list))
    escaped = set()
    for index, (op, _, _, first, count, *_, ref) in enumerate(rows):
        for position, (used, _) in enumerate(operands[first : first + count]):
            if used in places and not (op == Op.GEP and index in places):
                variable, offset = places[used]
                if op in (Op.LOAD, Op.STORE) and position == count - 1 and not capi.GetVolatile(ref):
                    found[variable][offset, capi.TypeOf(capi.GetOperand(ref, 0) if position else ref)].append(ref)
                else:
                    escaped.add(variable)
    return {variable: slots for variable, slots in found.items() if variable not in escaped}


def _make_local(module: Module, variable: int, function: int, slots: Slots) -> None:
    runs_once = name_of(function) == "main" and not users(function)
    for (offset, type_), accesses in slots.items():
        builder = Builder.at_start(module, function)
        local, home = builder.variable(type_), Value(builder, variable).plus_bytes(offset)
        alignment = min(map(capi.GetAlignment, accesses))
        capi.SetAlignment(local.ref, max(capi.GetAlignment(local.ref), *map(capi.GetAlignment, accesses)))
        builder.store(builder.load(type_, home, alignment), local)
        for access in accesses:
            capi.SetOperand(access, capi.GetNumOperands(access) - 1, local.ref)
        for end in instructions(function, Op.RET) if not runs_once else ():
            builder = Builder(module, end)
            builder.store(builder.load(type_, local), home, alignment)


def expand_copies(module: Module, size: int) -> None:
    """A copy or fill of at most `size` words becomes that many loads and stores."""
    for function, name in module.called_declarations():
        for call in users(function) if name.startswith(("llvm.memcpy.", "llvm.memmove.", "llvm.memset.")) else ():
            builder = Builder(module, call)
            target, source, length, is_volatile = builder.operands(call, 4)
            fills = name.startswith("llvm.memset.")
            marks = (capi.GetCallSiteEnumAttribute(call, at, attribute_kind("align")) for at in (1, 2)[: 2 - fills])
            multiples = [8, length.constant or 1, *(capi.GetEnumAttributeValue(it) if it else 1 for it in marks)]
            step = min(number & -number for number in multiples)
            if length.constant and length.constant <= size * step and not is_volatile.constant:
                offsets, word = range(0, length.constant, step), builder.integer_type(8 * step)
                if fills:
                    words = [source.resize(8 * step) * int.from_bytes(b"\1" * step, "little")] * len(offsets)
                else:
                    words = [builder.load(word, source.plus_bytes(offset), step) for offset in offsets]
                for offset, contents in zip(offsets, words, strict=True):
                    builder.store(contents, target.plus_bytes(offset), step)
                builder.replace(None)
