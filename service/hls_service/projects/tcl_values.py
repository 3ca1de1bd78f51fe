"""Tcl's values: strings that may be read as lists, numbers or truth values, and values that we cannot know."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from hls_service.projects.files import Place


@dataclass(frozen=True)
class Unknown:
    """What only running the script would tell. Whatever is computed from it is unknown too."""

    what: str
    place: Place

    def __str__(self) -> str:
        return f"{self.what} ({self.place})"


Value = str | Unknown


class TclError(Exception):
    """An error that Tcl itself would raise, and that `catch` stops."""


class Unsupported(Exception):
    """A form of a command that we do not evaluate. Its result is unknown."""


SPACE = " \t\n\r\v\f"
ESCAPE = re.compile(r"\\(\n[ \t]*|[0-3][0-7]{2}|[0-7]{1,2}|x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|.|\Z)", re.DOTALL)
_CONTROLS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "": "\\"}
_LETTERS = {control: letter for letter, control in _CONTROLS.items() if letter}
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_SPECIAL = re.compile(rf'[{SPACE}{{}}\[\]$";\\]')
_NOT_SPACE = re.compile(rf"[^{SPACE}]")
_ITEM = re.compile(rf'"((?:[^"\\]|\\.)*)"|(?!")((?:[^{SPACE}\\]|\\\n[ \t]*|\\.|\\\Z)+)', re.DOTALL)
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def first_unknown(values: Iterable[Value]) -> Unknown | None:
    return next((value for value in values if isinstance(value, Unknown)), None)


def unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    if code.startswith("\n"):
        return " "
    if code and code[0] in "01234567":
        point = int(code, 8)
    elif len(code) > 1:
        point = int(code[1:], 16)
    else:
        return _CONTROLS.get(code, code)
    # No path or argument can hold these.
    return "\N{REPLACEMENT CHARACTER}" if point == 0 or 0xD800 <= point < 0xE000 else chr(point)


def closing_brace(text: str, start: int) -> int | None:
    depth = 0
    for found in _BRACE.finditer(text, start):
        depth += (found[0] == "{") - (found[0] == "}")
        if depth == 0:
            return found.start()
    return None


def split_list(text: str) -> list[str]:
    items, at = [], 0
    while start := _NOT_SPACE.search(text, at):
        if start[0] == "{" and (end := closing_brace(text, start.start())):
            items.append(text[start.end() : end])
            at = end + 1
        elif start[0] != "{" and (found := _ITEM.match(text, start.start())):
            items.append(ESCAPE.sub(unescape, found[1] or found[2] or ""))
            at = found.end()
        else:
            raise TclError(f"a list has an unclosed {start[0]}")
        if text[at : at + 1] not in SPACE:
            raise TclError("a list has an item with characters after its closing brace or quote")
    return items


def make_list(items: Iterable[str]) -> str:
    return " ".join(map(_as_item, items))


def _as_item(item: str) -> str:
    if item and not _SPECIAL.search(item):
        return item
    if "\\\n" not in item and closing_brace(f"{{{item}}}", 0) == len(item) + 1:
        return f"{{{item}}}"
    return _SPECIAL.sub(lambda found: "\\" + _LETTERS.get(found[0], found[0]), item)


def as_number(text: str) -> int | float | None:
    text = text.strip()
    if len(text) > 40:
        return None
    if re.fullmatch(r"[+-]?0[0-7]+", text):
        return int(text, 8)
    if re.fullmatch(r"[+-]?(0|[1-9][0-9]*|0[xX][0-9a-fA-F]+|0[bB][01]+)", text):
        return int(text, 0)
    if re.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?", text):
        return float(text)
    return None


def as_integer(text: str) -> int:
    if not isinstance(number := as_number(text), int):
        raise TclError(f"{text[:80]!r} is no whole number")
    return number


def as_truth(text: str) -> bool:
    if (number := as_number(text)) is not None:
        return number != 0
    if text.lower() not in _TRUTH:
        raise TclError(f"{text[:80]!r} is neither true nor false")
    return _TRUTH[text.lower()]


def flag(truth: bool) -> str:
    return "1" if truth else "0"
