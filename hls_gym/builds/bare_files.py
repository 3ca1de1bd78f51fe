"""The build for source files that come without one."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from hls_service.builds.sources import language_of
from hls_service.errors import InputError
from hls_service.hls.source import Source


def program_name(source: Source) -> str:
    return source.files[0].stem


def build_command(source: Source, compiler: Path, folder: Path) -> str:
    """Makes the program under its first file's name, and as a.out. Paths stay as the user's own command has them."""
    for file in source.files:
        if not (folder / file).is_file():
            raise InputError(f"{file}: no such file.")

    def spelled(path: Path) -> str:
        is_outside = ".." in path.parts or not (folder / path).resolve().is_relative_to(folder)
        return os.path.abspath(folder / path) if is_outside else f"./{path}" if str(path)[0] in "-@" else str(path)

    words = [
        str(compiler),
        "-O2",
        *(f"-I{spelled(d)}" for d in source.include_dirs),
        *(f"-D{d}" for d in source.defines),
    ]
    for file in source.files:
        words += ["-x", language_of(file), spelled(file)]
    program = f"./{program_name(source)}"
    words += ["-o", program, *(["-lstdc++"] if "c++" in map(language_of, source.files) else []), "-lm"]
    return f"{shlex.join(words)} && ln -sf {shlex.quote(program)} a.out"


def absolute(source: Source, folder: Path) -> Source:
    return Source(
        tuple(folder / f for f in source.files), tuple(folder / d for d in source.include_dirs), source.defines
    )
