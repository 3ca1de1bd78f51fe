"""Compiles a design's files, with their HLS pragmas and our vendor headers."""

import os
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from hls_service.errors import InputError
from hls_service.hls.own_routines import own_routines
from hls_service.hls.pragmas import compile_with_pragmas, may_have_pragmas
from hls_service.hls.target import HEADERS, VENDOR_HEADERS
from hls_service.llvm.clang import Unit, check_file, compile_file, is_ir
from hls_service.llvm.toolchain import find_toolchain

_VENDOR_HEADER = re.compile(
    r"^(.*?:\d+):\d+: fatal error: "
    r"'((?:.*/)?(?:(?:ap|hls|xf|xcl|ac)_\w+|autopilot\w+)\.h(?:pp)?|(?:hls|HLS)/.+)' file not",
    re.MULTILINE,
)

Task = tuple[Path, Sequence[str]]  # a file and its flags


class Compiled(NamedTuple):
    unit: Unit
    pragmas: frozenset[str] = frozenset()

    @property
    def is_for_vitis(self) -> bool:
        return bool(self.pragmas) or any(path.is_relative_to(VENDOR_HEADERS) for path in self.unit.inputs)


def compile_all(tasks: Sequence[Task]) -> list[Compiled]:
    """On all cores. The files are one program, so a library routine that one defines is its own in all of them."""
    for path, _ in tasks:
        check_file(path)
    own = own_routines(path for path, _ in tasks if not is_ir(path))
    while True:
        extra = [f"-fno-builtin-{name}" for name in own]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            compiled = list(pool.map(compile_design, *zip(*((p, [*f, *extra]) for p, f in tasks), strict=True)))
        known, own = own, own_routines(own_text(it.unit for it in compiled))
        if own == known:
            return compiled


def compile_design(path: Path, flags: Sequence[str]) -> Compiled:
    try:
        if is_ir(path) or not may_have_pragmas(path.read_bytes()):
            unit = compile_file(path, flags)
            if not any(may_have_pragmas(header.read_bytes()) for header in own_text([unit])[1:]):
                return Compiled(unit)
        unit, pragmas = compile_with_pragmas(path, flags)
    except InputError as error:
        if missing := _VENDOR_HEADER.search(str(error)):
            ours = ", ".join(sorted(header.name for header in VENDOR_HEADERS.glob("*.h")))
            raise InputError(
                f"{missing[1]}: the vendor header {missing[2]} is not supported. We have {ours}."
            ) from None
        raise
    return Compiled(unit, frozenset(pragmas))


def own_inputs(units: Iterable[Unit]) -> list[Path]:
    """The user's files, without our headers, clang's and the system's."""
    prefix = find_toolchain().prefix
    folders = [HEADERS, VENDOR_HEADERS, "/usr/include", "/usr/lib", prefix / "lib", prefix / "include"]
    others = tuple(f"{folder}/" for folder in (*folders, *prefix.glob("*-linux-gnu")))
    paths = ((at, path) for unit in units for at, path in enumerate(unit.inputs))
    return list(dict.fromkeys(path for at, path in paths if not (at and os.path.normpath(path).startswith(others))))


def own_text(units: Iterable[Unit]) -> list[Path]:
    return [path for path in own_inputs(units) if not is_ir(path)]
