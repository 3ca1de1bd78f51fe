"""The processors that we compile for, and the compiler's flags that a user may add."""

import platform
import re
from collections.abc import Iterable
from typing import NamedTuple

from hls_service.errors import InputError


class Target(NamedTuple):
    name: str
    machine: str  # as `uname -m` has it
    processor: str
    flags: tuple[str, ...] = ()

    @property
    def triple(self) -> str:
        return f"{self.machine}-linux-gnu"

    @property
    def clang_flags(self) -> list[str]:
        return ["--no-default-config", f"--target={self.triple}", *self.flags]


X86 = Target("x86-64", "x86_64", "x86-64")
AARCH64 = Target("aarch64", "aarch64", "cortex-a72", ("-mcpu=cortex-a72",))
TARGETS = {target.name: target for target in (X86, AARCH64)}
HOST = AARCH64 if platform.machine() == AARCH64.machine else X86

# Those whose whole effect is recorded in the IR. Any other would reach clang's code generator, but not ours.
_CARRIED = re.compile(
    r"[^-].*|-([DUI].*|std=.*|i(system|nclude|quote|dirafter).*|-sysroot.*|nostdinc.*|ansi|pedantic.*|pthread|w"
    r"|W(?![al],).*|g[0-3]?|gline-tables-only|m(arch|cpu|tune)=.*|m(no-)?(sse|ssse|avx|bmi|fma|popcnt|aes|red-zone).*"
    r"|f(no-)?(common|pic|PIC|pie|PIE|strict-aliasing|strict-overflow|wrapv|(un)?signed-char|short-enums|builtin.*"
    r"|freestanding|exceptions|rtti|threadsafe-statics|visibility.*|omit-frame-pointer|(asynchronous-)?unwind-tables"
    r"|stack-protector.*|gnu89-inline|math-errno|ms-extensions|delete-null-pointer-checks))"
)


def find_target(name: str) -> Target:
    if not isinstance(name, str) or name.replace("_", "-") not in TARGETS:
        raise InputError(f"there is no target {name!r}. Choose from: {', '.join(TARGETS)}.")
    return TARGETS[name.replace("_", "-")]


def check_flags(flags: Iterable[str]) -> None:
    for flag in flags:
        if flag != "-Oz" and not _CARRIED.fullmatch(flag):
            raise InputError(f"the flag {flag} is not supported. Leave it out; docs/shrink.md lists those that are.")
