"""What the ranking model knows of a candidate. Nothing here depends on names, or on one task."""

import math
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

from hls_gym.repair.alignment import Alignment, grams
from hls_gym.repair.edits import Candidate, Edit
from hls_gym.repair.mutations import RELATIONS
from hls_gym.repair.outline import BRACKETS, Outline
from hls_gym.repair.tokens import TYPES, Text, Words, is_identifier, is_literal, words_of

FAMILIES = (
    *("fix-it", "difference", "borrowed replacement", "borrowed statement", "borrowed clause", "borrowed guard"),
    *("operator", "everywhere", "number", "off by one", "variable", "literal", "conversion", "prefix", "cast", "swap"),
    *("chain", "brackets", "negation", "initial value", "reset", "step", "exit", "else", "braces", "move", "deletion"),
    *("statement deletion", "insertion", "replacement", "bracket", "spelling", "quote", "declaration", "rule"),
    *("other operator", "repetition", "operand", "borrowed else", "header"),
)
_CLASSES = (
    *(RELATIONS, TYPES, "+ -", "* / %", "&& || !", "= += -= *= /=", "++ --", "& | ^ << >> ~", "(", ")", "[", "]"),
    *("{", "}", ";", ",", "if else", "for while do", "return break continue", "0", "1"),
)
_CLASS_OF = {word: n for n, it in enumerate(_CLASSES, 5) for word in (words_of(it) if isinstance(it, str) else it)}
_LENGTHS = (2, 3, 5)  # of the runs of tokens that are looked up in the solution


class Evidence(NamedTuple):
    """Of where the error is."""

    kind: int  # 0 for syntax, 1 for run-time, 2 for logic
    place: int  # the token at which the compiler or the interpreter stopped, or -1
    failing: Sequence[frozenset[int]] = ()  # the lines of each run
    passing: Sequence[frozenset[int]] = ()


@cache
def _class(word: str) -> int:
    return _CLASS_OF.get(word) or (
        0 if not word else 1 if word[0] in "\"'" else 2 if is_literal(word) else 3 + (not is_identifier(word))
    )


def _runs(words: Words) -> list[set[Words]]:
    return [set(grams(words, length)) for length in _LENGTHS]


class Features:
    def __init__(self, text: Text, outline: Outline, alignment: Alignment, evidence: Evidence) -> None:
        self._text, self._evidence, self._uses = text, evidence, text.uses
        self._known, self._known_classes = _runs(alignment.words), _runs(tuple(map(_shape, alignment.words)))
        self._shapes = tuple(map(_shape, text.words))
        self._differing = [0] * (len(text.words) + 1)  # the size of the difference that each place is in
        for edit in alignment.differences:
            self._differing[edit.start : edit.end + 1] = [edit.size] * (edit.end + 1 - edit.start)
        self._roles = [-1] * (len(text.words) + 1)
        for role, start, end in sorted(outline.parts, key=lambda it: it.start - it.end):
            self._roles[start:end] = [role.value] * (end - start)
        self._openers, opened = [], [0]
        for at, word in enumerate((*text.words, "")):
            self._openers.append(opened[-1])
            opened = [*opened, at] if word == "{" else opened[:-1] or [0] if word == "}" else opened
        self._failed, self._passed = (Counter(n for lines in it for n in lines) for it in evidence[2:])
        self._surplus = [self._uses[opener] - self._uses[closer] for opener, closer in BRACKETS.items()]
        failed = len(evidence.failing) / max(len(evidence.failing) + len(evidence.passing), 1)
        self._common = evidence.kind, alignment.likeness, len(alignment.differences), failed
        self._of_place = cache(self._describe_place)

    def of(self, candidate: Candidate, proposers: int) -> list[float]:
        edits, text = candidate.edits, self._text
        first = edits[0]
        old, new = text.words[first.start : first.end], first.new
        gains = [sum(column) for column in zip(*map(self._gains, edits), strict=True)]
        is_spelling = candidate.family == "spelling"
        return [
            *(
                *self._common,
                FAMILIES.index(candidate.family),
                proposers,
                len(edits),
                candidate.size,
                len(old),
                len(new),
            ),
            *(_class(old[0] if old else ""), _class(new[0] if new else ""), _class(text.word(first.end))),
            *(self._uses[old[0]] if old else -1, self._uses[new[0]] if new else -1),
            len(old) == len(new) == 1 and old[0][0] == new[0][0],
            SequenceMatcher(None, "".join(old)[:40], "".join(new)[:40]).ratio() if is_spelling else -1,
            self._imbalance(edits) if self._evidence.kind == 0 else 0,
            *gains,
            *self._of_place(first.start),
        ]

    def _gains(self, edit: Edit) -> list[int]:
        """How many fewer runs of tokens are foreign to the solution."""
        gains = []
        for words, new, known in (
            (self._text.words, edit.new, self._known),
            (self._shapes, tuple(map(_shape, edit.new)), self._known_classes),
        ):
            for length, runs in zip(_LENGTHS, known, strict=True):
                left, right = (
                    words[max(edit.start - length + 1, 0) : edit.start],
                    words[edit.end : edit.end + length - 1],
                )
                before, after = left + words[edit.start : edit.end] + right, left + new + right
                gains.append(_foreign(before, length, runs) - _foreign(after, length, runs))
        return gains

    def _imbalance(self, edits: Sequence[Edit]) -> int:
        change = Counter(word for edit in edits for word in edit.new)
        change.subtract(word for edit in edits for word in self._text.words[edit.start : edit.end])
        return sum(abs(it + change[a] - change[b]) for it, (a, b) in zip(self._surplus, BRACKETS.items(), strict=True))

    def _describe_place(self, at: int) -> list[float]:
        text, evidence, line = self._text, self._evidence, self._text.line(at)
        failed, passed = self._failed[line], self._passed[line]
        indent, before, opener = (len(text.indent(it).expandtabs(4)) for it in (at, at - 1, self._openers[at]))
        return [
            *(_class(text.word(at - 1)), _class(text.word(at - 2)), self._roles[at], self._differing[at]),
            *((at - evidence.place, line - text.line(evidence.place)) if evidence.place >= 0 else (999, 999)),
            *(failed / max(len(evidence.failing), 1), passed / max(len(evidence.passing), 1)),
            failed / math.sqrt(max(len(evidence.failing) * (failed + passed), 1)),  # Ochiai's suspicion
            *(text.starts_line(at), text.starts_line(at + 1), _sign(indent - before), _sign(indent - opener)),
        ]


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


@cache
def _shape(word: str) -> str:
    return "$" if is_identifier(word.lstrip("?")) else word


def _foreign(words: Words, length: int, known: set[Words]) -> int:
    return sum([words[at : at + length] not in known for at in range(len(words) - length + 1)])
