"""Turns Vitis's unroll and inline pragmas, which clang ignores, into calls that `directives.py` finds in the IR.

It works on preprocessed text, so `#if`, `_Pragma` and macros mean what they mean to the compiler.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from pathlib import Path

from hls_service.errors import InputError
from hls_service.llvm.clang import Unit, compile_file
from hls_service.llvm.own_actions import COMPLETELY

UNROLL, INLINE = "__hls_unroll", "__hls_inline"


class Inlining(IntEnum):
    OFF = 0
    ON = 1
    RECURSIVE = 2


_ASKS_FOR_NO_HARDWARE = {"unroll", "inline", "loop_tripcount", "top", "reset", "alias", "stable"}
_MAY_HAVE_ONE = re.compile(rb"pragma\b.{0,80}?\bHLS\b|\bHLS[ \t]+[a-z]|\b_Pragma\b", re.IGNORECASE)
_DIRECTIVE = re.compile(r"^#(?:(define|undef) .*|pragma +((?i:HLS)\b|unroll\b|clang loop\b|pack\b)(.*))", re.MULTILINE)
_PARTS = re.compile(r"\s*(?:if\s*(\(.*?\))\s*(?=[A-Za-z]))?(\w*)(.*)", re.IGNORECASE)
_FACTOR = re.compile(r"\bfactor\s*=\s*(.+?)(?=(?<=[\w)])\s+[A-Za-z]|;|$)", re.IGNORECASE)
_OFF = re.compile(r"(?<![=\w])off\b(?!\s*=\s*false)", re.IGNORECASE)
_BEFORE_A_BARE_BODY = re.compile(r"(?:\)|\belse|\bdo)\s*(?:(?:case\b[^;{}]*|\w+\s*):\s*)*$")
_DECLARATIONS = "".join(f'__attribute__((nothrow)) void {name}(int) __asm__("{name}");' for name in (UNROLL, INLINE))
_LINE_OF_THE_PREPROCESSOR = re.compile(r"^#.*\n?", re.MULTILINE)
_SEPARATOR = "__hls_next"


def may_have_pragmas(text: bytes) -> bool:
    return bool(_MAY_HAVE_ONE.search(text))


def is_unmodelled(name: str, is_off: bool) -> bool:
    """Whether a pragma asks for hardware that we do not build."""
    return bool(name) and name not in _ASKS_FOR_NO_HARDWARE and not is_off


def compile_with_pragmas(path: Path, flags: Sequence[str]) -> tuple[Unit, set[str]]:
    """Also returns the names of all its HLS pragmas that are not turned off."""
    preprocessed = compile_file(path, [*flags, "-E", "-dD"])
    text = preprocessed.ir.decode("latin-1")
    directives = list(_DIRECTIVE.finditer(text))
    names: set[str] = set()
    pieces, code, at = [], "", 0
    lines = [_translate(found[2], found[3], names) if found[2] else found[0] for found in directives]
    for found, line in zip(directives, _expand_macros(path, lines), strict=True):
        pieces.append(text[at : found.start()])
        code = (code + _LINE_OF_THE_PREPROCESSOR.sub("", pieces[-1]).rstrip())[-200:]
        if line.startswith("(") and _BEFORE_A_BARE_BODY.search(code):
            line = f"if ({line}, 0) {{}} else"
        pieces.append(line + ";" * line.startswith("("))
        at = found.end()
    first, _, rest = "".join([*pieces, text[at:]]).partition("\n")  # the first line names the file
    try:
        unit = compile_file(path, flags, f"{first}\n{_DECLARATIONS}\n{rest}".encode("latin-1"))
    except InputError as error:
        compile_file(path, flags)  # whose message shows the user's own lines
        advice = "An unroll or inline pragma belongs inside a function's braces, and a factor must be a constant."
        first_error = next((line for line in str(error).splitlines() if "error:" in line), error)
        raise InputError(f"{first_error}\n{advice}") from None
    return replace(unit, inputs=preprocessed.inputs), names


def _translate(family: str, text: str, names: set[str]) -> str:
    """An expression in brackets, a pragma of clang's, or nothing. Macros are still to be expanded."""
    if family.upper() != "HLS":
        return f"pragma {family}{text}"
    condition, name, options = next(_PARTS.finditer(text)).groups()
    name, is_off = name.lower(), bool(_OFF.search(options))
    if name in ("unroll", "inline") or is_unmodelled(name, is_off):
        names.add(name)
    if name == "unroll":
        factor = _FACTOR.search(options)
        call = f"{UNROLL}({1 if is_off else factor[1] if factor else COMPLETELY})"
    elif name == "inline":
        mode = Inlining.OFF if is_off else Inlining.RECURSIVE if "recursive" in options.lower() else Inlining.ON
        call = f"{INLINE}({mode.value})"
    else:
        return ""
    return f"(__hls_at_run_time && {condition or 1} ? {call} : (void)0)"


def _expand_macros(path: Path, lines: list[str]) -> list[str]:
    """The preprocessor leaves pragmas alone, so it gets a second turn with just those and the definitions."""
    is_cpp = "#define __cplusplus" in {line[:19] for line in lines}
    at_run_time = f"#define __hls_at_run_time {'!__builtin_is_constant_evaluated()' if is_cpp else 1}"
    script = [at_run_time, *(line if line.startswith("#") else f"{_SEPARATOR} {line}" for line in lines)]
    text = compile_file(path, ["-E", "-P", "-undef"], "\n".join(script).encode("latin-1"), is_preprocessed=False).ir
    expanded = (" ".join(part.split()) for part in text.decode("latin-1").split(_SEPARATOR)[1:])
    return ["" if line.startswith("#") else "#" * line.startswith("pragma") + next(expanded) for line in lines]
