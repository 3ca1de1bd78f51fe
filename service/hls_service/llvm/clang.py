"""Turns the user's files into unoptimised LLVM IR, with no temporary file."""

import codecs
import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hls_service.errors import InputError, ToolError
from hls_service.llvm.toolchain import find_toolchain

MAX_FILE_BYTES = 64 << 20
TIMEOUT_SECONDS = 120

# Old C is common, and these were only warnings until clang 16.
LENIENT_C = (
    *("-Wno-implicit-function-declaration", "-Wno-implicit-int", "-Wno-int-conversion"),
    *("-Wno-return-mismatch", "-Wno-incompatible-pointer-types"),
)
_C = ("-x", "c", "-std=gnu17", "-fcommon", *LENIENT_C)
_CPP = ("-x", "c++", "-std=gnu++17", "-Wno-register")
_LANGUAGES = {".c": _C, ".C": _CPP, ".cc": _CPP, ".cpp": _CPP, ".cxx": _CPP, ".c++": _CPP}
_INCLUDED = re.compile(r"^\.+ (.*)\n", re.MULTILINE)  # how `clang -H` lists a header


@dataclass(frozen=True)
class Unit:
    """The IR of one file, as text or bitcode."""

    name: str
    ir: bytes
    inputs: tuple[Path, ...] = ()  # the file and the headers that it read


def unoptimised_flags() -> list[str]:
    """-O0 would mark functions `optnone`, and -O1 would forbid unrolling. These do neither, and run no pass."""
    lines = ["-gline-tables-only", "-gno-column-info", "-fdebug-compilation-dir=."]
    if find_toolchain().version >= 22:
        lines.append("-gno-key-instructions")  # they are numbered by a counter, so equal states would differ
    return ["-O2", "-Xclang", "-disable-llvm-passes", *lines]


def is_ir(path: Path) -> bool:
    return path.suffix.lower() in (".ll", ".bc")


def _language(path: Path) -> tuple[str, ...] | None:
    return _LANGUAGES.get(path.suffix) or _LANGUAGES.get(path.suffix.lower())


def is_source(path: Path) -> bool:
    return _language(path) is not None


def is_cpp(path: Path) -> bool:
    return _language(path) is _CPP


def compile_file(path: Path, flags: Sequence[str], text: bytes | None = None, is_preprocessed: bool = True) -> Unit:
    """Compile a C or C++ file, or some `text` in its place. A file of IR is taken as it is."""
    check_file(path)
    if is_ir(path):
        return Unit(path.name, path.read_bytes().removeprefix(codecs.BOM_UTF8), (path.absolute(),))
    if (language := _language(path)) is None:
        raise InputError(f"{path}: not a C, C++ or LLVM IR file. Its name must end in .c, .cpp, .ll or .bc.")
    if text is not None and is_preprocessed:
        language = (*language, "-x", "c++-cpp-output" if is_cpp(path) else "cpp-output")
    return compile_with(find_toolchain().clang, path, ["--no-default-config", *language, *flags], text)


def compile_with(clang: Path, path: Path, flags: Sequence[str], text: bytes | None = None) -> Unit:
    """For a clang of any version."""
    check_file(path)
    options = ["-c", "-emit-llvm", "-w", "-H", "-o", "-", "-fno-crash-diagnostics"]
    done = run_clang(clang, [*options, *flags, as_argument(path) if text is None else "-"], path, text)
    messages = os.fsdecode(done.stderr)
    if done.returncode:
        raise InputError(f"{path} does not compile:\n{_INCLUDED.sub('', messages).rstrip()}")
    inputs = dict.fromkeys([path, *map(Path, _INCLUDED.findall(messages))])
    return Unit(path.name, done.stdout, tuple(file.absolute() for file in inputs))


def as_argument(path: Path) -> str:
    """clang would read a leading dash as an option, and a leading @ as a file of options."""
    return f"./{path}" if str(path).startswith(("-", "@")) else str(path)


def check_file(path: Path) -> None:
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Name the source files in it.")
    if not os.path.isfile(path):
        raise InputError(f"{path}: no such file.")
    if not os.access(path, os.R_OK):
        raise InputError(f"{path}: no permission to read it.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MB.")


def run_clang(
    clang: Path, arguments: list[str], path: Path, text: bytes | None = None, temporary: Path | None = None
) -> subprocess.CompletedProcess[bytes]:
    """`path` is for messages, and `temporary` the folder for files between its steps."""
    settings = {**os.environ, "TMPDIR": str(temporary), "LC_ALL": "C"} if temporary else None
    try:
        return subprocess.run(
            [clang, *arguments], input=text or b"", capture_output=True, timeout=TIMEOUT_SECONDS, env=settings
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"{path}: clang did not finish within {TIMEOUT_SECONDS} seconds.") from None
    except OSError as error:
        raise ToolError(f"cannot run {clang}: {error.strerror}.") from None
