"""Gives every value its registers, and every variable its memory."""

from typing import NamedTuple

import numpy as np

from hls_service.hls.interpreter.bytecode import OBJECT, PAGE_BITS
from hls_service.hls.interpreter.sharing import is_in_register
from hls_service.jit import Array, Row, entry, jit
from hls_service.llvm.ir import IR, READ_ONLY, UNDEFINED, Op, operand

_FIRST_PAGE = 16  # null, with any likely offset, is no address
FUNCTION_ADDRESSES = 0xF000_0000  # 16 apart. Programs may never read them, and a circuit may not call them.


class Layout(NamedTuple):
    homes: Array  # each value's first register
    registers: Array
    objects: Array
    pages: Array
    memory_bytes: int
    widest: int  # in registers, of any instruction or argument


def lay_out(ir: IR, live: Array, sharing: Array) -> Layout:
    homes = np.zeros(len(ir.values), np.int64)
    registers, objects, pages, *sizes = _assign_registers(ir, live, sharing, homes)
    tables = np.zeros(registers, np.uint64), np.zeros(objects, OBJECT), np.zeros(pages, np.int32)
    layout = Layout(homes, *tables, *sizes)
    layout.registers[: len(ir.words)] = ir.words
    _fill(ir.values, live, sharing, layout)
    return layout


@jit
def width(value: Row) -> int:
    """How many registers a value takes."""
    return (value.bits + 63) // 64


@jit
def _pages(value: Row) -> int:
    return (value.detail >> PAGE_BITS) + 3


@jit
def _is_in_memory(value: Row, shared: Row) -> bool:
    return value.op == Op.GLOBAL or (value.op == Op.ALLOCA and not is_in_register(value, shared))


@entry
def _assign_registers(ir: IR, live: Array, sharing: Array, homes: Array) -> tuple[int, int, int, int, int]:
    """Returns how many registers, objects, pages and bytes there are, and the widest value's registers."""
    widest, objects, pages, size = 1, 1, _FIRST_PAGE, 0
    for index, value in enumerate(ir.values):
        if live[index] and value.op <= Op.ARGUMENT:
            for position in range(value.count):
                widest = max(widest, width(ir.values[operand(ir.operands, value, position)]))
            widest = max(widest, width(value))
    # All zero constants share their registers, and a large initialiser of zeros needs none.
    # An undefined one has its own, so that a replay can try other contents.
    zeros, taken = len(ir.words), len(ir.words) + widest
    for index, value in enumerate(ir.values):
        if value.op == Op.WORDS:
            homes[index] = value.detail
        elif (value.op == Op.ZERO and not (value.flags & UNDEFINED and width(value) <= widest)) or not (
            live[index] or value.op == Op.FUNCTION
        ):
            homes[index] = zeros
        else:
            homes[index] = taken
            taken += 2 * width(value) if value.op == Op.PHI else max(width(value), 1)  # a phi has a spare
            if _is_in_memory(value, sharing[index]):
                objects, pages, size = objects + 1, pages + _pages(value), size + value.detail
    for index in range(len(ir.values)):
        host = index
        for _ in range(64):  # each extension in a chain is wider than the last
            if not sharing[host].host:
                break
            host = sharing[host].host
        homes[index] = homes[host]
    return taken + widest, objects, pages, size, widest


@entry
def _fill(values: Array, live: Array, sharing: Array, layout: Layout) -> None:
    from_page, number, place = _FIRST_PAGE, 1, 0
    for index, value in enumerate(values):
        home = layout.homes[index]
        if value.op == Op.FUNCTION:
            layout.registers[home] = FUNCTION_ADDRESSES + 16 * value.detail
        elif live[index] and value.op == Op.SCALAR:
            layout.registers[home] = value.detail
        elif live[index] and _is_in_memory(value, sharing[index]):
            variable = layout.objects[number]
            variable.address, variable.place = (from_page + 1) << PAGE_BITS, place
            variable.size = value.detail
            variable.writable = 0 if value.flags & READ_ONLY else value.detail
            layout.registers[home] = number << 32 | variable.address
            for page in range(from_page, from_page + _pages(value)):
                layout.pages[page] = number
            from_page, number, place = from_page + _pages(value), number + 1, place + value.detail
