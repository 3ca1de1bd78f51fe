"""The shape of the memory and the addresses of the variables, much as `verilog/memory_map.py` chooses them."""

from hls_service.hls import timing
from hls_service.hls.area.masks import POINTER_BITS, downwards, mixed
from hls_service.hls.area.sketch import Sketch, first_seen
from hls_service.hls.calls import Role
from hls_service.jit import Row, entry, jit
from hls_service.llvm import capi
from hls_service.llvm.ir import Kind, Op, low_bits, operand

_PORT_TAKEN = -1


@entry
def lay_out(s: Sketch) -> None:
    memory = s.memory[0]
    memory.grain, memory.width = 1 << 30, 1
    for index in s.order:
        value, slot = s.values[index], s.slots[index]
        if value.block >= 0:
            s.last_steps[value.block] = max(s.last_steps[value.block], slot.start + slot.latency)
        if slot.unit == timing.MEMORY:
            _fit_access(s, memory, value)
            s.signals[index].port = 1 - first_seen(s.seen, mixed(_PORT_TAKEN, value.block << 32 | slot.start), 1)
        if value.op != Op.CALL or slot.role == Role.REAL:  # what is only printed takes no room
            for position in range(value.count):
                s.signals[operand(s.operands, value, position)].lasts = True
    memory.grain = min(memory.grain, memory.width)
    _place_variables(s, memory)
    function = s.functions[s.top]
    for argument in s.values[function.first : function.first + function.arguments]:
        memory.has_outside |= argument.kind == Kind.POINTER and argument.uses > 0
    inside = downwards(memory.size - 1) & -memory.grain
    memory.address_bits = low_bits(POINTER_BITS) if memory.has_outside else inside


@jit
def moved_bits(s: Sketch, access: Row) -> int:
    return access.bits if access.op == Op.LOAD else s.values[operand(s.operands, access, 0)].bits


@jit
def _fit_access(s: Sketch, memory: Row, access: Row) -> None:
    size, alignment = max((moved_bits(s, access) + 7) // 8, 1), capi.GetAlignment(access.ref)
    memory.grain = min(memory.grain, size & -size, max(alignment, 1))
    memory.width = max(memory.width, downwards(size - 1) + 1)
    memory.is_unaligned |= size > alignment


@jit
def _place_variables(s: Sketch, memory: Row) -> None:
    """Those that `lasts` marks as used. Their addresses become their signals."""
    memory.size = memory.width  # nothing lies at address 0
    for index in s.order:
        value, signal = s.values[index], s.signals[index]
        if (value.op == Op.GLOBAL or value.op == Op.ALLOCA) and signal.lasts:
            step = max(capi.GetAlignment(value.ref), memory.grain)
            signal.may = signal.must = (memory.size + step - 1) & -step
            memory.size = signal.may + max(value.detail, 1)
            memory.bytes += max(value.detail, 0)
