"""Lines up a program with a stored solution, whatever their names and layout, and borrows from that solution."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from hls_gym.repair.edits import Candidate, Edit, differences, replacing, unmatched, wrapping
from hls_gym.repair.outline import Outline, Part, Role
from hls_gym.repair.tokens import NAME, Text, Words

_UNKNOWN = "?"  # leads a name of the solution that has no counterpart
_MAX_PIECE = 30  # tokens
_MAX_IN_A_ROW = 4
_MAX_PAIRS = 1500  # of a part and a piece of the solution
_NEAR = 60  # tokens between a place and the counterpart of what is put there
_START = attrgetter("start")


def grams(words: Sequence[str], length: int) -> Iterator[Words]:
    return zip(*(words[at:] for at in range(length)), strict=False)


def likeness(one: Words, other: Words) -> float:
    """From 0 to 1, of two programs' shapes: the share of their runs of three tokens that both have."""
    a, b = (Counter(grams([word for word in it if word not in "{}"], 3)) for it in (one, other))
    return 2 * (a & b).total() / max(a.total() + b.total(), 1)


class Alignment:
    def __init__(self, text: Text, solution: Text) -> None:
        self.text, self._solution, self._outline = text, solution, Outline.of(solution)
        self.likeness = likeness(text.shapes, solution.shapes)
        constants = {name: it for word, name, it in grams(solution.words, 3) if word == "define" and it[0].isdigit()}
        names = zip(solution.words, solution.shapes, strict=True)
        # The solution's words, in the program's names. Shapes give most names, and those settle the alignment.
        self.words = tuple(constants.get(word, _UNKNOWN + word) if shape == NAME else word for word, shape in names)
        self._rename(_pairs(text.shapes, solution.shapes))
        self._rename(pairs := _pairs(text.words, self.words))
        counterparts = {other: own for own, other in pairs}
        self._places = [0]  # where in the program each word belongs
        for at in range(1, len(self.words) + 1):
            self._places.append(counterparts.get(at, self._places[-1] + 1))
        self.differences = [_slid(text.words, it) for it in differences(text.words, self.words)]

    def _rename(self, pairs: list[tuple[int, int]]) -> None:
        """Each name becomes the one that most often stands in its place: in its function, or else anywhere."""
        words, shapes, scopes = self._solution.words, self._solution.shapes, [0] * len(self.words)
        for number, function in enumerate(self._outline.functions, 1):
            scopes[function.start : function.end] = [number] * (function.end - function.start)
        votes = defaultdict[int, Counter[tuple[str, str]]](Counter)
        for own, other in pairs:
            if self.text.shapes[own] == shapes[other] == NAME:
                for scope in {0, scopes[other]}:
                    votes[scope][words[other], self.text.words[own]] += 1
        names = defaultdict(dict, {scope: _elected(counts) for scope, counts in votes.items()})
        self.words = tuple(
            names[scope].get(word) or names[0].get(word, earlier)
            for word, earlier, scope in zip(words, self.words, scopes, strict=True)
        )

    def adoptions(self) -> Iterator[Candidate]:
        """Each difference from the solution, each few in a row, and all but those of braces alone."""
        found = [it for it in self.differences if _is_known(it.new)]
        for length in range(1, _MAX_IN_A_ROW + 1):
            rows = (found[at : at + length] for at in range(len(found) - length + 1))
            yield from (Candidate("difference", tuple(row)) for row in rows)
        plain = (it for it in found if not set(it.new + self.text.words[it.start : it.end]) <= {"{", "}"})
        yield Candidate("difference", tuple(plain))
        for start, end, new in found:  # with the program's own braces, which may only be a matter of taste
            bare, braces = (
                tuple(it for it in new if it not in "{}"),
                [it for it in self.text.words[start:end] if it in "{}"],
            )
            if bare != new or braces:
                yield from (replacing("difference", start, end, *it) for it in ((*bare, *braces), (*braces, *bare)))

    def borrowings(self, outline: Outline) -> Iterator[Candidate]:
        """The solution's statements and conditions, in the place of the program's or beside them."""
        parts = sorted((it for it in outline.parts if it.start < it.end), key=_START)
        pairs = [(own, other) for other in self._pieces() for own in _near(parts, self._places[other.start])]
        pairs.sort(key=lambda pair: abs(pair[0].start - self._places[pair[1].start]))
        for own, other in pairs[:_MAX_PAIRS]:
            old, new = self.text.words[own.start : own.end], self.words[other.start : other.end]
            if _is_statement(own) and _is_statement(other):
                if own.role == Role.BODY and old[0] != "{":
                    yield wrapping("borrowed statement", own.start, own.end, ("{", *new), ("}",))
                    yield wrapping("borrowed statement", own.start, own.end, ("{",), (*new, "}"))
                elif own.role != Role.BODY:
                    yield from (replacing("borrowed statement", at, at, *new) for at in (own.start, own.end))
                    if old[0] == "if":
                        yield replacing("borrowed else", own.end, own.end, "else", *new)
            elif own.role == other.role == Role.CONDITION:
                for start, end in self._outline.split(other.start, other.end, ("&&", "||")):
                    for joint in ("&&", "||"):
                        yield replacing("borrowed clause", own.end, own.end, joint, *self.words[start:end])
                    yield replacing("borrowed clause", own.start, own.start, *self.words[start:end], "&&")
            elif own.role == Role.STATEMENT and other.role == Role.CONDITION and len(old) <= _MAX_PIECE:
                yield replacing("borrowed guard", own.start, own.start, "if", "(", *new, ")")
            is_alike = old[0] == new[0] if _is_statement(own) and _is_statement(other) else own.role == other.role
            if is_alike and len(old) <= _MAX_PIECE:
                yield Candidate("borrowed replacement", tuple(differences(old, new, own.start)))

    def _pieces(self) -> Iterator[Part]:
        for part in self._outline.parts:
            words = self.words[part.start : part.end]
            if 0 < len(words) <= _MAX_PIECE and words[0] != "{" and part.role != Role.DECLARATION and _is_known(words):
                yield part


