"""Splits Tcl into commands and words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hls_service.errors import InputError
from hls_service.projects.files import Place
from hls_service.projects.limits import Budget
from hls_service.projects.tcl_values import ESCAPE, closing_brace, unescape


class Braced(str):
    """A word in braces. It keeps its lines and its place, for errors when it is later read as a script."""

    source: str
    place: Place


class Variable(NamedTuple):
    name: tuple["Part", ...]  # with an array's index: `env(HOME)`


class Substitution(NamedTuple):
    commands: tuple["Command", ...]


Part = str | Variable | Substitution


class Word(NamedTuple):
    parts: tuple[Part, ...]
    is_expanded: bool = False  # by `{*}`


class Command(NamedTuple):
    words: tuple[Word, ...]
    place: Place


_BLANKS = re.compile(r"(?:[ \t\r\v\f]|\\\n)*")
_BETWEEN_COMMANDS = re.compile(r"(?:[ \t\r\v\f\n;]|\\\n|#(?:[^\\\n]|\\.|\\\Z)*)*", re.DOTALL)
_PLAIN = re.compile(r'[^ \t\r\v\f\n;\\$\[\]")]+')
_NAME = re.compile(r"(?:[A-Za-z0-9_]|::+)*")
_WORD_ENDS = " \t\r\v\f\n;"


class Parser:
    def __init__(self, text: str, start: Place, budget: Budget) -> None:
        self.text = text
        self.at = 0
        self._budget = budget
        self._place = start
        self._counted = 0  # lines are counted up to here

    def place(self) -> Place:
        if lines := self.text.count("\n", self._counted, self.at):
            self._place = Place(self._place.file, self._place.line + lines)
        self._counted = self.at
        return self._place

    def peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def commands(self, closer: str = "") -> Iterator[Command]:
        """One at a time, since Tcl never looks at what follows an `exit`."""
        while True:
            self.take(_BETWEEN_COMMANDS)
            place, words = self.place(), []
            while self.peek() not in ("", "\n", ";", closer):
                words.append(self._word(_WORD_ENDS + closer))
                self.take(_BLANKS)
            if not words:
                return
            yield Command(tuple(words), place)

    def braced(self) -> Braced:
        place, end = self.place(), closing_brace(self.text, self.at)
        if end is None:
            raise _unclosed("{", place)
        source, self.at = self.text[self.at + 1 : end], end + 1
        word = Braced(ESCAPE.sub(lambda escape: " " if escape[1].startswith("\n") else escape[0], source))
        word.source, word.place = source, place
        return word

    def enclosed(self, closer: str) -> tuple[Part, ...]:
        """What stands in quotes, or in the parentheses of an index."""
        place, opener = self.place(), self.peek()
        self.at += 1
        with self._budget.deeper(place):
            parts = self._parts(closer)
        if self.peek() != closer:
            raise _unclosed(opener, place)
        self.at += 1
        return parts

    def substitution(self) -> Substitution:
        place = self.place()
        self.at += 1
        with self._budget.deeper(place):
            commands = tuple(self.commands("]"))
        if self.peek() != "]":
            raise _unclosed("[", place)
        self.at += 1
        return Substitution(commands)

    def variable(self) -> Part:
        self.at += 1
        if self.peek() == "{":
            if (end := self.text.find("}", self.at)) < 0:
                raise _unclosed("${", self.place())
            name, self.at = self.text[self.at + 1 : end], end + 1
            return Variable((name,))
        name = self.take(_NAME)
        if self.peek() == "(":
            return Variable((name, "(", *self.enclosed(")"), ")"))
        return Variable((name,)) if name else "$"

    def _word(self, ends: str) -> Word:
        self._budget.spend(self._place)
        is_expanded = self.text.startswith("{*}", self.at) and not self._ends_at(self.at + 3, ends)
        self.at += 3 * is_expanded
        if self.peek() not in '{"':
            return Word(self._parts(ends), is_expanded)
        parts = (self.braced(),) if self.peek() == "{" else self.enclosed('"')
        if not self._ends_at(self.at, ends):
            raise InputError(f"{self.place()}: characters follow a closing brace or quote. Put a space between them.")
        return Word(parts, is_expanded)

    def _ends_at(self, at: int, ends: str) -> bool:
        return self.text[at : at + 1] in ends or (" " in ends and self.text.startswith("\\\n", at))

    def _parts(self, ends: str) -> tuple[Part, ...]:
        parts: list[Part] = []
        while not self._ends_at(self.at, ends):
            self._budget.spend(self._place)
            if (character := self.peek()) == "$":
                parts.append(self.variable())
            elif character == "[":
                parts.append(self.substitution())
            elif escape := ESCAPE.match(self.text, self.at):
                parts.append(unescape(escape))
                self.at = escape.end()
            elif plain := self.take(_PLAIN):
                parts.append(plain)
            else:
                parts.append(character)
                self.at += 1
        return tuple(parts)


def _unclosed(opener: str, place: Place) -> InputError:
    return InputError(f"{place}: this {opener} is never closed. Close it.")
