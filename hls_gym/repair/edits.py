"""Changes to a program's tokens, and how they are written into its text with all else left as it is."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from hls_gym.repair.tokens import Text, Words, is_identifier, is_literal
from hls_service.console.results import shared_start

_STATEMENT_ENDS = (";", "{", "}", "")


class Edit(NamedTuple):
    start: int
    end: int
    new: Words

    @property
    def size(self) -> int:
        return max(self.end - self.start, len(self.new))


class Candidate(NamedTuple):
    family: str  # what proposed it
    edits: tuple[Edit, ...]  # in order, and apart

    @property
    def size(self) -> int:
        return sum(edit.size for edit in self.edits)


def replacing(family: str, start: int, end: int, *new: str) -> Candidate:
    return Candidate(family, (Edit(start, end, new),))


def wrapping(family: str, start: int, end: int, before: Words, after: Words) -> Candidate:
    return Candidate(family, (Edit(start, start, before), Edit(end, end, after)))


def edited(words: Words, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> Words:
    """The words from `start` to `end`, among which the edits lie."""
    result: Words = ()
    for edit in edits:
        result, start = result + words[start : edit.start] + edit.new, edit.end
    return result + words[start:end]


def differences(old: Words, new: Words, offset: int = 0) -> list[Edit]:
    """
    >>> differences(("a", "<", "b"), ("a", "<=", "b"))
    [Edit(start=1, end=2, new=('<=',))]
    """
    return [Edit(offset + a, offset + b, new[c:d]) for a, b, c, d in unmatched(old, new)]


def unmatched(old: Words, new: Words) -> list[tuple[int, int, int, int]]:
    """The ranges in which two sequences differ."""
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if not (old and new) or len(old) == len(new) == 1:
        return [(head, head + len(old), head, head + len(new))] if old or new else []
    # Matching the commonest tokens too takes quadratic time, which only a short text can afford.
    steps = SequenceMatcher(None, old, new, autojunk=len(new) > 1500).get_opcodes()
    return [(head + a, head + b, head + c, head + d) for kind, a, b, c, d in steps if kind != "equal"]


def line_of(text: Text, edit: Edit) -> int:
    """What is added to an unfinished statement belongs to that statement's line."""
    is_addition = edit.start == edit.end and text.word(edit.start - 1) not in _STATEMENT_ENDS
    return text.line(edit.start - (is_addition and not text.tokens[edit.start - 1].word.startswith("#")))


def is_operand_end(word: str) -> bool:
    return word in (")", "]") or is_identifier(word) or is_literal(word)


def spelt(words: Sequence[str], before: str = "") -> str:
    """With the usual spaces.

    >>> spelt("if ( ! f ( & x , - y ) ) a [ i ] ++ ;".split())
    'if (!f(&x, -y)) a[i]++;'
    """
    triples = zip((before, *words), words, words[1:], strict=False)
    return "".join([*words[:1], *(_gap(*triple) + triple[2] for triple in triples)])


def _gap(earlier: str, left: str, right: str) -> str:
    is_prefix = left in ("&", "*", "-", "++", "--") and not is_operand_end(earlier) and right[:1] not in "+-"
    is_suffix = right in ("(", "[", "++", "--") and (is_operand_end(left) or left in ("sizeof", "main"))
    is_tight = left in ("(", "[", ".", "->", "!", "~", "#", "", '"') or right in (",", ";", ")", "]", ".", "->", '"')
    return "" if is_prefix or is_suffix or is_tight else " "


def written(text: Text, edits: Iterable[Edit]) -> bytes:
    pieces, done = [], 0
    for edit in edits:
        start, end, new = _insertion(text, edit) if edit.start == edit.end else _replacement(text, edit)
        pieces += [text.source[done:start], new]
        done = max(done, end)
    return "".join([*pieces, text.source[done:]]).encode("latin-1")


def _insertion(text: Text, edit: Edit) -> tuple[int, int, str]:
    at, left, right = edit.start, text.word(edit.start - 1), text.word(edit.start)
    new, previous = spelt(edit.new, left), text.tokens[at - 1].end if at else 0
    is_between = left in _STATEMENT_ENDS or (text.tokens[at - 1].in_directive and text.starts_line(at))
    is_line = new.startswith("#") or new == "}" or (edit.new[-1] in (";", "}") and edit.new[0] not in (";", ")", ","))
    if not right:
        return previous, previous, text.newline * is_line + new
    place = text.tokens[at].start
    if is_line and text.starts_line(at) and (is_between or left == ":"):
        start = place - len(text.indent(at)) * text.source.endswith(text.indent(at), 0, place)
        return start, start, _indent_for(text, at, new) + new + text.newline
    before, after = _gap(text.word(at - 2), left, edit.new[0]), _gap((left, *edit.new)[-2], edit.new[-1], right)
    if is_between or (previous < place and before and not text.starts_line(at)):
        return place, place, new + after
    return previous, previous, before + new + after * (previous == place)


def _indent_for(text: Text, at: int, new: str) -> str:
    above, below = text.indent(at - 1), text.indent(at)
    if new == "}":
        return max(below, above[: len(above) // 2], key=len)
    return "" if new.startswith("#") else above if text.word(at) in ("}", "case") else below


def _replacement(text: Text, edit: Edit) -> tuple[int, int, str]:
    source, start, end = text.source, text.tokens[edit.start].start, text.tokens[edit.end - 1].end
    new = spelt(edit.new, text.word(edit.start - 1)) + "".join(_comments(text, edit))
    if not new:
        rest = source[end:].partition(text.newline)[0]
        if not rest.strip() and not source[text.line_start(edit.start) : start].strip():
            return text.line_start(edit.start), end + len(rest) + len(text.newline), ""
        if source[start - 1 : start] in (" ", "\t", "("):
            end += len(rest) - len(rest.lstrip(" "))
        if source[start - 1 : start] == " " and source[end : end + 1] in (";", ")", ",", "]"):
            start -= 1
    pieces = [it for it in (source[start - 1 : start], new, source[end : end + 1]) if it]
    glued = [_would_join(a[-1], b[0]) for a, b in itertools.pairwise(pieces)] or [False]
    return start, end, " " * glued[0] + new + " " * (glued[-1] and bool(new))


def _would_join(left: str, right: str) -> bool:
    return (left + right).replace("_", "a").isalnum() or left + right in ("++", "--", "&&", "/*", "//")


def _comments(text: Text, edit: Edit) -> Iterator[str]:
    for left, right in itertools.pairwise(text.tokens[edit.start : edit.end]):
        if (gap := text.source[left.end : right.start]).strip():
            yield gap