def _elected(votes: Counter[tuple[str, str]]) -> dict[str, str]:
    """Two names share a counterpart only if one has no other."""
    names: dict[str, str] = {}
    for may_share in (False, True):
        for (name, own), count in votes.most_common():
            if count >= 2 if may_share else own not in names.values():
                names.setdefault(name, own)
    return names


def _near(parts: list[Part], place: int) -> list[Part]:
    return parts[bisect.bisect(parts, place - _NEAR, key=_START) : bisect.bisect(parts, place + _NEAR, key=_START)]


def _is_statement(part: Part) -> bool:
    return part.role in (Role.STATEMENT, Role.BODY, Role.DECLARATION)


def _is_known(words: Words) -> bool:
    return not any(word[0] == _UNKNOWN and len(word) > 1 for word in words)


def _pairs(own: Words, other: Words) -> list[tuple[int, int]]:
    """The positions that match. Tokens that stand in each other's place, one for one, count too."""
    pairs, a, c = list[tuple[int, int]](), 0, 0
    for start, end, first, last in [*unmatched(own, other), (len(own), len(own), len(other), len(other))]:
        pairs += zip(range(a, end if end - start == last - first else start), range(c, last), strict=False)
        a, c = end, last
    return pairs


def _slid(words: Words, edit: Edit) -> Edit:
    """What is only inserted or removed can often be so in several places. Prefer whole statements."""
    for step in (-1, 1):
        start, end, new = edit
        while start == end or not new:
            moved = new or words[start:end]
            if words[start - 1 : start] in ((";",), ("{",), ("}",)) and moved[-1] in (";", "}"):
                return Edit(start, end, new)
            if step < 0 and words[start - 1 : start] == moved[-1:]:
                start, end, new = start - 1, end - 1, new[-1:] + new[:-1]
            elif step > 0 and words[end : end + 1] == moved[:1]:
                start, end, new = start + 1, end + 1, new[1:] + new[:1]
            else:
                break
    return edit
