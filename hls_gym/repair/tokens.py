"""A C file as clang's tokens, each with its place in the file's bytes."""

from __future__ import annotations

import bisect
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from hls_gym.unroll.c_text import NEWLINE
from hls_service.console.compiling import dump_tokens, line_starts
from hls_service.errors import InputError
from hls_service.hls.target import HEADERS
from hls_service.llvm.clang import check_file, is_cpp, is_ir

MAX_BYTES, MAX_TOKENS = 1 << 20, 20_000
NAME = "$"  # stands for any name of the program's own

Words = tuple[str, ...]


def words_of(text: str) -> Words:
    return tuple(text.split())


TYPES = frozenset(words_of("void char short int long float double signed unsigned bool _Bool size_t FILE"))
TYPES |= {f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)}
QUALIFIERS = frozenset(words_of("const static extern register volatile auto inline typedef restrict"))
TAGS = frozenset(words_of("struct union enum"))
CONTROL = frozenset(words_of("if else for while do switch case default break continue return goto"))
KEYWORDS = TYPES | QUALIFIERS | TAGS | CONTROL | {"sizeof", "main", "define"}

_DUMPED = re.compile(r"(\w+) '(.*?)'\t( \[StartOfLine\])?(?: \[.*?\])*\tLoc=<<stdin>:(\d+):(\d+)>\n", re.S)
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*\Z", re.A)
_LITERAL = re.compile(r"""\.?\d|["']""")


class Token(NamedTuple):
    word: str
    start: int
    end: int
    line: int
    in_directive: bool


@dataclass(frozen=True)
class Text:
    """`source` has one character for each byte, so that no encoding is assumed and none is changed."""

    path: Path
    source: str
    tokens: Sequence[Token]

    @property
    def data(self) -> bytes:
        return self.source.encode("latin-1")

    @cached_property
    def words(self) -> Words:
        return tuple(token.word for token in self.tokens)

    @cached_property
    def shapes(self) -> Words:
        return shapes_of(self.words)

    @cached_property
    def uses(self) -> Counter[str]:
        return Counter(self.words)

    @cached_property
    def newline(self) -> str:
        return found[0] if (found := NEWLINE.search(self.source)) else "\n"

    @cached_property
    def _line_starts(self) -> list[int]:
        return line_starts(self.data)

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def line(self, at: int) -> int:
        return self.tokens[min(max(at, 0), len(self.tokens) - 1)].line if self.tokens else 1

    def line_start(self, at: int) -> int:
        return self._line_starts[self.line(at) - 1]

    def starts_line(self, at: int) -> bool:
        return at <= 0 or at >= len(self.tokens) or self.line(at - 1) != self.line(at)

    def indent(self, at: int) -> str:
        start = self.line_start(at)
        line = self.source[start : start + 200]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def token_at(self, offset: int) -> int:
        """The first that ends after a place."""
        return bisect.bisect_right(self.tokens, offset, key=lambda token: token.end)


def read_text(path: Path) -> Text:
    check_file(path)
    if is_cpp(path) or is_ir(path):
        raise InputError(f"{path} is not C, and only C can be repaired.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB.")
    if b"\0" in (data := path.read_bytes()):
        raise InputError(f"{path} is binary or UTF-16, which no C compiler reads. Save it as UTF-8.")
    if not (text := lex(path, data)).tokens:
        raise InputError(f"{path} holds no code.")
    return text


def lex(path: Path, data: bytes) -> Text:
    """Without comments. An #include is one token."""
    found = _DUMPED.findall(dump_tokens(path, data).decode("latin-1"))
    starts = line_starts(data)
    places = [*(starts[int(line) - 1] + int(column) - 1 for *_, line, column in found), len(data)]
    tokens: list[Token] = []
    in_directive = is_first = False
    for (kind, word, starts_line, line, _), start, end in zip(found, places, places[1:], strict=False):
        is_first |= bool(starts_line)
        if kind == "comment" or not word.strip(" \t\r\n\f\v"):
            continue
        in_directive = word == "#" if is_first else in_directive
        if in_directive and not is_first and (tokens[-1].word, word) == ("#", "include"):
            tokens[-1] = tokens[-1]._replace(word="#include ", end=end)
        elif in_directive and not is_first and tokens[-1].word.startswith("#include"):
            tokens[-1] = tokens[-1]._replace(word=tokens[-1].word + word, end=end)
        else:
            tokens.append(Token(word, start, end, int(line), in_directive))
        is_first = False
    if len(tokens) > MAX_TOKENS:
        raise InputError(f"{path} has {len(tokens):,} tokens, and the limit is {MAX_TOKENS:,}.")
    return Text(path, data.decode("latin-1"), tokens)


def is_identifier(word: str) -> bool:
    return word not in KEYWORDS and bool(_IDENTIFIER.match(word))


def is_literal(word: str) -> bool:
    return bool(_LITERAL.match(word))


def shapes_of(words: Words) -> Words:
    """With NAME for each name that the program has chosen.

    >>> shapes_of(("puts", "(", "time", ",", "NULL", ")"))
    ('puts', '(', '$', ',', 'NULL', ')')
    """
    called = {word for word, following in itertools.pairwise(words) if following == "("}
    fixed = {
        it for it in library() if it in called or it.isupper() or it in ("stdin", "stdout", "stderr", "true", "false")
    }
    return tuple(NAME if is_identifier(word) and word not in fixed else word for word in words)


@cache
def library() -> dict[str, str]:
    """The standard library's names, each with its header."""
    headers = dict.fromkeys(("bool", "true", "false"), "stdbool.h") | dict.fromkeys(("NULL", "size_t"), "stdlib.h")
    headers |= dict.fromkeys(words_of("INT_MAX INT_MIN LONG_MAX LONG_MIN UINT_MAX CHAR_MAX"), "limits.h")
    headers |= dict.fromkeys(words_of("stdin FILE gets"), "stdio.h") | {
        it: "stdint.h" for it in TYPES if "int" in it[:-1]
    }
    for name in words_of("stdio.h bits/stdlib.h string.h ctype.h bits/math.h time.h assert.h"):
        found = re.findall(r"#define (\w+)|\bF\((\w+)\)|^\w[\w *]*?(\w+)\(", (HEADERS / name).read_text(), re.M)
        headers |= {word: Path(name).name for word in map("".join, found) if not word.startswith("_")}
    return headers
