"""The machine that a whole program is compiled for: 32 bits as in LegUp, IEEE floats, and our own headers."""

from pathlib import Path

TRIPLE = "i386-unknown-linux-gnu"
ENTRY = "main"
HEADERS = Path(__file__).parent / "include"
VENDOR_HEADERS = Path(__file__).parent / "vendor"

_HARDWARE = (
    *("-ffp-contract=off", "-fno-math-errno", "-fno-threadsafe-statics", "-isystem", str(VENDOR_HEADERS)),
    "-fcx-limited-range",  # complex arithmetic by its formulas, not by calls into libgcc
)


def clang_flags(triple: str = TRIPLE) -> list[str]:
    # Without SSE2, i386 computes floats with excess precision. The tuning sets how far -O3 unrolls.
    x86 = ["-march=pentium4", "-mtune=generic", "-mfpmath=sse", "-mlong-double-64"]
    processor = x86 if triple == TRIPLE else []
    return [
        *(f"--target={triple}", *processor, "-fno-pic", "-fno-stack-protector"),
        *(*_HARDWARE, "-fno-exceptions", "-fno-rtti", "-nostdlibinc", "-isystem", str(HEADERS)),
    ]


def host_flags() -> list[str]:
    """For a kernel and its testbench, which share their types and so their machine: this one, as in Vitis."""
    return [
        *(*_HARDWARE, "-fPIE", "-fno-stack-protector", "-fsigned-char", "-D__HLS_TESTBENCH__", "-D__VITIS_HLS__"),
        *("-U_FORTIFY_SOURCE", "-D__NO_INLINE__", "-D__NO_CTYPE=1"),  # plain calls, for our own C library to answer
        *("-Wno-c++11-narrowing", "-Wno-dynamic-exception-spec", "-Wno-reserved-user-defined-literal"),  # as in GCC
    ]
