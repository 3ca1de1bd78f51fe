"""Tcl's commands for lists, strings and paths. They may look at files, and never change one."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from hls_service.projects.files import absolute, is_match, matches
from hls_service.projects.tcl import Handler, Interpreter
from hls_service.projects.tcl_values import (
    SPACE,
    TclError,
    Unknown,
    Unsupported,
    Value,
    as_integer,
    first_unknown,
    flag,
    make_list,
)

_TESTS = {"exists": os.path.exists, "isfile": os.path.isfile, "isdirectory": os.path.isdir}


def _of_known(function: Callable[[Interpreter, list[str]], Value], tcl: Interpreter, words: list[Value]) -> Value:
    if unknown := first_unknown(words):
        return unknown
    texts = list(map(str, words))
    tcl.budget.spend_on_text(tcl.place, sum(map(len, texts)))
    result = function(tcl, texts)
    return tcl.joined([result]) if isinstance(result, str) else result


def _index(text: str, length: int) -> int:
    return length - 1 + as_integer(text[3:] or "0") if text.startswith("end") else as_integer(text)


def _range(first: str, last: str, length: int) -> slice:
    return slice(max(_index(first, length), 0), max(_index(last, length) + 1, 0))


def _lists(name: str, tcl: Interpreter, words: list[str]) -> str:
    match [name, *words]:
        case ["list", *items]:
            return make_list(items)
        case ["concat", *lists]:
            return " ".join(filter(None, (text.strip(SPACE) for text in lists)))
        case ["join", text, *separator] if len(separator) < 2:
            return tcl.joined(tcl.items(text), separator[0] if separator else " ")
        case ["split", text, *separators] if len(separators) < 2 and separators != [""]:
            tcl.budget.spend(tcl.place, sum(map(len, words)) // 4)
            return make_list(re.split(f"[{re.escape(separators[0] if separators else SPACE)}]", text) if text else [])
        case ["llength", text]:
            return str(len(tcl.items(text)))
        case ["lindex", text, *indices]:
            for index in (index for word in indices for index in tcl.items(word)):
                items = tcl.items(text)
                text = "".join(items[_range(index, index, len(items))])
            return text
        case ["lrange", text, first, last]:
            items = tcl.items(text)
            return make_list(items[_range(first, last, len(items))])
        case ["lsort", text]:
            return make_list(sorted(tcl.items(text)))
        case ["lsearch", "-exact", text, item]:
            items = tcl.items(text)
            return str(items.index(item) if item in items else -1)
    raise Unsupported


def _string(tcl: Interpreter, words: list[str]) -> str:
    match words:
        case ["equal", left, right]:
            return flag(left == right)
        case ["compare", left, right]:
            return str((left > right) - (left < right))
        case ["match", pattern, text] if "\\" not in pattern:
            return flag(is_match(text, pattern, tcl.budget, tcl.place))
        case ["first", needle, text]:
            return str(text.find(needle) if needle else -1)
        case ["length", text]:
            return str(len(text))
        case ["range", text, first, last]:
            return text[_range(first, last, len(text))]
        case ["tolower", text]:
            return text.lower()
        case ["toupper", text]:
            return text.upper()
        case ["trim", text, *characters] if len(characters) < 2:
            return text.strip(characters[0] if characters else SPACE)
    raise Unsupported


def _file(tcl: Interpreter, words: list[str]) -> Value:
    match words:
        case ["join", *names]:
            parts = [part for name in names for part in (["/"] if name[:1] == "/" else []) + name.split("/") if part]
            return os.path.join("", *parts)
        case ["dirname", name]:
            return os.path.dirname(re.sub("/+", "/", name).rstrip("/") or name[:1]) or "."
        case ["tail", name]:
            return os.path.basename(name.rstrip("/"))
        case ["rootname", name]:
            return name.removesuffix(_extension(name))
        case ["extension", name]:
            return _extension(name)
        case [action, name] if action == "normalize" or action in _TESTS:
            if isinstance(tcl.folder, Unknown) and not name.startswith("/"):
                return tcl.folder
            tcl.budget.spend(tcl.place, 2 + name.count("/"))
            path = absolute(tcl.folders(name)[0], name)
            return flag(bool(name) and _TESTS[action](path)) if action in _TESTS else name and str(path)
    raise Unsupported


def _extension(name: str) -> str:
    _, dot, extension = os.path.basename(name).rpartition(".")
    return dot + extension if dot else ""


def _glob(tcl: Interpreter, words: list[str]) -> Value:
    if isinstance(tcl.folder, Unknown):
        return tcl.folder
    options, patterns = {}, words[::-1]
    while patterns and patterns[-1].startswith("-") and (option := patterns.pop()) != "--":
        if option in ("-directory", "-dir", "-types", "-type") and patterns:
            options[option[:4]] = patterns.pop()
        elif option in ("-nocomplain", "-tails"):
            options[option] = ""
        else:
            raise Unsupported
    is_wanted = {"": os.path.exists, "f": os.path.isfile, "d": os.path.isdir}.get(options.get("-typ", ""))
    if not is_wanted:
        raise Unsupported
    prefix = options.get("-dir", "")
    folder = absolute(tcl.folder, prefix)
    names = [name for pattern in patterns[::-1] for name in matches(folder, pattern, tcl.budget, tcl.place)]
    names = [name for name in names if is_wanted(folder / name)]
    if not names and "-nocomplain" not in options:
        raise TclError(f"no file matches {' '.join(patterns[::-1])[:200]!r} in {folder}")
    return make_list(name if "-tails" in options else os.path.join(prefix, name) for name in names)


def _cd(tcl: Interpreter, words: list[Value]) -> Value:
    """The folder need not exist, since the `file mkdir` before it is not run."""
    target = tcl.doubt or (words[0] if words else tcl.skip("the home folder"))
    if isinstance(target, Unknown):
        tcl.folder = target
    elif isinstance(tcl.folder, Path) or target.startswith("/"):
        tcl.folder = absolute(tcl.folders(target)[0], target)
        tcl.budget.spend(tcl.place, len(tcl.folder.parts))
    tcl.other_folders = ()
    return ""


_LIST_COMMANDS = ("list", "concat", "join", "split", "llength", "lindex", "lrange", "lsort", "lsearch")
LIBRARY: dict[str, Handler] = {
    **{name: partial(_of_known, partial(_lists, name)) for name in _LIST_COMMANDS},
    "cd": _cd,
    "file": partial(_of_known, _file),
    "glob": partial(_of_known, _glob),
    "pwd": lambda tcl, words: tcl.folder if isinstance(tcl.folder, Unknown) else str(tcl.folder),
    "string": partial(_of_known, _string),
}
