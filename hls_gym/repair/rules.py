"""Rules mined from the fixes that users make or accept: a pattern of tokens, and what it became."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hls_gym.repair.edits import Candidate, differences, unmatched
from hls_gym.repair.outline import Outline
from hls_gym.repair.tokens import NAME, Text, Words

_MAX_TOKENS = 24  # of a rule. A larger change is a rewrite, which teaches nothing.
_MAX_CHANGES = 4
_JOINED = 8  # changes that are at most this many tokens apart are one
_MAX_FILLINGS = 64


class Rule(NamedTuple):
    """Names are numbered holes, such as $0. One that only `after` has stands for any variable."""

    before: Words
    after: Words


def mine(faulty: Text, fixed: Text) -> list[Rule]:
    ranges: list[tuple[int, int, int, int]] = []
    for a, b, c, d in unmatched(faulty.words, fixed.words):
        if ranges and a - ranges[-1][1] <= _JOINED and faulty.line(a) == faulty.line(ranges[-1][0]):
            a, _, c, _ = ranges.pop()
        ranges.append((a, b, c, d))
    rules = [_rule(faulty, fixed, *it) for it in ranges] if len(ranges) <= _MAX_CHANGES else []
    return [rule for rule in rules if max(map(len, rule)) <= _MAX_TOKENS]


def _rule(faulty: Text, fixed: Text, a: int, b: int, c: int, d: int) -> Rule:
    holes: dict[str, str] = {}

    def pattern(text: Text, start: int, end: int) -> Words:
        context = slice(max(start - 1, 0), end + 1)
        pairs = zip(text.words[context], text.shapes[context], strict=True)
        return tuple(holes.setdefault(word, f"{NAME}{len(holes)}") if shape == NAME else word for word, shape in pairs)

    return Rule(pattern(faulty, a, b), pattern(fixed, c, d))


def uses(rule: Rule, text: Text, outline: Outline, places: Iterable[int]) -> Iterator[Candidate]:
    for at in places:
        if (names := _match(rule.before, text, at)) is None:
            continue
        free = sorted({word for word in rule.after if word[0] == NAME} - set(names))
        fillings = itertools.permutations([it.name for it in outline.visible(at + 1)], len(free))
        for filling in itertools.islice(fillings, _MAX_FILLINGS):
            known = names | dict(zip(free, filling, strict=True))
            new = tuple(known.get(word, word) for word in rule.after)
            yield Candidate("rule", tuple(differences(text.words[at : at + len(rule.before)], new, at)))


def _match(pattern: Words, text: Text, start: int) -> dict[str, str] | None:
    names: dict[str, str] = {}
    for at, wanted in enumerate(pattern, start):
        is_hole = wanted[0] == NAME and text.shapes[at : at + 1] == (NAME,)
        if text.word(at) != (names.setdefault(wanted, text.word(at)) if is_hole else wanted):
            return None
    return names
