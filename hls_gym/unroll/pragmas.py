"""Puts unroll pragmas into one file's text. Every byte that was there stays."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from hls_gym.unroll.c_text import NEWLINE, CText, LoopText, Macros


class Dialect(NamedTuple):
    on: str
    off: str
    is_inside: bool  # it stands in the body, and not before the loop


DIALECTS = {
    "clang": Dialect("#pragma unroll {}", "#pragma nounroll", False),
    "vitis": Dialect("#pragma HLS unroll factor={}", "#pragma HLS unroll off=true", True),
    "smarthls": Dialect("#pragma HLS loop unroll factor({})", "#pragma HLS loop unroll factor(1)", False),
}
HAS_PRAGMA = "it already has a pragma or a directive"

_LOOP_PRAGMA = re.compile(r"#\s*pragma\s+(omp\b|(GCC\s+|clang\s+loop\b.*|HLS\s+loop\s+)?(no)?unroll)", re.IGNORECASE)
_RENUMBERING = re.compile(r"#\s*(line\b|\d)")
_REST_OF_LINE = re.compile(r"[ \t]*(?://[^\r\n\\]*|/\*(?:(?!\*/)[^\r\n])*\*/[ \t]*)?(?=[\r\n])")
_INDENT = re.compile(r"[ \t]*")

Insertion = tuple[int, str]


def add_pragmas(
    source: bytes, factors: Mapping[int, int], dialect: Dialect, macros: Macros
) -> tuple[bytes, dict[int, str]]:
    """`factors` is by line. Also returns why it has left out each line that it has."""
    text = CText(source.decode("latin-1"), macros)  # which keeps any encoding's bytes
    if any(_RENUMBERING.match(token.text) for token in text.tokens):
        return source, dict.fromkeys(factors, "the file renumbers its lines with #line")
    insertions, left_out = [], {}
    for line, factor in sorted(factors.items(), reverse=True):  # so that an inner loop's brace closes first
        loops = text.loops_on(line)
        if reason := _why_not(text, loops, dialect):
            left_out[line] = reason
            continue
        pragma = dialect.on.format(factor) if factor > 1 else dialect.off
        for loop in loops:
            insertions += _inside(text, loop, pragma) if dialect.is_inside else [_before(text, loop, pragma)]
    return _inserted(text.text, insertions).encode("latin-1"), left_out


def _why_not(text: CText, loops: list[LoopText], dialect: Dialect) -> str | None:
    if not loops:
        return "no for, while or do starts on its line, so a macro or a goto makes it"
    for loop in loops:
        if any(map(_LOOP_PRAGMA.match, text.directives_before(loop.keyword))):
            return HAS_PRAGMA
        if text.is_in_macro_call(loop.keyword):
            return "it is in a macro's argument"
        if dialect.is_inside and text.word(loop.body) != "{" and loop.end is None:
            return "a macro or an #if hides where its body ends; put the body in braces"
    return None


def _indent(text: CText, at: int) -> str:
    return next(_INDENT.finditer(text.text, text.line_start(at)))[0]


def _before(text: CText, loop: LoopText, pragma: str) -> Insertion:
    start, indent = text.tokens[loop.keyword].start, _indent(text, loop.keyword)
    line_start = text.line_start(loop.keyword)
    is_first = line_start + len(indent) == start and not text.text[:line_start].rstrip().endswith("\\")
    return start, ("" if is_first else f"\n{indent}") + f"{pragma}\n{indent}"


def _inside(text: CText, loop: LoopText, pragma: str) -> list[Insertion]:
    indent = _indent(text, loop.keyword)
    if text.word(loop.body) == "{" or loop.end is None:
        return [_line_after(text, loop.body, indent, pragma)]
    opening = text.tokens[loop.body - 1].end, " {"
    return [opening, _line_after(text, loop.body - 1, indent, pragma), _line_after(text, loop.end - 1, indent, "}")]


def _line_after(text: CText, at: int, indent: str, line: str) -> Insertion:
    """A comment stays on the line that it is about."""
    end = text.tokens[at].end
    if rest := _REST_OF_LINE.match(text.text, end):
        return rest.end(), f"\n{indent}{line}"
    return end, f"\n{indent}{line}\n{indent}"


def _inserted(text: str, insertions: list[Insertion]) -> str:
    pieces, done = [], 0
    for position, new in sorted(insertions, key=lambda it: it[0]):
        ending = NEWLINE.search(text, position) or NEWLINE.search(text)
        pieces += [text[done:position], new.replace("\n", ending[0] if ending else "\n")]
        done = position
    return "".join([*pieces, text[done:]])
