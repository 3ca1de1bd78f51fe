"""Damages a program blindly, as typing and editing do.

It knows characters, tokens and lines, but no grammar and none of the repairs. So it cannot tell which kind of error it
makes, or whether it makes one at all.
"""

import random
import string
from collections.abc import Callable
from typing import NamedTuple

from hls_gym.repair.tokens import Text, is_identifier, is_literal


class Damage(NamedTuple):
    start: int
    end: int
    new: str


class Faulty(NamedTuple):
    data: bytes
    how: str
    line: int


def damaged(text: Text, chance: random.Random) -> Faulty:
    way = chance.choices(list(_WAYS), list(_WAYS.values()))[0]
    start, end, new = way(text, chance)
    source = text.source[:start] + new + text.source[end:]
    return Faulty(source.encode("latin-1"), way.__name__.strip("_"), text.source.count("\n", 0, start) + 1)


def _typo(text: Text, chance: random.Random) -> Damage:
    token = chance.choice(text.tokens)
    at, key = (
        chance.randrange(token.start, token.end),
        chance.choice(string.ascii_lowercase + "0123456789" + "+-*=<>&!;,.()"),
    )
    pair = text.source[at : at + 2]
    return chance.choice(
        [Damage(at, at + 1, ""), Damage(at, at + 1, key), Damage(at, at, key), Damage(at, at + 2, pair[::-1])]
    )


def _sort(word: str) -> str:
    if is_literal(word):
        return word[0] if word[0] in "\"'" else "number"
    return (
        "name" if is_identifier(word) else "keyword" if word.isalpha() else "mark" if word[0] in "()[]{};,#" else "sign"
    )


def _other_token(text: Text, chance: random.Random) -> Damage:
    """Of the same sort, and mostly from the program itself."""
    token = chance.choice([it for it in text.tokens if _sort(it.word) != "mark"])
    usual = {"sign": "< <= > >= == != = + - * / % && || ++ -- += -=", "number": "0 1 2 3 10"}.get(_sort(token.word), "")
    others = [word for word in (*text.words, *usual.split() * 3) if _sort(word) == _sort(token.word)]
    return Damage(token.start, token.end, chance.choice(others))


def _run_of_tokens(text: Text, chance: random.Random, most: int) -> tuple[int, int]:
    first = chance.randrange(len(text.tokens))
    return text.tokens[first].start, text.tokens[min(first + chance.randrange(most), len(text.tokens) - 1)].end


def _lost_tokens(text: Text, chance: random.Random) -> Damage:
    return Damage(*_run_of_tokens(text, chance, chance.choice([1, 2, 4])), "")


def _pasted_tokens(text: Text, chance: random.Random) -> Damage:
    (start, end), (first, last) = (_run_of_tokens(text, chance, 3) for _ in range(2))
    return Damage(start, chance.choice([start, end]), text.source[first:last] + " ")


def _line(text: Text, chance: random.Random) -> tuple[int, int]:
    start = text.line_start(chance.randrange(len(text.tokens)))
    return start, text.source.index("\n", start) + 1


def _lost_line(text: Text, chance: random.Random) -> Damage:
    return Damage(*_line(text, chance), "")


def _doubled_line(text: Text, chance: random.Random) -> Damage:
    start, end = _line(text, chance)
    return Damage(start, start, text.source[start:end])


def _swapped_lines(text: Text, chance: random.Random) -> Damage:
    start, middle = _line(text, chance)
    end = text.source.find("\n", middle) + 1 or middle
    return Damage(start, end, text.source[middle:end] + text.source[start:middle])


_WAYS: dict[Callable[[Text, random.Random], Damage], int] = {
    _typo: 5,
    _other_token: 8,
    _lost_tokens: 5,
    _pasted_tokens: 2,
    _lost_line: 2,
    _doubled_line: 1,
    _swapped_lines: 1,
}
