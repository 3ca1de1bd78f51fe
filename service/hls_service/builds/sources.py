"""Which files GCC takes for C, and which for C++."""

from pathlib import Path

from hls_service.errors import InputError

SOURCE_SUFFIXES = (".c", ".i", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".ii")


def language_of(file: Path) -> str:
    """For `-x`, since GCC itself knows few suffixes in upper case. As for GCC, `.C` is C++."""
    if file.suffix.lower() not in SOURCE_SUFFIXES:
        raise InputError(f"{file} is no C or C++ source.")
    return "c" if file.suffix in (".c", ".i") else "c++"
