"""Hides the routines of math.h that round from the optimiser, for a program that would notice.

LLVM computes `sin(1)` with the host's library, and rewrites `pow(8, x)` as `exp2(3 * x)`. Either may change the last
bit of a result. That is worth many cycles and seldom shows, but where it does, it looks like a miscompile.
"""

import re

from hls_service.llvm import capi
from hls_service.llvm.module import Module, rename

_PREFIX = "opaque."
_ROUTINES = r"a?(?:sin|cos|tan)h?|atan2|exp(?:2|10|m1)?|log(?:2|10|1p)?|pow|cbrt|erf|hypot"
_SYMBOL = re.compile(rf"llvm\.({_ROUTINES})\.f(32|64)|((?:{_ROUTINES})f?)")


def hide_inexact_math(module: Module) -> bool:
    """Give those routines names that LLVM does not know. Returns whether there were any."""
    found = [(ref, match) for ref, name in module.called_declarations() if (match := _SYMBOL.fullmatch(name))]
    for ref, match in found:
        _take_name(module, ref, _PREFIX + (match[3] or match[1] + "f" * (match[2] == "32")))
    return bool(found)


def reveal(module: Module, declaration: int, name: str) -> str:
    """Give a routine its name back, if it was hidden. Returns that name."""
    if name.startswith(_PREFIX):
        name = name.removeprefix(_PREFIX)
        _take_name(module, declaration, name)
    return name


def _take_name(module: Module, declaration: int, name: str) -> None:
    if namesake := module.function(name):
        capi.ReplaceAllUsesWith(declaration, namesake)
    else:
        rename(declaration, name)
