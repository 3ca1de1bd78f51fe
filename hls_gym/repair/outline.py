"""The statements, conditions and variables among a program's tokens. Broken code gets a rough outline."""

from enum import Enum
from typing import NamedTuple

from hls_gym.repair.tokens import CONTROL, QUALIFIERS, TAGS, TYPES, Text, Words, is_identifier

BRACKETS = {"(": ")", "[": "]", "{": "}"}
_MAX_DEPTH = 200


class Role(Enum):
    STATEMENT = 0  # in a block, where any number may stand
    BODY = 1  # where exactly one must
    CONDITION = 2
    STEP = 3  # the first or last part of a `for`
    VALUE = 4  # that a plain variable starts with
    DECLARATION = 5


class Part(NamedTuple):
    role: Role
    start: int
    end: int


class Variable(NamedTuple):
    name: str
    at: int
    scope_end: int
    type: Words
    declarator: Words  # such as `* names [ 4 ]`
    is_local: bool

    @property
    def is_plain(self) -> bool:
        return len(self.declarator) == 1


class Function(NamedTuple):
    start: int
    name: int
    body: int
    end: int


class Outline:
    def __init__(self, words: Words, skipped: frozenset[int] = frozenset()) -> None:
        """`skipped` are the tokens of directives."""
        self.words, self._skipped = words, skipped
        self.parts: list[Part] = []
        self.variables: list[Variable] = []
        self.functions: list[Function] = []
        self.is_sound = True
        self._type_names = set(TYPES | QUALIFIERS | TAGS)
        self.partners: dict[int, int] = {}  # each bracket's
        opened: dict[str, list[int]] = {closer: [] for closer in BRACKETS.values()}
        for at, word in enumerate(words):
            if word in BRACKETS:
                opened[BRACKETS[word]].append(at)
            elif opened.get(word):
                self.partners[at] = opened[word].pop()
                self.partners[self.partners[at]] = at
            elif word in opened:
                self.is_sound = False
        self.is_sound &= not any(opened.values())

    @classmethod
    def of(cls, text: Text) -> "Outline":
        outline, at = cls(text.words, frozenset(at for at, it in enumerate(text.tokens) if it.in_directive)), 0
        while at < len(text.words):
            at = at + 1 if at in outline._skipped else outline._definition(at)
        return outline

    @classmethod
    def fits(cls, words: Words, role: Role) -> bool:
        """Whether these words can stand in for such a part, without changing what surrounds it."""
        outline = cls(words)
        if role not in (Role.STATEMENT, Role.BODY):
            return outline.is_sound and bool(words) and not {";", "{", *CONTROL}.intersection(words)
        at = count = 0
        while at < len(words):
            if words[at] in outline._type_names or words[at] in ("case", "default"):
                return False
            at, count = outline._statement(at, len(words), role, 0), count + 1
        return outline.is_sound and (count == 1 or role == Role.STATEMENT)

    def visible(self, at: int) -> list[Variable]:
        return list({it.name: it for it in self.variables if it.at < at < it.scope_end}.values())

    def split(self, start: int, end: int, separators: Words) -> list[tuple[int, int]]:
        """At the separators that lie in no brackets."""
        pieces, at = [], start
        while at < end:
            if self.words[at] in separators:
                pieces.append((start, at))
                start = at + 1
            at = self.after(at)
        return [*pieces, (start, end)]

    def after(self, at: int) -> int:
        """A token, or all that it opens."""
        return max(self.partners.get(at, at), at) + 1

    def _word(self, at: int) -> str:
        return self.words[at] if at < len(self.words) else ""

    def _definition(self, start: int) -> int:
        at = start
        while self._word(at) not in (";", "") and not (at > start and self.words[at - 1 : at + 1] == (")", "{")):
            at = self.after(at)
        if self._word(at) != "{":
            self._declaration(start, at, len(self.words), is_local=False)
            return at + 1
        opener, end = self.partners.get(at - 1, at - 1), self.partners.get(at, len(self.words) - 1) + 1
        self.functions.append(Function(start, opener - 1, at, end))
        for first, last in self.split(opener + 1, at - 1, (",",)):
            self._declaration(first, last, end, is_local=True)
        return self._statement(at, end, Role.BODY, 0)

    def _statement(self, start: int, scope_end: int, role: Role, depth: int, is_movable: bool = True) -> int:
        while start in self._skipped or self._word(start) == "case" or self._word(start + 1) == ":":
            start = start + 1 if start in self._skipped else self._until(start + 1, ":") + 1
        word = self._word(start)
        if word in ("}", "") or depth > _MAX_DEPTH:
            self.is_sound &= role == Role.STATEMENT
            return start + (depth == 0 or word != "}")
        if word == "{":
            at, end = start + 1, self.partners.get(start, len(self.words) - 1) + 1
            while at < end - 1:
                at = max(self._statement(at, end, Role.STATEMENT, depth + 1), at + 1)
        elif word in ("if", "while", "for", "switch"):
            end = self._statement(self._header(start, scope_end), scope_end, Role.BODY, depth + 1, word != "switch")
            if word == "if" and self._word(end) == "else":
                end = self._statement(end + 1, scope_end, Role.BODY, depth + 1)
        elif word == "do":
            end = self._header(self._statement(start + 1, scope_end, Role.BODY, depth + 1), scope_end) + 1
        else:
            end = self._until(start + (word in CONTROL), ";")
            self.is_sound &= self._word(end) == ";" and word != "else"
            end += self._word(end) == ";"
            if self._is_declaration(start):
                role = Role.DECLARATION
                self._declaration(start, end - 1, scope_end, is_local=True)
        if is_movable:
            self.parts.append(Part(role, start, min(end, len(self.words))))
        return max(end, start + 1)

    def _until(self, at: int, last: str) -> int:
        while self._word(at) not in (last, "}", "") and self._word(at) not in CONTROL:
            at = self.after(at)
        return at

    def _is_declaration(self, at: int) -> bool:
        return self._word(at) in self._type_names or (
            is_identifier(self._word(at)) and is_identifier(self._word(at + 1))
        )

    def _header(self, keyword: int, scope_end: int) -> int:
        if self._word(keyword + 1) != "(" or keyword + 1 not in self.partners:
            self.is_sound = False
            return keyword + 1
        end = self.partners[keyword + 1]
        pieces = self.split(keyword + 2, end, (";",))
        roles = {"for": (Role.STEP, Role.CONDITION, Role.STEP), "switch": (Role.VALUE,)}.get(self.words[keyword])
        for (first, last), role in zip(pieces, roles or (Role.CONDITION,), strict=False):
            if self._is_declaration(first):
                self._declaration(first, last, scope_end, is_local=True)
            elif first < last:
                self.parts.append(Part(role, first, last))
        return end + 1

    def _declaration(self, start: int, end: int, scope_end: int, is_local: bool) -> None:
        at = start
        while at < end and (self.words[at] == "{" or self.words[at - 1] in TAGS or self._is_declaration(at)):
            at = self.after(at)
        type_ = self.words[start:at]
        for first, last in self.split(at, end, (",",)):
            (_, equals), *value = self.split(first, last, ("=",))
            name = next((it for it in range(first, equals) if is_identifier(self.words[it])), None)
            if name is not None and "typedef" in type_:
                self._type_names.add(self.words[name])
            elif name is not None and self._word(name + 1) != "(":
                declarator = self.words[first:equals]
                self.variables.append(Variable(self.words[name], name, scope_end, type_, declarator, is_local))
                if (
                    value
                    and is_local
                    and not {"static", "const", "[", "{"}.intersection((*type_, *declarator, self._word(equals + 1)))
                ):
                    self.parts.append(Part(Role.VALUE, equals + 1, last))
