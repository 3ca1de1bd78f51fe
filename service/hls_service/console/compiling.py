"""Runs clang on a text that may be wrong, and reads its errors."""

import itertools
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from hls_service.console.results import Diagnostic
from hls_service.errors import InputError
from hls_service.hls.target import clang_flags
from hls_service.llvm.clang import run_clang, unoptimised_flags
from hls_service.llvm.toolchain import find_toolchain

TRIPLE = "x86_64-unknown-linux-gnu"  # where a long has the 64 bits that today's programs count on
HEADERS = Path(__file__).parent / "include"

_MESSAGES = ("-fdiagnostics-parseable-fixits", "-fno-crash-diagnostics", "-Wno-unused-value")
_ERROR = re.compile(r"(?! *\d* \| )(.*?):(\d+):(\d+): (?:fatal )?(error|warning): (.*?)(?: \[-W[^ ]*\])?$")
_FIX = re.compile(r'fix-it:"(.*?)":\{(\d+):(\d+)-(\d+):(\d+)\}:"(.*)"')
_STDIN = "<stdin>"


def flags() -> list[str]:
    machine = [*clang_flags(TRIPLE), "-mlong-double-64", "-fno-builtin", "-fno-strict-aliasing"]
    return ["--no-default-config", "-x", "c", "-std=gnu17", "-isystem", str(HEADERS), *machine]


def line_starts(text: bytes) -> list[int]:
    return [0, *itertools.accumulate(map(len, text.splitlines(keepends=True)))]


def dump_tokens(path: Path, text: bytes) -> bytes:
    """clang's own listing of the tokens, before the preprocessor."""
    arguments = [*flags(), "-fsyntax-only", "-Xclang", "-dump-raw-tokens", "-"]
    done = run_clang(find_toolchain().clang, arguments, path, text)
    if done.returncode:
        raise InputError(f"clang cannot read {path}: {os.fsdecode(done.stderr).strip()}")
    return done.stderr


def compile_text(path: Path, text: bytes) -> tuple[bytes, list[Diagnostic]]:
    """The bitcode of a text that stands in for the file, or else its errors."""
    done = _run(path, [*unoptimised_flags(), "-ferror-limit=0", "-c", "-emit-llvm", "-o", "-", "-"], text)
    errors = _read_errors(done[1], {_STDIN: text})[_STDIN]
    if not (errors or done[0]):
        raise InputError(f"{path} does not compile:\n{done[1].rstrip()}")
    return done[0], errors


def find_errors(path: Path, texts: Sequence[bytes]) -> list[list[Diagnostic]]:
    """Of each text. One process reads them all, since starting clang costs more than a small program does."""
    if not texts:
        return []
    with tempfile.TemporaryDirectory(prefix="hls-gym-") as folder:
        files = {os.path.join(folder, f"{number}.c"): text for number, text in enumerate(texts)}
        for name, text in files.items():
            Path(name).write_bytes(text)
        *others, last = files
        inputs = [*(word for name in others for word in ("-Xclang", name)), last]
        return list(_read_errors(_run(path, ["-fsyntax-only", *inputs])[1], files).values())


def _run(path: Path, arguments: list[str], text: bytes | None = None) -> tuple[bytes, str]:
    own_headers = ["-iquote", str(path.absolute().parent)]
    done = run_clang(find_toolchain().clang, [*flags(), *_MESSAGES, *own_headers, *arguments], path, text)
    return done.stdout, os.fsdecode(done.stderr)


def _read_errors(messages: str, texts: dict[str, bytes]) -> dict[str, list[Diagnostic]]:
    errors: dict[str, list[Diagnostic]] = {name: [] for name in texts}
    starts = {name: line_starts(text) for name, text in texts.items()}

    def offset(name: str, line: str, column: str) -> int:
        return starts[name][min(int(line), len(starts[name])) - 1] + int(column) - 1

    includer, is_in_error = None, False
    for line in messages.split("\n"):
        if (found := re.match(r"In file included from (.*):(\d+):$", line)) and found[1] in texts:
            includer = found[1], found[2], "1"
        elif found := _ERROR.match(line):
            place = (found[1], found[2], found[3]) if found[1] in texts else includer
            if (is_in_error := found[4] == "error" and place is not None) and place:
                errors[place[0]].append(Diagnostic(int(place[1]), offset(*place), found[5]))
        elif is_in_error and (found := _FIX.match(line)) and errors.get(name := found[1]):
            new = os.fsencode(found[6]).decode("unicode_escape")
            fix = offset(name, found[2], found[3]), offset(name, found[4], found[5]), new
            errors[name][-1] = errors[name][-1]._replace(fixes=(*errors[name][-1].fixes, fix))
        elif ": note: " in line:
            is_in_error = False  # a note's fix-it is only one of several ways out
    return errors
