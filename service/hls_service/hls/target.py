"""The machine that programs are compiled for: 32 bits as in LegUp, IEEE floats, and our own headers."""

from pathlib import Path

TRIPLE = "i386-unknown-linux-gnu"
ENTRY = "main"
HEADERS = Path(__file__).parent / "include"


def clang_flags(triple: str = TRIPLE) -> list[str]:
    # Without SSE2, i386 computes floats with excess precision. The tuning sets how far -O3 unrolls.
    x86 = ["-march=pentium4", "-mtune=generic", "-mfpmath=sse", "-mlong-double-64"]
    processor = x86 if triple == TRIPLE else []
    return [
        *(f"--target={triple}", *processor, "-fno-pic", "-fno-stack-protector"),
        *("-ffp-contract=off", "-fno-math-errno", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"),
        "-fcx-limited-range",  # complex arithmetic by its formulas, not by calls into libgcc
        *("-nostdlibinc", "-isystem", str(HEADERS)),
    ]
