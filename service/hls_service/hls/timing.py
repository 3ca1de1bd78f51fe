"""What each instruction takes on its own: latency, delay and shared unit (docs/timing-model.md)."""

from hls_service.hls.calls import Role, role_of
from hls_service.hls.operators import delay_ps, is_standard_width
from hls_service.jit import Array, Row, jit
from hls_service.llvm.ir import IR, Kind, Op, Ordering, operand

NO_UNIT = 0
MEMORY = 1

_ORDERED = Ordering.EQUAL | Ordering.GREATER | Ordering.LESS


@jit
def latency(ir: IR, roles: Array, value: Row) -> int:
    """In cycles."""
    op = value.op
    if op == Op.LOAD or op == Op.FPEXT:
        return 2
    if op == Op.STORE or role_of(roles, value) == Role.REAL:
        return 1
    if op == Op.FCMP:
        return 0 if value.detail == _ORDERED or value.detail == Ordering.UNORDERED else 1
    if op == Op.MUL:
        return 1 if is_standard_width(value.bits) and not by_power_of_two(ir, value) else 0
    if is_division(op):
        return value.bits
    if op == Op.FADD or op == Op.FSUB:
        return 14
    if op == Op.FMUL:
        return 11
    if op == Op.FDIV:
        return 33 if value.bits == 32 else 61
    if Op.FPTOUI <= op <= Op.SITOFP:
        return 6
    return 3 if op == Op.FPTRUNC else 0


@jit
def delay(ir: IR, operators: Array, value: Row, period: int) -> int:
    """In picoseconds, of an instruction that has no latency."""
    op = value.op
    if is_wiring(ir, value) or ((op == Op.AND or op == Op.OR) and value.bits == 1):
        return 0
    if op == Op.ADD or op == Op.SUB:
        second = ir.values[operand(ir.operands, value, 1)]
        if second.op == Op.SCALAR and second.detail == 0:
            return period
    elif not (Op.SHL <= op <= Op.XOR or op == Op.ICMP or op == Op.SELECT):
        return period
    sized_by = ir.values[operand(ir.operands, value, 0)] if op == Op.ICMP else value
    if not is_standard_width(sized_by.bits) or sized_by.kind > Kind.FLOAT:
        return period
    return min(delay_ps(operators, op, value.detail, sized_by.bits), period)


@jit
def is_wiring(ir: IR, value: Row) -> bool:
    """Whether an instruction without latency computes nothing."""
    op = value.op
    if Op.SHL <= op <= Op.OR:
        return is_constant(ir.values[operand(ir.operands, value, 1)])
    if op == Op.GEP:
        for position in range(1, value.count):
            if not is_constant(ir.values[operand(ir.operands, value, position)]):
                return False
        return True
    is_cast = Op.TRUNC <= op <= Op.SEXT or Op.PTRTOINT <= op <= Op.BITCAST
    is_cast |= op == Op.FREEZE or op == Op.ADDRSPACECAST or op == Op.PTRTOADDR
    return is_cast or op <= Op.UNREACHABLE or op == Op.PHI or op == Op.ALLOCA or op == Op.CALL


@jit
def shared_unit(ir: IR, value: Row) -> int:
    """A number that all the instructions which share a unit have in common."""
    op = value.op
    if op == Op.LOAD or op == Op.STORE:
        return MEMORY
    if (op == Op.UDIV or op == Op.UREM) and by_power_of_two(ir, value):
        return NO_UNIT
    if Op.FMUL <= op <= Op.SREM or op == Op.FADD or op == Op.FSUB or Op.FPTOUI <= op <= Op.FPEXT:
        return unit_op(op) | unit_width(ir, value) << 8
    return NO_UNIT


@jit
def unit_op(op: int) -> int:
    """Unsigned conversions run on the signed ones' units."""
    return op + 1 if op == Op.FPTOUI or op == Op.UITOFP else op


@jit
def unit_width(ir: IR, value: Row) -> int:
    """The width that a unit goes by: for a conversion, that of the float."""
    op = value.op
    by_operand = Op.FPTOUI <= op <= Op.FPTOSI or Op.FPTRUNC <= op <= Op.FPEXT
    return ir.values[operand(ir.operands, value, 0)].bits if by_operand else value.bits


@jit
def is_division(op: int) -> bool:
    return op == Op.UDIV or op == Op.SDIV or op == Op.UREM or op == Op.SREM


@jit
def is_constant(value: Row) -> bool:
    return value.op >= Op.SCALAR


@jit
def by_power_of_two(ir: IR, value: Row) -> bool:
    second = ir.values[operand(ir.operands, value, 1)]
    return second.op == Op.SCALAR and second.detail != 0 and second.detail & (second.detail - 1) == 0
