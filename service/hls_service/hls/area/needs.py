"""Works backwards from the circuit's outputs to find the bits that matter. Synthesis removes the logic of the rest."""

from hls_service.hls import timing
from hls_service.hls.area.masks import downwards, shifted_down, width_of
from hls_service.hls.area.signals import constant_amount, is_cast, step_of
from hls_service.hls.area.sketch import Sketch, input_of, reads_a_copy, result_of, varying
from hls_service.hls.calls import Role
from hls_service.jit import Array, Row, entry, jit
from hls_service.llvm.ir import Op, operand

_MAX_ROUNDS = 8  # keeps the time linear. Each takes a need once more round a loop, or into a caller.


@entry
def find_needs(s: Sketch, blocks: Array) -> None:
    result_of(s, s.top).needed = -1
    for _ in range(_MAX_ROUNDS):
        is_settled = True
        for index in s.order[::-1]:
            if s.values[index].block >= 0:
                is_settled &= _pass_on(s, blocks, index)
        if is_settled:
            break


@jit
def _pass_on(s: Sketch, blocks: Array, index: int) -> bool:
    """Returns False if it adds to the needs of something that this round has passed."""
    value, is_settled = s.values[index], True
    if s.slots[index].role == Role.REAL:
        result = result_of(s, value.detail)
        is_settled = s.signals[index].needed & ~result.needed == 0
        result.needed |= s.signals[index].needed
    for position in range(value.count - (value.op == Op.CALL)):
        used = operand(s.operands, value, position)
        source = s.signals[used]
        mask = varying(source) & needed_of(s, blocks, index, position)
        if mask & ~source.needed and (used >= index or s.values[used].op == Op.ARGUMENT):
            is_settled = False
        source.needed |= mask
        if mask & ~source.held and reads_a_copy(s, index, position):
            source.held |= mask
    return is_settled


@jit
def needed_of(s: Sketch, blocks: Array, index: int, position: int) -> int:
    """The bits that an instruction needs of one operand."""
    value, slot = s.values[index], s.slots[index]
    if slot.unit == timing.MEMORY:
        return s.memory[0].address_bits if position == value.count - 1 else -1
    if value.op == Op.RET:
        return result_of(s, blocks[value.block].function).needed
    if slot.role == Role.REAL:
        callee = s.functions[value.detail]
        return s.signals[callee.first + position].needed if position < callee.arguments else 0
    if value.op == Op.CALL or value.op <= Op.UNREACHABLE:
        return 0 if slot.role == Role.MARKER else -1
    needed = s.signals[index].needed
    if not needed:
        return 0
    return -1 if slot.unit else needed_by_logic(s, value, position, needed)


@jit
def needed_by_logic(s: Sketch, value: Row, position: int, needed: int) -> int:
    op, width = value.op, width_of(s.values[operand(s.operands, value, position)])
    if max(width, width_of(value)) > 64:
        return -1
    sign = 1 << max(width - 1, 0)
    if op == Op.SEXT:
        return needed | (sign if needed & -sign else 0)
    if is_cast(op) or op == Op.PHI or op == Op.XOR or op == Op.UREM or (op == Op.SELECT and position > 0):
        return needed
    if op == Op.AND:
        return needed & input_of(s, value, 1 - position).may
    if op == Op.OR:
        return needed & ~input_of(s, value, 1 - position).must
    if op == Op.GEP:
        step = step_of(s, value, position)
        return downwards(needed) // (step & -step) if step else 0
    by = constant_amount(s, value) if value.count == 2 and position == 0 else -1
    if (op == Op.SHL or op == Op.MUL) and by >= 0:
        return shifted_down(needed, by)
    if (op == Op.LSHR or op == Op.UDIV or op == Op.ASHR) and by >= 0:
        return needed << by | (sign if op == Op.ASHR and needed & -shifted_down(sign, by) else 0)
    if op == Op.ADD or op == Op.SUB or op == Op.MUL or (op == Op.SHL and position == 0):
        return downwards(needed)
    return -1
