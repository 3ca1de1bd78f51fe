"""Tcl's commands for variables, conditions, loops and procedures."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial

from hls_service.errors import InputError
from hls_service.projects.files import Place, is_match, locate, read_text
from hls_service.projects.tcl import Frame, Handler, Interpreter, Jump
from hls_service.projects.tcl_expr import condition, evaluate
from hls_service.projects.tcl_syntax import Braced
from hls_service.projects.tcl_values import TclError, Unknown, Value, as_integer, first_unknown, flag, make_list

# Commands that we do not evaluate, but that may set the variables among their arguments: from which argument on.
_SETTERS = {"gets": 1, "regexp": 2, "regsub": 3, "scan": 2, "binary": 3, "lset": 0, "dict": 1, "array": 1, "chan": 2}
# Commands that we do not evaluate, but that may run their arguments.
_RUNNERS = ("try", "namespace", "dict", "lmap", "time", "apply", "after", "interp")
# The forms of `dict` and `array` that change nothing.
_READERS = ("create", "exists", "get", "keys", "merge", "names", "size", "values")


def _counted(words: list[Value], least: int, most: int | None = None) -> list[Value]:
    if len(words) < least or (most is not None and len(words) > most):
        raise TclError("this command has the wrong number of arguments")
    return words


def _name(tcl: Interpreter, word: Value) -> str:
    return tcl.needed(word, "this variable's name")


def _concatenated(tcl: Interpreter, words: list[Value]) -> Value:
    return words[0] if len(words) == 1 else first_unknown(words) or tcl.joined(list(map(str, words)), " ")


def _set(tcl: Interpreter, words: list[Value]) -> Value:
    name = _name(tcl, _counted(words, 1, 2)[0])
    return tcl.write(name, words[1]) if len(words) == 2 else tcl.read(name)


def _update(change: Callable[[Interpreter, str, list[str]], str], tcl: Interpreter, words: list[Value]) -> Value:
    name = _name(tcl, _counted(words, 1)[0])
    old = tcl.find(name) or ""
    tcl.budget.spend_on_text(tcl.place, sum(len(str(word)) for word in words))
    return tcl.write(name, first_unknown([old, *words]) or change(tcl, str(old), list(map(str, words[1:]))))


def _appended(tcl: Interpreter, old: str, words: list[str]) -> str:
    return tcl.joined([old, *words])


def _list_appended(tcl: Interpreter, old: str, words: list[str]) -> str:
    return tcl.joined([text for text in (old, make_list(words)) if text], " ")


def _increased(tcl: Interpreter, old: str, words: list[str]) -> str:
    return str(as_integer(old or "0") + as_integer(words[0] if words else "1"))


def _unset(tcl: Interpreter, words: list[Value]) -> Value:
    for name in (_name(tcl, word) for word in words):
        variables, key = tcl.slot(name)
        for entry in _entries(tcl, name):
            del variables[entry]
        if tcl.doubt:
            tcl.write(name, "")
        else:
            variables.pop(key, None)
    return ""


def _entries(tcl: Interpreter, array: str) -> list[str]:
    variables, key = tcl.slot(array)
    tcl.budget.spend(tcl.place, len(variables) // 8)
    return [entry for entry in variables if entry.startswith(f"{key}(")]


def _lassign(tcl: Interpreter, words: list[Value]) -> Value:
    source, *names = _counted(words, 1)
    items = tcl.items(source) if isinstance(source, str) else []
    for name, item in zip(names, items + [""] * len(names), strict=False):
        tcl.write(_name(tcl, name), first_unknown([source]) or item)
    return first_unknown([source]) or make_list(items[len(names) :])


def _link(tcl: Interpreter, name: str, frame: Frame, target: str) -> None:
    if target.startswith("::"):
        frame, target = tcl.frames[0], target[2:]
    tcl.frames[-1].links[name] = frame.links.get(target, (frame, target))


def _global(tcl: Interpreter, words: list[Value]) -> Value:
    for name in (_name(tcl, word).removeprefix("::") for word in words):
        _link(tcl, name, tcl.frames[0], name)
    return ""


def _variable(tcl: Interpreter, words: list[Value]) -> Value:
    _global(tcl, words[::2])
    for name, value in zip(words[::2], words[1::2], strict=False):
        tcl.write(_name(tcl, name), value)
    return ""


def _level(tcl: Interpreter, words: list[Value]) -> tuple[int, list[Value]]:
    """The frame that `upvar` or `uplevel` means, and the other arguments."""
    given = re.fullmatch(r"(#?)([0-9]{1,9})", str(_counted(words, 1)[0]))
    level = int(given[2]) if given and given[1] else len(tcl.frames) - 1 - (int(given[2]) if given else 1)
    if not 0 <= level < len(tcl.frames):
        raise TclError("there is no such level")
    return level, words[bool(given) :]


def _upvar(tcl: Interpreter, words: list[Value]) -> Value:
    level, names = _level(tcl, words)
    for target, name in zip(names[::2], names[1::2], strict=False):
        _link(tcl, _name(tcl, name), tcl.frames[level], _name(tcl, target))
    return ""


def _uplevel(tcl: Interpreter, words: list[Value]) -> Value:
    level, script = _level(tcl, words)
    frames, tcl.frames = tcl.frames, tcl.frames[: level + 1]
    try:
        return tcl.run(_concatenated(tcl, script))
    finally:
        tcl.frames = frames


def _clauses(words: list[Value]) -> Iterator[tuple[Value, Value]]:
    """Each condition of an `if`, with its body."""
    rest = [word for word in reversed(_counted(words, 2)) if word != "then"]
    while len(rest) >= 2:
        yield rest.pop(), rest.pop()
        if not rest:
            return
        if rest[-1] != "elseif":
            if rest[1:] not in ([], ["else"]) or rest == ["else"]:
                break
            yield "1", rest[0]
            return
        rest.pop()
    raise TclError("this `if` is malformed")


def _first_true(tcl: Interpreter, clauses: Iterator[tuple[bool | Unknown, Value]]) -> Value:
    for test, body in clauses:
        if isinstance(test, Unknown):
            tcl.perhaps(test, partial(tcl.run, body))
            with tcl.budget.deeper(tcl.place):
                return tcl.perhaps(test, partial(_first_true, tcl, clauses))
        if test:
            return tcl.run(body)
    return ""


def _if(tcl: Interpreter, words: list[Value]) -> Value:
    return _first_true(tcl, ((condition(tcl, test), body) for test, body in list(_clauses(words))))


def _placed_items(tcl: Interpreter, word: Value) -> list[Value]:
    """The items of a list of scripts, each knowing its line."""
    parser = tcl.parser(word if isinstance(word, str) else tcl.needed(word, "this code"))
    items: list[Value] = []
    for item in tcl.items(parser.text):
        parser.at = max(parser.at, parser.text.find(item, parser.at))
        items.append(placed := Braced(item))
        placed.source, placed.place = item, parser.place()
        parser.at += len(item)
    return items


def _switch(tcl: Interpreter, words: list[Value]) -> Value:
    start = 0
    while start < len(words) - 2 and str(words[start]).startswith("-") and "--" not in words[:start]:
        start += 1
    options, (subject, *cases) = words[:start], _counted(words[start:], 2)
    if len(cases) == 1:
        cases = _placed_items(tcl, cases[0])
    if len(cases) % 2 or cases[-1:] == ["-"]:
        raise TclError("this `switch` has a pattern without a body")
    if set(options) - {"-exact", "-glob", "--"}:
        subject = tcl.skip("the result of `switch`")

    def test(at: int) -> bool | Unknown:
        if at == len(cases) - 2 and cases[at] == "default":
            return True
        if unknown := first_unknown([subject, cases[at]]):
            return unknown
        if "-glob" in options:
            return is_match(str(subject), str(cases[at]), tcl.budget, tcl.place)
        return subject == cases[at]

    for at in range(len(cases) - 3, 0, -2):  # a body of `-` means the next one
        cases[at] = cases[at + 2] if cases[at] == "-" else cases[at]
    return _first_true(tcl, ((test(at), cases[at + 1]) for at in range(0, len(cases), 2)))


def _round(tcl: Interpreter, body: Value, step: Value = "") -> None:
    with tcl.landing("continue"):
        tcl.run(body)
    tcl.run(step)


def _foreach(tcl: Interpreter, words: list[Value]) -> Value:
    *pairs, body = _counted(words, 3)
    groups = [tcl.items(_name(tcl, names)) for names in pairs[::2]]
    if len(pairs) % 2 or not all(groups):
        raise TclError("this `foreach` lacks a variable or a list")
    with tcl.landing("break"):
        if unknown := first_unknown(pairs):
            for name in (name for names in groups for name in names):
                tcl.write(name, unknown)
            tcl.perhaps_repeatedly(unknown, partial(_round, tcl, body))
            return ""
        lists = [(names, tcl.items(str(items))[::-1]) for names, items in zip(groups, pairs[1::2], strict=True)]
        while any(items for _, items in lists):
            for names, items in lists:
                tcl.budget.spend(tcl.place, len(names))
                for name in names:
                    tcl.write(name, items.pop() if items else "")
            _round(tcl, body)
    return ""


def _for(tcl: Interpreter, words: list[Value]) -> Value:
    start, test, step, body = _counted(words, 4, 4)
    tcl.run(start)
    with tcl.landing("break"):
        while goes_on := condition(tcl, test):
            if unknown := goes_on if isinstance(goes_on, Unknown) else tcl.doubt:
                tcl.perhaps_repeatedly(unknown, partial(_round, tcl, body, step))
                break
            _round(tcl, body, step)
    return ""


def _while(tcl: Interpreter, words: list[Value]) -> Value:
    test, body = _counted(words, 2, 2)
    return _for(tcl, ["", test, "", body])


def _proc(tcl: Interpreter, words: list[Value]) -> Value:
    name, parameters, body = _counted(words, 3, 3)
    specifications = [tcl.items(item) for item in tcl.items(tcl.needed(parameters, "this procedure"))]
    if not all(specifications):
        raise TclError("a parameter has no name")
    name = tcl.needed(name, "this procedure's name").rpartition("::")[2]
    call, earlier, doubt = partial(_call, specifications, body), tcl.commands.get(name), tcl.doubt
    tcl.commands[name] = partial(_call_either, doubt, [call, earlier] if earlier else [call]) if doubt else call
    return ""


def _call_either(doubt: Unknown, versions: list[Handler], tcl: Interpreter, words: list[Value]) -> Value:
    with tcl.budget.deeper(tcl.place):
        for version in versions:
            tcl.perhaps(doubt, partial(version, tcl, words))
    return doubt


def _call(parameters: list[list[str]], body: Value, tcl: Interpreter, words: list[Value]) -> Value:
    frame = Frame()
    tcl.budget.spend(tcl.place, len(parameters))
    if parameters[-1:] == [["args"]]:
        parameters, rest, words = parameters[:-1], words[len(parameters) - 1 :], words[: len(parameters) - 1]
        tcl.budget.spend_on_text(tcl.place, sum(len(str(word)) for word in rest))
        frame.variables["args"] = first_unknown(rest) or make_list(map(str, rest))
    _counted(words, 0, len(parameters))
    for at, (name, *default) in enumerate(parameters):
        frame.variables[name] = _counted([*words[at : at + 1], *default], 1)[0]
    tcl.frames.append(frame)
    try:
        return _until_return(tcl, body)
    finally:
        tcl.frames.pop()


def _until_return(tcl: Interpreter, script: Value) -> Value:
    with tcl.landing("return") as outcome:
        outcome.value = tcl.run(script)
    return outcome.value


def _return(tcl: Interpreter, words: list[Value]) -> Value:
    value = words[-1] if len(words) % 2 else ""
    if words[:2] in (["-code", "error"], ["-code", "1"]):
        return _error(tcl, [value])
    raise Jump("return", value)


def _jump(kind: str, tcl: Interpreter, words: list[Value]) -> Value:
    raise Jump(kind, *words[:1])


def _error(tcl: Interpreter, words: list[Value]) -> Value:
    raise TclError(f"the script stops with the error {str(_counted(words, 1)[0])[:200]!r}")


def _catch(tcl: Interpreter, words: list[Value]) -> Value:
    script, *names = _counted(words, 1, 3)
    place, skipped, code = tcl.place, tcl.skipped, "0"
    tcl.catching += 1
    try:
        result = tcl.run(script)
    except TclError as error:
        code, result = "1", str(error)
    except Jump as jump:
        if jump.kind == "exit":
            raise
        code, result = {"return": "2", "break": "3", "continue": "4"}[jump.kind], jump.value
    finally:
        tcl.catching -= 1
    tcl.place = place
    unknown = Unknown("whether the commands in a `catch` fail", place)
    for name, value in zip(names, [result, unknown], strict=False):
        tcl.write(_name(tcl, name), value)
    return code if tcl.skipped == skipped or code == "1" else unknown


def _source(tcl: Interpreter, words: list[Value]) -> Value:
    name = tcl.needed(_counted(words, 1)[-1], "the file to read")
    path = locate((*tcl.folders(name), tcl.script.parent), name)
    try:
        text = read_text(path, tcl.place)
    except InputError:
        if tcl.catching and not os.path.exists(path):
            raise TclError(f"{path} is missing") from None
        raise
    outer = tcl.script, tcl.place
    tcl.script, tcl.place = path, Place(path, 1)
    try:
        result = _until_return(tcl, text)
    finally:
        tcl.script = outer[0]
    tcl.place = outer[1]
    return result


def _info(tcl: Interpreter, words: list[Value]) -> Value:
    if words == ["script"]:
        return str(tcl.script)
    if len(words) == 2 and words[0] == "exists" and isinstance(name := words[1], str):
        value = tcl.find(name)
        return value if isinstance(value, Unknown) else flag(value is not None or bool(_entries(tcl, name)))
    return tcl.skip("the result of `info`")


def _not_evaluated(name: str, tcl: Interpreter, words: list[Value]) -> Value:
    """Loses what the command might change."""
    unknown = tcl.skip(f"the result of `{name}`")
    if name in ("dict", "array") and str(words[0] if words else "") in _READERS:
        return unknown
    if name in _SETTERS:
        start = _SETTERS[name]
        for word in words[start : start + 1] if name in ("dict", "array", "lset") else words[start:]:
            if isinstance(word, str):
                _unset(tcl, [word])
                tcl.write(word, unknown)
    if name in _RUNNERS and (name != "dict" or str(words[0] if words else "") in ("for", "map", "with", "update")):
        for word in (word for word in words if isinstance(word, str)):
            tcl.perhaps_repeatedly(unknown, partial(tcl.run, word))
    return unknown


def _array(tcl: Interpreter, words: list[Value]) -> Value:
    if len(words) != 3 or words[0] != "set" or first_unknown(words):
        return _not_evaluated("array", tcl, words)
    items = tcl.items(str(words[2]))
    for key, value in zip(items[::2], items[1::2], strict=False):
        tcl.write(tcl.joined([str(words[1]), "(", key, ")"]), value)
    return ""


CONTROL: dict[str, Handler] = {
    **{name: partial(_not_evaluated, name) for name in (*_SETTERS, *_RUNNERS)},
    **{kind: partial(_jump, kind) for kind in ("break", "continue", "exit")},
    "append": partial(_update, _appended),
    "array": _array,
    "catch": _catch,
    "error": _error,
    "eval": lambda tcl, words: tcl.run(_concatenated(tcl, words)),
    "expr": lambda tcl, words: evaluate(tcl, _concatenated(tcl, words)),
    "for": _for,
    "foreach": _foreach,
    "global": _global,
    "if": _if,
    "incr": partial(_update, _increased),
    "info": _info,
    "lappend": partial(_update, _list_appended),
    "lassign": _lassign,
    "proc": _proc,
    "puts": lambda tcl, words: "",
    "quit": partial(_jump, "exit"),
    "return": _return,
    "set": _set,
    "source": _source,
    "switch": _switch,
    "unset": _unset,
    "uplevel": _uplevel,
    "upvar": _upvar,
    "variable": _variable,
    "while": _while,
}
