"""Moves what a fix has changed into new functions or macros."""

import itertools

from hls_gym.repair.edits import Edit, is_operand_end, spelt, unmatched, written
from hls_gym.repair.outline import Function, Outline, Part, Role, Variable
from hls_gym.repair.tokens import CONTROL, Text, Words

_WRITES = frozenset(("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"))
_STORAGE = ("static", "register", "auto", "extern", "inline")


def embedded(original: Text, fixed: Text, style: str) -> bytes | None:
    """None if no change lies within an expression or a plain statement."""
    outline = Outline.of(fixed)
    found = {_part_around(fixed, outline, start, end) for _, _, start, end in unmatched(original.words, fixed.words)}
    parts = sorted(filter(None, found), key=lambda it: it.start)
    stem = "fix" if style == "function" else "FIX"
    names = (name for number in itertools.count(1) if (name := f"{stem}_{number}") not in fixed.words)
    edits, definitions = [], dict[int, list[str]]()
    for part, name in zip(parts, names, strict=False):
        caller = next(it for it in outline.functions if it.body < part.start < it.end)
        words = fixed.words[part.start : part.end]
        used = [it for it in outline.visible(part.start) if it.is_local and _uses(words, it.name)]
        if style == "macro":
            call = (name, "(", *_listed([(it.name,) for it in used]), ")")
            definition = f"#define {spelt(call)} ({spelt(words)})"
        else:
            call, definition = _function(name, words, used, _result_type(fixed, outline, part, caller))
        edits.append(Edit(part.start, part.end, call))
        definitions.setdefault(caller.start, []).append(definition)
    edits += [_placed(fixed, at, found) for at, found in definitions.items()]
    return written(fixed, sorted(edits)) if edits else None


def _placed(text: Text, caller: int, definitions: list[str]) -> Edit:
    """As part of a token: if it can be, of the one before the caller, which then keeps the comment above it."""
    gap, previous = text.newline * 2, text.tokens[caller - 1]
    if caller and text.source.startswith(text.newline, previous.end):
        return Edit(caller - 1, caller, (gap.join([text.source[previous.start : previous.end], *definitions]),))
    return Edit(
        caller,
        caller + 1,
        (text.newline * (not text.starts_line(caller)) + gap.join([*definitions, text.word(caller)]),),
    )


def _part_around(text: Text, outline: Outline, start: int, end: int) -> Part | None:
    """The smallest expression that holds a change, or else the first that the change holds."""
    expressions = []
    for part in outline.parts:
        if part.role in (Role.STATEMENT, Role.BODY):
            first = part.start + (text.word(part.start) == "return")
            part = Part(Role.VALUE if first > part.start else Role.STEP, first, part.end - 1)
        words = text.words[part.start : part.end]
        if words and part.role != Role.DECLARATION and {"{", ";", *CONTROL}.isdisjoint(words):
            expressions.append(part)
    around = (it for it in expressions if it.start <= start and end <= it.end)
    return next(itertools.chain(around, (it for it in expressions if start < it.end and it.start < end)), None)


def _uses(words: Words, name: str) -> list[int]:
    return [at for at, word in enumerate(words) if word == name and words[at - 1 : at] not in ((".",), ("->",))]


def _listed(items: list[Words]) -> Words:
    return tuple(word for item in items for word in (",", *item))[1:]


def _result_type(text: Text, outline: Outline, part: Part, caller: Function) -> Words:
    if part.role == Role.STEP:
        return ("void",)
    if text.word(part.start - 1) == "return":
        return text.words[caller.start : caller.name]
    declared = next((it for it in outline.variables if it.at == part.start - 2), None)
    return (*declared.type, *declared.declarator[:-1]) if declared else ("int",)


def _function(name: str, words: Words, used: list[Variable], result: Words) -> tuple[Words, str]:
    """A variable that may be changed is passed by its address."""
    body, parameters, arguments = [(word,) for word in words], list[Words](), list[Words]()
    for variable in used:
        places, type_ = _uses(words, variable.name), tuple(it for it in variable.type if it not in _STORAGE)
        is_changed = "[" not in variable.declarator and any(_is_written(("", "", *words, ""), at + 2) for at in places)
        declarator = (*variable.declarator[:-1], "*", variable.name) if is_changed else variable.declarator
        if "[" in declarator:  # whose first length may be a variable of the caller's
            declarator = (*declarator[: declarator.index("[") + 1], *declarator[declarator.index("]") :])
        parameters.append((*type_, *declarator))
        arguments.append(("&", variable.name) if is_changed else (variable.name,))
        for at in places if is_changed else ():
            body[at] = (f"(*{variable.name})",)
    result = tuple(it for it in result if it not in _STORAGE)
    head = spelt(("static", *result, name, "(", *(_listed(parameters) or ("void",)), ")"))
    statement = spelt((*("return",) * (result != ("void",)), *itertools.chain(*body), ";"))
    return (name, "(", *_listed(arguments), ")"), f"{head} {{ {statement} }}"


def _is_written(words: Words, at: int) -> bool:
    has_address_taken = words[at - 1] == "&" and not is_operand_end(words[at - 2])
    return has_address_taken or words[at - 1] in ("++", "--") or words[at + 1] in (*_WRITES, ".")
