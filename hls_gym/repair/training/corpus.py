"""Our own exercises: two unlike solutions of each, and inputs of which half are held back."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hls_gym.repair.edits import Edit, edited, spelt
from hls_gym.repair.outline import Outline, Role
from hls_gym.repair.tokens import NAME, Text, Words, lex, read_text, words_of

_FOLDER = Path(__file__).with_name("exercises")
_NAMES = words_of("a b c i j k m n p q r s t u v w x y z num val idx cnt tmp res acc cur len pos arr buf flag item")


class Exercise(NamedTuple):
    name: str
    solutions: list[Text]
    inputs: list[bytes]
    held_back: list[bytes]


def exercises(group: str) -> Iterator[Exercise]:
    """The model is trained on those that are `known`, and measured on those that are `unseen`."""
    for name, lines in json.loads((_FOLDER / group / "inputs.json").read_text()).items():
        inputs, half = [f"{line}\n".encode() for line in lines], len(lines) // 2
        solutions = [read_text(path) for path in sorted((_FOLDER / group).glob(f"{name}.*.c"))]
        yield Exercise(name, solutions, inputs[:half], inputs[half:])


def disguised(text: Text, chance: random.Random) -> Text:
    """The same program as someone else would type it: other names, other optional braces, and another layout."""
    own = sorted({word for word, shape in zip(text.words, text.shapes, strict=True) if shape == NAME})
    pool = [f"{name}{suffix}" for suffix in ("", "2", "_")[: 1 + len(own) // len(_NAMES)] for name in _NAMES]
    names = dict(zip(own, chance.sample(pool, len(own)), strict=True))
    words = tuple(names.get(word, word) for word in edited(text.words, sorted(_other_braces(text, chance))))
    return lex(text.path, _laid_out(words, chance).encode())


def _other_braces(text: Text, chance: random.Random) -> Iterator[Edit]:
    habit = chance.choice([0.0, 0.5, 1.0])
    for role, start, end in Outline.of(text).parts:
        is_else_if = text.words[start - 1 : start + 1] == ("else", "if")
        if role == Role.BODY and text.word(start) != "{" and not is_else_if and chance.random() < habit:
            yield from (Edit(start, start, ("{",)), Edit(end, end, ("}",)))


def _laid_out(words: Words, chance: random.Random) -> str:
    step, is_allman = chance.choice(["  ", "    ", "\t"]), chance.random() < 0.5
    outline, lines, depth, start, at = Outline(words), [], 0, 0, 0
    while at < len(words):
        word = words[at]
        at = outline.after(at) if word in ("(", "[") or words[at - 1 : at + 1] == ("=", "{") else at + 1
        is_brace = word in ("{", "}") and words[at - 1] == word and words[start:at].count("{") == (word == "{")
        if is_brace or word == ";" or word.startswith("#") or at == len(words):
            line = words[start:at]
            depth -= is_brace and word == "}"
            pieces = [line[:-1], line[-1:]] if is_allman and word == "{" and line[:-1] else [line]
            lines += [step * depth + spelt(piece) for piece in pieces]
            depth, start = depth + (is_brace and word == "{"), at
    return "\n".join(lines) + "\n"
