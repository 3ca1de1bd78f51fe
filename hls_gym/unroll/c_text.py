"""Finds loop statements in C or C++ as it is written, before the preprocessor."""

import bisect
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_SPLICE = r"\\[ \t]*(?:\r\n|\r|\n)"
_COMMENT = rf"//(?:{_SPLICE}|[^\r\n])*|/\*.*?\*/"
_QUOTED = rf"""R"([^\s()\\]*)\(.*?\)\1"|"(?:{_SPLICE}|\\.|[^"\\\r\n])*"|'(?:\\.|[^'\\\r\n])*'"""
_DIRECTIVE = rf"""\#(?:{_SPLICE}|{_COMMENT}|"(?:\\.|[^"\\\r\n])*"|[^\r\n])*"""
_TOKEN = re.compile(rf"{_COMMENT}|{_SPLICE}|(?:u8|[uUL])?(?:{_QUOTED})|{_DIRECTIVE}|\d[\w.']*|\w+|::|\S", re.S | re.A)
_DEFINITION = re.compile(r"#\s*define\s+(\w+)(.*)", re.S)
_WRAPPED = re.compile(r"(\([^()]*\))?[\s\\]*do\b.*\bwhile\s*\(\s*(0|false)\s*\)\s*", re.S)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_CONTROL = frozenset(("for", "while", "do", "if", "else", "switch", "try", ";", "{", "}"))
NEWLINE = re.compile(r"\r\n|\r|\n")


class Token(NamedTuple):
    text: str
    start: int
    end: int


class LoopText(NamedTuple):
    """Positions among the tokens."""

    keyword: int
    body: int
    end: int | None  # just after the body, if that can be told


class Macros(NamedTuple):
    names: frozenset[str]
    structural: frozenset[str]  # those that may be more or less than one statement


def tokens_of(text: str) -> list[Token]:
    """Without comments. A directive is one token."""
    found = (Token(it[0], *it.span()) for it in _TOKEN.finditer(text))
    return [token for token in found if not token.text.startswith(("//", "/*", "\\"))]


def find_macros(texts: Iterable[str]) -> Macros:
    """
    >>> sorted(find_macros(["#define N 4\\n#define TWO a; b\\n#define ALSO TWO"]).structural)
    ['ALSO', 'TWO']
    """
    definitions = [found for text in texts for it in tokens_of(text) if (found := _DEFINITION.match(it.text))]
    bare = [(it[1], {token.text for token in tokens_of(it[2].replace("#", " "))}) for it in definitions]
    bare = [pair for pair, it in zip(bare, definitions, strict=True) if not _WRAPPED.fullmatch(it[2])]
    words = set(_CONTROL)
    while more := {name for name, used in bare if name not in words and not words.isdisjoint(used)}:
        words |= more
    return Macros(frozenset(it[1] for it in definitions), frozenset(words - _CONTROL))


class CText:
    def __init__(self, text: str, macros: Macros) -> None:
        self.text, self.tokens, self._macros = text, tokens_of(text), macros
        self._line_starts = [0, *(it.end() for it in NEWLINE.finditer(text))]
        self._closers: dict[int, int] = {}
        opened: dict[str, list[int]] = {closer: [] for closer in _CLOSERS.values()}
        for at, token in enumerate(self.tokens):
            if token.text in _CLOSERS:
                opened[_CLOSERS[token.text]].append(at)
            elif opened.get(token.text):
                self._closers[opened[token.text].pop()] = at
        self._loops: dict[int, list[LoopText]] = {}
        for loop in self._find_loops():
            self._loops.setdefault(self._line(loop.keyword), []).append(loop)

    def word(self, at: int) -> str:
        return self.tokens[at].text if 0 <= at < len(self.tokens) else ""

    def line_start(self, at: int) -> int:
        return self._line_starts[self._line(at) - 1]

    def loops_on(self, line: int) -> list[LoopText]:
        """Of those that lie in each other, only the innermost, as for the action `unroll`."""
        loops = self._loops.get(line, [])
        return [it for it in loops if not any(it.body <= other.keyword < (it.end or it.body + 1) for other in loops)]

    def is_in_macro_call(self, at: int) -> bool:
        pairs = self._closers.items()
        return any(a < at < b and self.word(a) == "(" and self.word(a - 1) in self._macros.names for a, b in pairs)

    def directives_before(self, at: int) -> Iterator[str]:
        """Those that lead up to a statement, or to its labels. A `_Pragma` counts as one."""
        while True:
            if self.word(at - 1).startswith("#"):
                yield self.word(at := at - 1)
            elif self.word(at - 4) == "_Pragma":
                yield "#pragma " + self.word((at := at - 4) + 2).strip('"')
            elif self.word(at - 1) == ":":
                at -= 2
            else:
                return

    def _line(self, at: int) -> int:
        return bisect.bisect_right(self._line_starts, self.tokens[at].start)

    def _find_loops(self) -> Iterator[LoopText]:
        tails = set()  # each `while` that ends a `do`
        for at, token in enumerate(self.tokens):
            if token.text == "do":
                tails.add(end := self._statement_end(at + 1))
                yield LoopText(at, at + 1, end)
            elif token.text in ("for", "while") and at not in tails and (body := self._after_brackets(at + 1)):
                yield LoopText(at, body, self._statement_end(body))

    def _after_brackets(self, at: int) -> int | None:
        return self._closers[at] + 1 if at in self._closers else None

    def _statement_end(self, at: int | None) -> int | None:
        """None if it depends on the preprocessor."""
        while at is not None:
            word = self.word(at)
            if re.match(r"#\s*pragma", word):
                at += 1
            elif self.word(at + 1) == ":":
                at += 2
            elif word in ("for", "while", "switch", "_Pragma"):
                at = self._after_brackets(at + 1)
            elif word == "if":
                at = self._statement_end(self._after_brackets(at + 1 + (self.word(at + 1) == "constexpr")))
                if at is None or self.word(at) != "else":
                    return None if at is None or self._may_hide_else(at) else at
                at += 1
            elif word == "do":
                tail = self._statement_end(at + 1)
                return tail and self._simple_end(tail + 1)
            else:
                return self._after_brackets(at) if word == "{" else self._simple_end(at)
        return None

    def _may_hide_else(self, at: int) -> bool:
        return bool(re.match(r"#\s*(if|el|endif)", self.word(at))) or self.word(at) in self._macros.structural

    def _simple_end(self, at: int) -> int | None:
        while (word := self.word(at)) != ";":
            if not word or word.startswith("#") or word in _CONTROL or word in self._macros.structural:
                return None
            at = self._closers.get(at, at) + 1
        return at + 1
