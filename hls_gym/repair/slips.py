"""Changes that may get a program past the compiler's first error."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from hls_gym.repair.edits import Candidate, Edit, replacing
from hls_gym.repair.mutations import USUAL_OPERATORS
from hls_gym.repair.outline import BRACKETS, Outline
from hls_gym.repair.tokens import KEYWORDS, NAME, Text, is_identifier, library, words_of
from hls_service.console.results import Diagnostic

HEADER = "header"  # the family that adds the #include of an undeclared name

_MARKS = words_of("; , ( ) [ ] { } = : * + < == int 0")
_REACH = 8  # tokens, on either side of an error
_LOOKALIKES = {"\xe2\x80\x9c": '"', "\xe2\x80\x9d": '"', "\xe2\x80\x98": "'", "\xe2\x80\x99": "'", "\xe2\x80\x93": "-"}
_HEADERS = sorted({f"#include <{header}>" for header in library().values()})


def place_of(text: Text, error: Diagnostic) -> int:
    on_line = (at for at, it in enumerate(text.tokens) if it.line >= error.line and f"'{it.word}'" in error.message)
    return min(text.token_at(error.offset) if error.offset >= 0 else next(on_line, 0), len(text.tokens) - 1)


def corrections(text: Text, outline: Outline, errors: Sequence[Diagnostic]) -> Iterator[Candidate]:
    place = place_of(text, errors[0])
    near = range(max(place - _REACH, 0), min(place + _REACH, len(text.tokens)))
    on_line = [
        at for at in range(max(place - 60, 0), min(place + 60, len(text.tokens))) if text.line(at) == text.line(place)
    ]
    yield from _clangs_own(text, errors[0])
    if re.search("undeclared|unknown type|conflicting", errors[0].message):
        yield from _declarations(text, outline, place)
    for at in (*near, near.stop):
        yield from (replacing("insertion", at, at, mark) for mark in _MARKS)
    for at in range(max(place - 1, 0), place + 2):  # an operator without its operand, or the reverse
        yield from (replacing("insertion", at, at, operator) for operator in USUAL_OPERATORS)
        operands = ("1", "2", *(it.name for it in outline.visible(at)))
        yield from (replacing("operand", at, at, operand) for operand in operands)
    names = sorted({word for word in text.words if is_identifier(word)} | KEYWORDS | set(library()))
    rare = [at for at, word in enumerate(text.words) if text.shapes[at] == NAME and text.uses[word] == 1]
    for at in dict.fromkeys([*near, *on_line]):
        yield from _of_token(text, outline, at, place, names)
    for at in rare[:20]:  # the declaration may be what is misspelt
        yield replacing("spelling", at, at + 1, text.word(place))
    yield from _quotes(text, on_line)
    for opener, closer in BRACKETS.items():
        if surplus := text.uses[opener] - text.uses[closer]:
            extra, missing = (opener, closer) if surplus > 0 else (closer, opener)
            places = range(len(text.words) + 1) if opener == "{" else on_line
            yield from (replacing("bracket", at, at + 1) for at in places if text.word(at) == extra)
            places = [at for at in places if opener != "{" or text.word(at - 1) in (";", "}", ")", "else", "do")]
            yield from (replacing("bracket", at, at, missing) for at in places)


def _clangs_own(text: Text, error: Diagnostic) -> Iterator[Candidate]:
    yield Candidate("fix-it", tuple(_as_edit(text, *fix) for fix in sorted(error.fixes)))


def _as_edit(text: Text, start: int, end: int, new: str) -> Edit:
    first = text.token_at(start)
    last = first + sum(token.start < end for token in text.tokens[first : first + 50])
    if first < last:
        new = text.source[text.tokens[first].start : start] + new + text.source[end : text.tokens[last - 1].end]
    return Edit(first, last, (new.strip(),) if new.strip() else ())


def _declarations(text: Text, outline: Outline, place: int) -> Iterator[Candidate]:
    name = text.word(place)
    if name in library() and f"#include <{library()[name]}>" not in text.uses:
        after = next((at for at, word in enumerate(text.words) if not word.startswith("#include")), 0)
        yield replacing(HEADER, after, after, f"#include <{library()[name]}>")
    caller = next((it for it in outline.functions if it.body < place < it.end), None)
    if caller and is_identifier(name):
        for function in outline.functions:
            if text.word(function.name) == name:
                yield replacing(
                    "declaration", caller.start, caller.start, *text.words[function.start : function.body], ";"
                )
        for type_ in ("int", "double", "char", "long"):
            for value in ((), ("=", "0"), ("=", "1")):
                yield replacing("declaration", caller.body + 1, caller.body + 1, type_, name, *value, ";")


def _of_token(text: Text, outline: Outline, at: int, place: int, names: list[str]) -> Iterator[Candidate]:
    word, following = text.word(at), text.word(at + 1)
    yield replacing("deletion", at, at + 1)
    if following:
        yield replacing("swap", at, at + 2, following, word)
        yield replacing("spelling", at, at + 2, word + following)
    if word.startswith("#") or text.word(at - 1) == "#":
        start, end = (
            at - (word[0] != "#"),
            next(it for it in range(at + 1, len(text.words) + 1) if text.starts_line(it)),
        )
        close = get_close_matches("".join(text.words[start:end]), _HEADERS, 2, 0.5)
        yield from (replacing("spelling", start, end, header) for header in close)
    if word.startswith("/*"):
        yield replacing("spelling", at, at + 1, re.sub(r"\*?/?(?=\r|\n|$)", "*/", word, count=1))
    elif word.isascii() and word.replace("_", "a").isalnum() and (abs(at - place) <= 2 or text.uses[word] == 1):
        close = get_close_matches(word.lower(), names, 4, 0.5) + get_close_matches(word, names, 2, 0.5)
        yield from (replacing("spelling", at, at + 1, name) for name in close)
        for cut in range(1, min(len(word), 32)):
            halves = word[:cut], word[cut:]
            if all(it in names or it.isdigit() for it in halves):
                yield from (
                    replacing("spelling", at, at + 1, halves[0], *it, halves[1]) for it in ((), ",", "*", "+", "=")
                )
            yield from (replacing("spelling", at, at + 1, half) for half in halves if half.isdigit())
        if at == place:
            yield from (replacing("variable", at, at + 1, it.name) for it in outline.visible(at))
    elif abs(at - place) <= 3:
        yield from (replacing("replacement", at, at + 1, mark) for mark in (*_MARKS, "<=", ">=", "!=", "->", "."))


def _quotes(text: Text, on_line: list[int]) -> Iterator[Candidate]:
    """Each changes the characters of a whole line, since quotes decide what its tokens are."""
    line = text.source[text.tokens[on_line[0]].start : text.tokens[on_line[-1]].end]
    changed = [re.sub("|".join(_LOOKALIKES), lambda found: _LOOKALIKES[found[0]], line), line.replace("'", '"')]
    for quote in "\"'":
        if line.replace("\\" + quote, "").count(quote) % 2:
            places = [it.end() for it in re.finditer(r"\(|[,=] ?|(?=[,);:])", line)]
            changed += [line[:at] + quote + line[at:] for at in places]
            changed += [line[:at] + line[at + 1 :] for at, letter in enumerate(line) if letter == quote]
    yield from (replacing("quote", on_line[0], on_line[-1] + 1, new) for new in changed if new != line)
