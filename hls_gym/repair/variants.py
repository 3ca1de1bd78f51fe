"""Writes thousands of candidates into one program, with switches that choose among them at run time.

So clang runs once, on little more than the changed statements, and candidates can be combined at no further cost.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from hls_gym.repair.edits import Candidate, Edit, edited
from hls_gym.repair.outline import Outline, Part, Role
from hls_gym.repair.tokens import CONTROL, Text, Words
from hls_service.console.jobs import SWITCHES
from hls_service.console.results import Diagnostic

_STRUCTURE = CONTROL | set(";{}()[]") | {"int", "long", "double", "float", "char"}
# How a part is opened and closed, and how a choice between two is begun, continued and ended.
_STATEMENT = ("{", "}", "{if(%s)", " else ", "}")
_FORMS = {
    Role.STATEMENT: _STATEMENT,
    Role.BODY: _STATEMENT,
    Role.CONDITION: ("!!(", ")", "(%s?", ":", ")"),
    Role.STEP: ("(void)(", ")", "(%s?", ":", ")"),
    Role.VALUE: ("(", ")", "(%s?", ":", ")"),
}
_MAX_COPIED = 150_000  # tokens in all variants

Setting = dict[int, int]  # the variant of each part, by their numbers. The original is 0.


class Variants:
    def __init__(self, text: Text, outline: Outline, candidates: Iterable[Candidate]) -> None:
        self._text = text
        parts = (it for it in outline.parts if it.role in _FORMS and it.start < it.end)
        parts = (it for it in parts if not any(token.in_directive for token in text.tokens[it.start : it.end]))
        self._parts = sorted(parts, key=lambda it: it.end - it.start)
        self._around = defaultdict[int, list[int]](list)  # each place's parts, the smallest first
        for number, part in enumerate(self._parts):
            for at in range(part.start, part.end + 1):
                self._around[at].append(number)
        self._variants = defaultdict[int, dict[Words, int]](dict)
        self._broken: set[tuple[int, int]] = set()
        self._lines: dict[int, tuple[int, int]] = {}
        self.source = b""
        self.settings: dict[Candidate, Setting] = {}
        self.others: list[Candidate] = []  # which must be compiled by themselves
        room = _MAX_COPIED
        for candidate in candidates:
            changed = self._changed_parts(candidate.edits)
            if changed is None:
                # Within a function, what fits no part would not compile.
                is_outside = not all(
                    it.start in self._around and it.start + 1 in self._around for it in candidate.edits
                )
                if is_outside and Outline(edited(text.words, candidate.edits)).is_sound:
                    self.others.append(candidate)
            elif (size := sum(map(len, changed.values()))) <= room:
                room -= size
                self.settings[candidate] = {part: self._number(part, words) for part, words in changed.items()}

    def _number(self, part: int, words: Words) -> int:
        return self._variants[part].setdefault(words, len(self._variants[part]) + 1)

    def _changed_parts(self, edits: Sequence[Edit]) -> dict[int, Words] | None:
        """Each edit in a part of its own if that can be. Those that cannot be apart share one."""
        groups: list[tuple[Sequence[Edit], tuple[int, Words] | None]] = []
        for edit in edits:
            group: Sequence[Edit] = [edit]
            found = self._smallest(group)
            while groups and not (found and (last := groups[-1][1]) and self.are_apart([last[0], found[0]])):
                found = self._smallest(group := [*groups.pop()[0], *group])
            groups.append((group, found))
        parts = [found for _, found in groups if found]
        return dict(parts) if len(parts) == len(groups) else None

    def _smallest(self, edits: Sequence[Edit]) -> tuple[int, Words] | None:
        words = self._text.words
        is_plain = all(
            it.start < it.end and it.new and _STRUCTURE.isdisjoint(it.new + words[it.start : it.end]) for it in edits
        )
        for number in self._around.get(edits[0].start, ()):
            role, start, end = self._parts[number]
            if edits[-1].end <= end:
                new = edited(words, edits, start, end)
                if is_plain or Outline.fits(new, role):
                    return number, new
        return None

    def are_apart(self, numbers: Sequence[int]) -> bool:
        """A part's variants know nothing of those of the parts inside it."""
        parts = sorted((self._parts[it] for it in numbers), key=lambda it: it.start)
        return all(one.end <= other.start for one, other in itertools.pairwise(parts))

    def drop(self, errors: Iterable[Diagnostic]) -> bool:
        """Forget the variants that do not compile. Returns whether there were any."""
        found = {self._lines[error.line] for error in errors if error.line in self._lines}
        self._broken |= found
        self.settings = {
            it: setting for it, setting in self.settings.items() if self._broken.isdisjoint(setting.items())
        }
        return bool(found)

    def give_up(self) -> None:
        self.others, self.settings = [*self.settings, *self.others], {}

    def write(self) -> None:
        """Sets `source`. Each variant has a line to itself, by which its errors are known."""
        pieces, line, self._lines = [f"int {SWITCHES}[{len(self._parts) + 1}];\n"], 2, {}
        for piece in self._pieces():
            if isinstance(piece, str):
                line += piece.count("\n")
                pieces.append(piece)
            else:
                self._lines[line] = piece
        self.source = "".join(pieces).encode("latin-1")

    def _pieces(self) -> Iterator[str | tuple[int, int]]:
        opening, closing = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
        variants = {
            part: [(number, words) for words, number in found.items() if (part, number) not in self._broken]
            for part, found in sorted(self._variants.items())
        }
        for part in filter(variants.get, variants):
            opening[self._parts[part].start].insert(0, part)
            closing[self._parts[part].end - 1].append(part)
        tokens = self._text.tokens
        for at, token in enumerate(tokens):
            gap = self._text.source[tokens[at - 1].end : token.start] if at else ""
            is_new_line = token.word[0] == "#" if token.in_directive else at > 0 and tokens[at - 1].in_directive
            yield "\n" if is_new_line and self._text.starts_line(at) else " " * bool(gap)
            for part in opening.get(at, ()):
                start, _, choice, _, _ = _FORMS[self._parts[part].role]
                yield choice % f"!{SWITCHES}[{part}]" + start
            yield token.word
            for part in closing.get(at, ()):
                _, end, _, otherwise, last = _FORMS[self._parts[part].role]
                yield end + otherwise
                yield from self._choice(part, self._parts[part], variants[part])
                yield last

    def _choice(self, number: int, part: Part, variants: list[tuple[int, Words]]) -> Iterator[str | tuple[int, int]]:
        start, end, choice, otherwise, last = _FORMS[part.role]
        if len(variants) == 1:
            yield from ("\n", (number, variants[0][0]), f"{start}{' '.join(variants[0][1])}{end}\n")
            return
        half = len(variants) // 2
        yield choice % f"{SWITCHES}[{number}]<{variants[half][0]}"
        yield from self._choice(number, part, variants[:half])
        yield otherwise
        yield from self._choice(number, part, variants[half:])
        yield last
