"""Finds clang and the libLLVM that belongs to it."""

import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hls_service.errors import ToolError

SETTING = "HLS_GYM_LLVM"
VERSIONS = (19, 22, 21, 20)  # in order of preference; our published figures are LLVM 19's
HOW_TO_INSTALL = (
    "Run `sudo apt-get install clang-19`, or `conda install -c conda-forge clang=19`, "
    f"or set {SETTING} to the folder that holds bin/clang."
)


@dataclass(frozen=True)
class Toolchain:
    version: int
    prefix: Path
    clang: Path
    library: Path


def find_toolchain() -> Toolchain:
    """The LLVM that the setting names, or else the system's."""
    return _find(os.environ.get(SETTING, ""))


@cache
def _find(setting: str) -> Toolchain:
    for prefix in [Path(setting).expanduser().absolute()] if setting else _usual_prefixes():
        for version in VERSIONS:
            if toolchain := _toolchain_at(prefix, version):
                return toolchain
    where = f"in {SETTING}={setting}" if setting else "on this machine"
    raise ToolError(f"found no clang with libLLVM {min(VERSIONS)} to {max(VERSIONS)} {where}. {HOW_TO_INSTALL}")


def _usual_prefixes() -> Iterator[Path]:
    yield Path(sys.prefix)  # a conda environment
    for version in VERSIONS:
        yield Path(f"/usr/lib/llvm-{version}")
    for name in [*(f"clang-{version}" for version in VERSIONS), "clang"]:
        if clang := shutil.which(name):
            yield Path(clang).resolve().parent.parent


def _toolchain_at(prefix: Path, version: int) -> Toolchain | None:
    clangs = [prefix / "bin" / f"clang-{version}", prefix / "bin" / "clang"]
    clang = next((path for path in clangs if path.is_file()), None)
    if clang is None or not any(prefix.glob(f"lib*/clang/{version}")):
        return None
    # Debian keeps the library outside the prefix, in the system's own folder.
    for folder in (prefix / "lib", prefix / "lib64", *Path("/usr/lib").glob("*-linux-gnu")):
        for library in sorted(folder.glob(f"libLLVM.so.{version}*")):
            if library.is_file():
                return Toolchain(version, prefix, clang, library)
    return None
