"""Sets of a signal's bits, as 64-bit masks. In a wider signal each stands for several."""

from hls_service.jit import Row, jit
from hls_service.llvm.ir import Kind, low_bits

POINTER_BITS = 32


@jit
def width_of(value: Row) -> int:
    return POINTER_BITS if value.kind == Kind.POINTER else value.bits


@jit
def all_bits(value: Row) -> int:
    return low_bits(width_of(value))


@jit
def count(mask: int) -> int:
    """LLVM knows this for one machine instruction."""
    mask -= (mask >> 1) & 0x5555555555555555
    mask = (mask & 0x3333333333333333) + ((mask >> 2) & 0x3333333333333333)
    return (((mask + (mask >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101) >> 56


@jit
def wires(value: Row, mask: int) -> int:
    return count(mask) * max(width_of(value), 64) // 64


@jit
def downwards(mask: int) -> int:
    """All the bits up to its highest."""
    for distance in (1, 2, 4, 8, 16, 32):
        mask |= mask >> distance
    return mask


@jit
def upwards(mask: int) -> int:
    """All the bits from its lowest on."""
    return mask | -mask


@jit
def length(mask: int) -> int:
    return count(downwards(mask))


@jit
def shifted_down(mask: int, by: int) -> int:
    return (mask >> by) & low_bits(64 - by)


@jit
def mixed(first: int, second: int) -> int:
    """A hash of both."""
    product = (first * 0x2545F4914F6CDD1D + second + 1) * 0x1E3779B97F4A7C15
    return product ^ shifted_down(product, 29)
