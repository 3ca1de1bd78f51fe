"""Finds the routines of the C library that a program defines for itself, such as a `sqrt` made for hardware.

clang must be told of them. Otherwise it takes each call for the standard routine, and folds or replaces it.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from hls_service.hls.target import HEADERS

_NOT_CODE = re.compile(rb'/\*.*?(?:\*/|\Z)|//[^\n]*|"(?:\\.|[^"\\\n])*"?|^[ \t]*#[^\n]*', re.DOTALL | re.MULTILINE)
# A parameter list, and then a body or the declarations of old C.
_DEFINITION = re.compile(rb"\b([a-z]\w*)\s*\([^;{}()]*\)\s*[{A-Za-z]")


def own_routines(files: Iterable[Path]) -> list[str]:
    code = (_NOT_CODE.sub(b" ", path.read_bytes()) for path in files)
    return sorted(name.decode() for name in library_names().intersection(_DEFINITION.findall(b";".join(code))))


@cache
def library_names() -> frozenset[bytes]:
    """A name too many does no harm."""
    text = b"".join(path.read_bytes() for path in HEADERS.rglob("*.h"))
    names = {*re.findall(rb"\b([a-z]\w*)\(", text), *re.findall(rb"(\w+)\)", text)}  # math.h lists them as F(name)
    return frozenset(names | {name + b"f" for name in names})
