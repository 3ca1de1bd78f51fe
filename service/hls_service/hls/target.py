"""The machine that programs are compiled for: 32 bits as in LegUp, IEEE floats, and our own headers."""

from pathlib import Path

TRIPLE = "i386-unknown-linux-gnu"
ENTRY = "main"
HEADERS = Path(__file__).parent / "include"

# LLVM folds calls with the host's libm, which often rounds these differently from our runtime. A folded
# call would then look like a miscompile. Our math.h still tells the optimiser that they are pure.
NOT_FOLDED = ("acosh", "asinh", "atanh", "cbrt", "cosh", "erf", "exp10", "expm1", "log10", "log1p", "sinh", "tanh")


def clang_flags(triple: str = TRIPLE) -> list[str]:
    # Without SSE2, i386 computes floats with excess precision. The tuning sets how far -O3 unrolls.
    x86 = ["-march=pentium4", "-mtune=generic", "-mfpmath=sse", "-mlong-double-64"]
    processor = x86 if triple == TRIPLE else []
    return [
        *(f"--target={triple}", *processor, "-fno-pic", "-fno-stack-protector"),
        *("-ffp-contract=off", "-fno-math-errno", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"),
        *(f"-fno-builtin-{name}" for name in NOT_FOLDED),
        *("-nostdlibinc", "-isystem", str(HEADERS)),
    ]
