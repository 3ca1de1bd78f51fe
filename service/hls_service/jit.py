"""How we compile with numba: two decorators and the folder of the compiled code.

Compiled code never allocates. Python hands it every array, which lets numba drop its reference
counting: that would otherwise cost more than the work in most of our small functions.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
import numpy as np

from hls_service.cache import cache_folder

Array = np.ndarray[Any, Any]
Row = Any  # one row of a structured array; compiled code reads its fields as attributes
int64 = cast(Callable[[Any], int], np.int64)  # in compiled code, `int` means 64 bits with a sign
Function = TypeVar("Function", bound=Callable[..., Any])


def _compiled_sources() -> list[bytes]:
    """numba notices a change only in an entry point's own file, not in what it calls or its constants."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return [text for text in sources if any(mark in text for mark in (b"@jit", b"@entry", b"IntEnum", b"numba"))]


_VERSIONS = (__file__, sys.version, numba.__version__, llvmlite.binding.get_host_cpu_name())
CACHE = cache_folder("numba", [*_compiled_sources(), *map(os.fsencode, _VERSIONS)])
numba.config.CACHE_DIR = str(CACHE)

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def entry(function: Function) -> Function:
    """Compile a function that Python calls."""
    return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))


def jit(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    dispatcher = numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    # Left alone, numba compiles a function again for every different constant that it is given.
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda arguments, keywords: resolve(tuple(map(_plain, arguments)), keywords)
    return cast(Function, dispatcher)


def _plain(type_: Any) -> Any:
    return numba.int64 if isinstance(type_, numba.types.IntEnumMember) else numba.types.unliteral(type_)


def table(*fields: str) -> np.dtype[Any]:
    """A row type of 64-bit integers. With one integer type, numba compiles each function once."""
    return np.dtype([(field, np.int64) for field in fields], align=True)
