"""Our C runtime, compiled once, and linked into each program as far as it needs it."""

import os
from functools import cache, lru_cache
from pathlib import Path

from hls_service.cache import build_once, cache_folder, digest
from hls_service.hls.inexact_math import reveal
from hls_service.hls.lower import lower
from hls_service.hls.target import HEADERS, clang_flags
from hls_service.jit import CACHE
from hls_service.llvm import capi
from hls_service.llvm.clang import compile_file
from hls_service.llvm.module import Context, Linkage, Module, name_of

_SOURCES = Path(__file__).parent / "runtime"
_OPTIMISED = ("-O2", "-ffreestanding", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops")


def link_library(module: Module) -> None:
    """Define the routines that the module calls and lacks, as far as we have them."""
    called, triple = [reveal(module, ref, name) for ref, name in module.called_declarations()], module.triple
    if wanted := _routines(triple).intersection(called):
        module.link(module.context.parse(_part(triple, wanted)))


@lru_cache(256)
def _part(triple: str, wanted: frozenset[str]) -> bytes:
    """Just these routines, and what they call."""

    def extract() -> bytes:
        with Context() as context:
            part = context.parse(_runtime(triple))
            part.internalise(wanted)
            part.run("globaldce")
            return part.bitcode()

    return build_once(_folder(triple) / f"{digest(map(str.encode, sorted(wanted)))}.bc", extract)


@cache
def _routines(triple: str) -> frozenset[str]:
    def list_names() -> bytes:
        with Context() as context:
            functions = context.parse(_runtime(triple)).functions()
            public = (ref for ref in functions if capi.GetLinkage(ref) != Linkage.INTERNAL)
            return " ".join(name_of(ref) for ref in public if not capi.IsDeclaration(ref)).encode()

    return frozenset(build_once(_folder(triple) / "names.txt", list_names).decode().split())


def _runtime(triple: str) -> bytes:
    """The whole runtime, already lowered, as bitcode."""
    return build_once(_folder(triple) / "runtime.bc", lambda: _build([*clang_flags(triple), *_OPTIMISED]))


@cache
def _folder(triple: str) -> Path:
    files = sorted([*_SOURCES.glob("*.[ch]"), *HEADERS.rglob("*.h"), Path(__file__).with_name("intrinsics.py")])
    settings = [*clang_flags(triple), *_OPTIMISED, str(capi.TOOLCHAIN.library), CACHE.name]
    return cache_folder("runtime", [*(path.read_bytes() for path in files), *map(os.fsencode, settings)])


def _build(flags: list[str]) -> bytes:
    with Context() as context:
        whole, *others = (context.parse(compile_file(path, flags).ir) for path in sorted(_SOURCES.glob("*.c")))
        for other in others:
            whole.link(other)
        lower(whole, link_library=lambda _: None)
        return whole.bitcode()
