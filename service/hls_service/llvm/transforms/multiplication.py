"""Multiplies by a constant with shifts and adders, which are far smaller than a multiplier."""

from hls_service.llvm.builder import Builder
from hls_service.llvm.ir import Op, as_signed
from hls_service.llvm.module import Module
from hls_service.llvm.nodes import Nodes
from hls_service.llvm.transforms.editing import tree_of
from hls_service.llvm.walk import walk


def multiply_by_shifting(module: Module, size: int) -> None:
    """Where that takes at most `size` terms. `instcombine` would undo it."""
    for node in Nodes(walk(module)).having(Op.MUL):
        builder = Builder(module, node.ref)
        x, factor = builder.operands(node.ref, 2)
        added, taken = signed_digits(as_signed(factor.constant or 0, factor.bits))
        if 1 < len(added) + len(taken) <= size:
            x = x.frozen()
            total = tree_of(Op.ADD, [x << shift for shift in added] or [x.like(0)])
            builder.replace(total - tree_of(Op.ADD, [x << shift for shift in taken]) if taken else total)


def signed_digits(number: int) -> tuple[list[int], list[int]]:
    """The exponents of the fewest powers of two that make a number: those to add, and those to take away.

    >>> signed_digits(255), signed_digits(-6)
    (([8], [0]), ([1], [3]))
    """
    digits: tuple[list[int], list[int]] = [], []
    while number:
        lowest = number & -number
        is_taken = bool(number & lowest << 1)  # the start of a run of ones
        digits[is_taken].append(lowest.bit_length() - 1)
        number += lowest if is_taken else -lowest
    return digits
