"""The Verilog for an instruction that is plain logic."""

from hls_service.hls.verilog.netlist import POINTER_BITS, Node
from hls_service.hls.verilog.text import Signal, joined, literal, ones
from hls_service.llvm.ir import Op, Predicate

_INFIX = {Op.ADD: "+", Op.SUB: "-", Op.MUL: "*", Op.AND: "&", Op.OR: "|", Op.XOR: "^"}
_COMPARISONS = dict(zip(Predicate, ("==", "!=", ">", ">=", "<", "<=", ">", ">=", "<", "<="), strict=True))


def expression(node: Node, inputs: list[Signal]) -> str:
    op, first = Op(node.op), inputs[0]
    if op in _INFIX:
        return f"{first} {_INFIX[op]} {inputs[1]}"
    if op in (Op.SHL, Op.LSHR, Op.ASHR):
        return _shift(op, first, inputs[1])
    if op in (Op.UDIV, Op.UREM):  # by a power of two; any other takes a unit
        divisor = inputs[1].value
        return (
            f"{first} >> {divisor.bit_length() - 1}"
            if op == Op.UDIV
            else f"{first} & {literal(divisor - 1, node.width)}"
        )
    if op == Op.ICMP:
        return _comparison(Predicate(node.detail), first, inputs[1])
    if op == Op.SELECT:
        return f"{first} ? {inputs[1]} : {inputs[2]}"
    if op == Op.GEP:
        return _address(node, inputs)
    if op == Op.EXTRACTVALUE:
        return first.bits(node.detail, node.width)
    if op == Op.INSERTVALUE:
        return _with_field(first, inputs[1], node.detail)
    if op in (Op.EXTRACTELEMENT, Op.INSERTELEMENT):
        return _element(node, inputs)
    return first.resized(node.width, op == Op.SEXT)


def _shift(op: Op, value: Signal, amount: Signal) -> str:
    """The IR promises nothing for a shift by the width or more, but the interpreter shifts everything out."""
    by = str(min(amount.value, value.width)) if amount.is_constant else amount.resized(min(amount.width, 32))
    return f"$signed({value}) >>> {by}" if op == Op.ASHR else f"{value} {'<<' if op == Op.SHL else '>>'} {by}"


def _comparison(predicate: Predicate, left: Signal, right: Signal) -> str:
    symbol = _COMPARISONS[predicate]
    if predicate >= Predicate.SGT:
        return f"$signed({left}) {symbol} $signed({right})"
    # Nothing is below zero or above all ones. Linters object to being asked.
    low, high = (left, right) if symbol in ("<", ">=") else (right, left)
    is_settled = (high.is_constant and not high.value) or (low.is_constant and low.value == ones(low.width))
    return literal("=" in symbol, 1) if is_settled and predicate > Predicate.NE else f"{left} {symbol} {right}"


def _address(node: Node, inputs: list[Signal]) -> str:
    """With shifts and additions, which a tool would not take for a multiplier's job."""
    offset, terms = node.detail, []
    for index, step in zip(inputs, [1, *node.extras[1:]], strict=True):
        if index.is_constant:
            offset += index.signed * step
            continue
        for shift in (bit for bit in range(POINTER_BITS) if step >> bit & 1):
            kept = index.resized(POINTER_BITS - shift, is_signed=True)
            terms.append(joined([kept, literal(0, shift)]) if shift else kept)
    return " + ".join([*terms, literal(offset, POINTER_BITS)] if offset or not terms else terms)


def _with_field(whole: Signal, field: Signal, at: int) -> str:
    above = whole.width - at - field.width
    parts = [whole.bits(at + field.width, above)] if above else []
    return joined([*parts, str(field), *([whole.bits(0, at)] if at else [])])


def _element(node: Node, inputs: list[Signal]) -> str:
    vector, index = inputs[0], inputs[-1]
    width = node.width if node.op == Op.EXTRACTELEMENT else inputs[1].width

    def at(position: int) -> str:
        if node.op == Op.EXTRACTELEMENT:
            return vector.bits(position * width, width)
        return _with_field(vector, inputs[1], position * width)

    count = vector.width // width
    if index.is_constant:
        return at(index.value % count)
    return "".join(f"{index} == {literal(n, index.width)} ? {at(n)} : " for n in range(1, count)) + at(0)
