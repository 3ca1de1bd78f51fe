"""Lines up a program with a stored solution, whatever their names and layout, and borrows from that solution."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from hls_gym.repair.edits import Candidate, Edit, differences, replacing, unmatched, wrapping
from hls_gym.repair.outline import Outline, Part, Role
from hls_gym.repair.tokens import NAME, Text, Words

_UNKNOWN = "?"  # leads a name of the solution that has no counterpart
_MAX_PIECE = 30  # tokens
_MAX_PAIRS = 1500  # of a part and a piece of the solution
_NEAR = 60  # tokens between a place and the counterpart of what is put there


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
        self.words = self._renamed(_pairs(text.shapes, solution.shapes))  # the solution's, in the program's names
        self.words = self._renamed(
            pairs := _pairs(text.words, self.words) or _pairs(text.shapes, solution.shapes), self.words
        )
        self._places = [0] * (len(self.words) + 1)  # where in the program each belongs
        for own, other in pairs:
            self._places[other] = own
        for at in range(1, len(self._places)):
            self._places[at] = self._places[at] or self._places[at - 1] + 1
        self.differences = [_slid(text.words, it) for it in differences(text.words, self.words)]

    def _renamed(self, pairs: list[tuple[int, int]], earlier: Words = ()) -> Words:
        """Each name becomes the one that most often stands in its place, above all in the same function."""
        words, shapes, scopes = self._solution.words, self._solution.shapes, [0] * len(self._solution.words)
        for number, function in enumerate(self._outline.functions, 1):
            scopes[function.start : function.end] = [number] * (function.end - function.start)
        votes = defaultdict[int, Counter[tuple[str, str]]](Counter)
        for own, other in pairs:
            if self.text.shapes[own] == shapes[other] == NAME:
                for scope in range(len(self._outline.functions) + 1):
                    votes[scope][words[other], self.text.words[own]] += 1 if scope == scopes[other] else 0.01  # type: ignore[assignment]
        names: dict[tuple[int, str], str] = {}
        for scope, counts in votes.items():
            taken = set()
            for is_fussy in (True, False):  # two names may share a counterpart only if one has no other
                for (name, own), count in counts.most_common():
                    if (scope, name) not in names and (own not in taken if is_fussy else count >= 2):
                        names[scope, name] = own
                        taken.add(own)
        constants = {name: value for word, name, value in grams(words, 3) if word == "define" and value[0].isdigit()}
        return tuple(
            names.get((scope, word)) or (earlier[at] if earlier else constants.get(word, _UNKNOWN + word))
            if shape == NAME
            else word
            for at, (word, shape, scope) in enumerate(zip(words, shapes, scopes, strict=True))
        )

    def adoptions(self) -> Iterator[Candidate]:
        """Each difference from the solution, each few in a row, and each together with the like of it."""
        found = [it for it in self.differences if _is_known(it.new)]
        for length in (1, 2, 3, 4):
            yield from (
                Candidate("difference", tuple(it)) for it in zip(*(found[at:] for at in range(length)), strict=False)
            )
        plain = [it for it in found if not set(it.new + self.text.words[it.start : it.end]) <= {"{", "}"}]
        if 1 < len(plain) <= 8:
            yield Candidate("difference", tuple(plain))
        for edit in found:  # both may be right, with a difference of layout inside the difference
            old = self.text.words[edit.start : edit.end]
            if (bare := tuple(it for it in edit.new if it not in "{}")) != edit.new or "{" in old or "}" in old:
                braces = tuple(it for it in old if it in "{}")
                for new in {bare + braces, braces + bare}:
                    yield replacing("difference", edit.start, edit.end, *new)

    def borrowings(self, outline: Outline) -> Iterator[Candidate]:
        """The solution's statements and conditions, in the place of the program's or beside them."""
        pairs = [(own, other) for other in self._pieces() for own in self._near(outline, other)]
        pairs.sort(key=lambda pair: abs(pair[0].start - self._places[pair[1].start]))
        for own, other in pairs[:_MAX_PAIRS]:
            old, new = self.text.words[own.start : own.end], self.words[other.start : other.end]
            if _is_statement(own) and _is_statement(other):
                if own.role == Role.BODY and old[0] != "{":
                    yield wrapping("borrowed statement", own.start, own.end, ("{", *new), ("}",))
                    yield wrapping("borrowed statement", own.start, own.end, ("{",), (*new, "}"))
                elif own.role != Role.BODY:
                    yield from (replacing("borrowed statement", at, at, *new) for at in (own.start, own.end))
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

    def _near(self, outline: Outline, other: Part) -> Iterator[Part]:
        place = self._places[other.start]
        return (
            it for it in outline.parts if it.start < it.end and min(abs(it.start - place), abs(it.end - place)) <= _NEAR
        )


def _is_statement(part: Part) -> bool:
    return part.role in (Role.STATEMENT, Role.BODY, Role.DECLARATION)


def _is_known(words: Words) -> bool:
    return not any(word[0] == _UNKNOWN and len(word) > 1 for word in words)


def _pairs(own: Words, other: Words) -> list[tuple[int, int]]:
    """The positions that match. Tokens that stand in each other's place, one for one, count too."""
    pairs, a, c = [], 0, 0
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
