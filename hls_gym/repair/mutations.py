"""Small changes that undo a programmer's usual slips, whatever the stored solution looks like."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from hls_gym.repair.edits import Candidate, Edit, is_operand_end, replacing, wrapping
from hls_gym.repair.outline import Outline, Part, Role
from hls_gym.repair.tokens import CONTROL, NAME, TYPES, Text, is_literal, library, words_of

RELATIONS = words_of("< <= > >= == !=")
KIN = (
    RELATIONS,
    *map(words_of, ("+ - * / %", "&& ||", "= += -= *= /= %=", "++ --", "<< >>", "& | ^", "&= |= ^= =")),
    *map(words_of, ("break continue", "if while", "int long double char", "float double int", "short int")),
    *map(words_of, ("= ==", "& &&", "| ||", ". ->", "true false", "INT_MAX INT_MIN", "abs fabs", "floor ceil round")),
)
USUAL_OPERATORS = words_of("+ - * / % < <= > >= == != && || = += -= *= /= &")
_CONVERSIONS = words_of("%d %ld %f %lf %c %s %u %.2f")
_BINARY = frozenset(word for kin in KIN[:7] for word in kin) - {"++", "--"}
_MAX_BORROWED = 16  # literals of each kind


def mutations(text: Text, outline: Outline, borrowed: Iterable[str], places: Iterable[int]) -> Iterator[Candidate]:
    """At these places. `borrowed` are the words of the solutions."""
    literals = defaultdict[str, list[str]](list)
    for word in dict.fromkeys(borrowed):
        if (kind := _kind_of_value(word)) and len(literals[kind]) < _MAX_BORROWED:
            literals[kind].append(word)
    places = set(places)
    single = [it for at in sorted(places) for it in _of_token(text, outline, at, literals)]
    yield from single
    yield from _everywhere(text, outline, single)
    for part in outline.parts:
        if part.start in places and part.start < part.end:
            yield from (_of_statement if part.role.value < Role.CONDITION.value else _of_expression)(
                text, outline, part
            )
    for variable in outline.variables:
        if text.word(end := variable.at + len(variable.declarator) - variable.declarator.index(variable.name)) in ",;":
            values = [("{", "0", "}")] if "[" in variable.declarator else [("0",), ("1",)]
            yield from (replacing("initial value", end, end, "=", *value) for value in values)


def _kind_of_value(word: str) -> str:
    if is_literal(word):
        return word[0] if word[0] in "\"'" else "0"
    return "(" if word in library() and word.islower() else ""


def _of_token(text: Text, outline: Outline, at: int, literals: dict[str, list[str]]) -> Iterator[Candidate]:
    word, before, after = text.word(at), text.word(at - 1), text.word(at + 1)
    is_prefix = word in ("-", "*", "&", "!", "~") and not is_operand_end(before)
    if is_prefix or word in ("else", "unsigned", "static", "++", "--") or (word in TYPES and before in (";", "{", "(")):
        yield replacing("deletion", at, at + 1)
    if not is_prefix:
        yield from (replacing("operator", at, at + 1, other) for kin in KIN if word in kin for other in kin)
    yield from (replacing("literal", at, at + 1, other) for other in literals.get(_kind_of_value(word), ()))
    if word[0] == '"':
        for found, other in itertools.product(re.finditer(r"%[-\d.]*l*[a-z]", word), _CONVERSIONS):
            for new in (other, " " + other) if other == found[0] == "%c" else (other,):
                yield replacing("conversion", at, at + 1, word[: found.start()] + new + word[found.end() :])
        yield replacing("conversion", at, at + 1, word[:-1] + '\\n"')
    elif (is_literal(word) or text.shapes[at] == NAME) and after != "(":
        yield from _of_operand(text, outline, at)
    if word in _BINARY and not is_prefix:
        start, end = _operand_start(text, outline, at), _operand_end(text, outline, at + 1)
        yield from (replacing("other operator", at, at + 1, other) for other in USUAL_OPERATORS)
        yield from (replacing("deletion", *it) for it in ((at, end), (start, at + 1)) if "=" not in word)
        if word in ("/", "-", "%", "="):
            yield Candidate(
                "swap", (Edit(start, at, text.words[at + 1 : end]), Edit(at + 1, end, text.words[start:at]))
            )
        if word == "/":
            yield replacing("cast", start, start, "(", "double", ")")
        if word in RELATIONS and text.word(end) in RELATIONS:  # a < b < c
            yield replacing("chain", end, end, "&&", *text.words[at + 1 : end])
        if word in ("==", "!=") and text.word(end) in ("||", "&&") and is_literal(text.word(end + 1)):  # a == 1 || 2
            yield replacing("chain", end + 1, end + 1, *text.words[start : at + 1])
        while word in ("+", "-", "=", "&", "||"):
            yield wrapping("brackets", start, end, ("(",), (")",))
            if text.word(end) != word:
                break
            end = _operand_end(text, outline, end + 1)


def _of_operand(text: Text, outline: Outline, at: int) -> Iterator[Candidate]:
    word, before, after = text.word(at), text.word(at - 1), text.word(at + 1)
    if before in (".", "->"):
        members = {text.word(it + 1) for it, other in enumerate(text.words) if other in (".", "->")}
        yield from (replacing("variable", at, at + 1, other) for other in sorted(members))
        return
    if before == "define" or any(it.at == at for it in outline.variables):
        return
    visible = outline.visible(at)
    is_plain = all(it.is_plain for it in visible if it.name == word)
    yield from (replacing("variable", at, at + 1, it.name) for it in visible if it.is_plain == is_plain)
    if word.isdecimal() and word.isascii() and len(word) < 19:
        number = int(word)
        others = number + 1, abs(number - 1), 2 * number, 10 * number, number // 10, f"{word}.0"
        yield from (replacing("number", at, at + 1, str(other)) for other in others)
    end = _operand_end(text, outline, at)
    if not is_literal(word):
        yield from (replacing("step", end, end, step) for step in ("++", "--") if text.word(end) in (";", ")", "]"))
    if before in (",", "(") and not is_literal(word):
        yield from (replacing("prefix", at, at, prefix) for prefix in "&*")
    if before != "&" and text.word(end) not in ("=", "+=", "-=", "*=", "/=", "++", "--"):
        yield from (replacing("number", at, end, other) for other in "01")
        if before not in ("*", "/", "%", "-", "+"):
            yield replacing("prefix", at, at, "-")
        if not is_literal(word):
            yield from (replacing("off by one", end, end, sign, "1") for sign in "+-")
    if after == "[" and not is_plain:
        yield replacing("deletion", at + 1, outline.after(at + 1))


def _operand_end(text: Text, outline: Outline, at: int) -> int:
    while text.word(at) in ("-", "*", "&", "!"):
        at += 1
    at = outline.after(at)
    while text.word(at) in ("(", "[", ".", "->"):
        at = outline.after(at) + (text.word(at) in (".", "->"))
    return min(at, len(text.words))


def _operand_start(text: Text, outline: Outline, at: int) -> int:
    while at > 0:
        at = min(outline.partners.get(at - 1, at), at - 1)
        if text.word(at - 1) in (".", "->"):
            at -= 1
        elif text.word(at) not in ("(", "[") or not is_operand_end(text.word(at - 1)):
            break
    return at


def _everywhere(text: Text, outline: Outline, single: list[Candidate]) -> Iterator[Candidate]:
    """A misunderstanding repeats itself: the same change all through a condition, or all through the program."""
    conditions = {at: it.start for it in outline.parts if it.role == Role.CONDITION for at in range(it.start, it.end)}
    groups = defaultdict[tuple[object, ...], dict[Edit, None]](dict)
    for family, (edit, *others) in single:
        if family in ("operator", "literal", "conversion", "number", "chain") and not others:
            old = text.words[edit.start : edit.end]
            change = (old, edit.new) if old else family
            for scope in {-1, conditions.get(edit.start, -1)}:
                groups[scope, change][edit] = None
            if edit.new in (("<=",), (">=",), ("<",), (">",)) and old[0][0] == edit.new[0][0]:
                groups[-1, len(edit.new[0])][edit] = None
    yield from (Candidate("everywhere", tuple(sorted(edits))) for edits in groups.values() if len(edits) > 1)


def _of_expression(text: Text, outline: Outline, part: Part) -> Iterator[Candidate]:
    clauses = outline.split(part.start, part.end, ("&&", "||"))
    if part.role == Role.CONDITION:
        yield wrapping("negation", part.start, part.end, ("!", "("), (")",))
        if text.words[part.start - 3 : part.start] == ("else", "if", "("):
            yield replacing("deletion", part.start - 2, part.end + 1)
    for (first, middle), (second, last) in itertools.pairwise(clauses):
        yield from (replacing("deletion", *it) for it in ((first, second), (middle, last)))
        yield wrapping("brackets", first, last, ("(",), (")",))
        yield Candidate(
            "swap", (Edit(first, middle, text.words[second:last]), Edit(second, last, text.words[first:middle]))
        )


def _of_statement(text: Text, outline: Outline, part: Part) -> Iterator[Candidate]:
    role, start, end = part
    words = text.words[start:end]
    following = next((it for it in outline.parts if it.start == end and it.role == Role.STATEMENT), None)
    if role == Role.BODY and words[0] != "{":
        yield wrapping("exit", start, end, ("{",), ("break", ";", "}"))
        if following:
            yield (
                replacing("deletion", start, end)
                if words == (";",)
                else wrapping("braces", start, following.end, ("{",), ("}",))
            )
    if role == Role.BODY:
        return
    yield replacing("statement deletion", start, end)
    if text.word(end) in ("}", "case", "default"):
        yield from (replacing("exit", end, end, *words_of(new)) for new in ("break ;", "return 0 ;"))
    if words[0] not in CONTROL and len(words) <= 15:
        yield replacing("repetition", end, end, *words)
    if following and words[0] == "if":
        yield replacing("else", end, end, "else")
    if words[0] == "if":  # in a row of tests of which only one should apply
        row = [it.start for it in outline.parts if it.role == role and text.word(it.start) == "if" and it.start >= end]
        ends = {it.start: it.end for it in outline.parts if it.role == role}
        chain = list(
            itertools.takewhile(row.__contains__, itertools.accumulate(row, lambda at, _: ends[at], initial=end))
        )
        yield Candidate("else", tuple(Edit(at, at, ("else",)) for at in chain))
    for variable in outline.visible(start):
        if variable.is_plain and (words[0] in ("for", "while", "do") and variable.name in words):
            yield from (replacing("reset", start, start, variable.name, "=", value, ";") for value in "01")
        if variable.is_plain and text.word(end) == "}":
            yield from (replacing("step", end, end, variable.name, step, ";") for step in ("++", "--"))
    places = [following.end] if following else []  # past the next statement, out of a block, or into one
    places += [end + 1] * (text.word(end) == "}") + [start - 1] * (text.word(start - 1) == "}")
    places += [it.start for it in outline.parts if it.role == role and it.start < start < it.end][:1]
    places += [at + 1 for at in range(end, following.end) if text.word(at) == "{"][:1] if following else []
    for place in places if len(words) <= 15 else ():
        yield Candidate("move", tuple(sorted((Edit(start, end, ()), Edit(place, place, words)))))
