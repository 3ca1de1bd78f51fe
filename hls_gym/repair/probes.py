"""More inputs, made from a task's own, which tell a real fix from one that only suits the tests.

Nobody has said that they are valid. So they choose among fixes, and never make a program wrong.
"""

import random
import re
from collections.abc import Sequence

COUNT = 40

_NUMBER = re.compile(rb"(-?\d+(?:\.\d+)?)")
_CHARACTER = re.compile(r"'([ -~])'")
_MAX_BYTES = 4096  # of an input that is varied


def varied_inputs(inputs: Sequence[bytes], solution: Sequence[str]) -> list[bytes]:
    """`solution` are its words: the constants that it compares with make good inputs."""
    chance, small = random.Random(0), [it for it in inputs if it.strip() and len(it) <= _MAX_BYTES]
    numbers = [it.encode() for it in solution if it.isascii() and it.isdigit() and len(it) < 5]
    letters = b"".join(small).replace(b"\n", b"") + "".join(_CHARACTER.findall(" ".join(solution))).encode() * 4
    made: dict[bytes, None] = {}
    for _ in range(4 * COUNT * bool(small)):
        text = chance.choice(small)
        for _ in range(chance.randint(1, 3)):
            has_numbers = 2 * sum(map(len, _NUMBER.findall(text))) > len(b"".join(text.split()))
            text = (
                _with_other_number(chance, text, numbers) if has_numbers else _with_other_letter(chance, text, letters)
            )
        made[text] = None
    return [it for it in made if it not in inputs]


def _with_other_number(chance: random.Random, text: bytes, constants: list[bytes]) -> bytes:
    pieces = _NUMBER.split(text)
    at, other = (chance.randrange(1, len(pieces), 2) for _ in range(2))
    if chance.random() < 0.3:
        pieces[at], pieces[other] = pieces[other], pieces[at]
    else:
        whole, point, fraction = pieces[at].partition(b".")
        beside = [b"%d%s%s" % (int(whole[:18]) + step, point, fraction) for step in (-1, 1)]
        pieces[at] = chance.choice([pieces[other]] * 3 + beside + chance.sample(constants, min(len(constants), 1)))
    return b"".join(pieces)


def _with_other_letter(chance: random.Random, text: bytes, letters: bytes) -> bytes:
    at = chance.choice([at for at, letter in enumerate(text) if letter not in b"\r\n"] or [0])
    return text[:at] + bytes([chance.choice(letters)]) + text[at + chance.randint(0, 1) :]
