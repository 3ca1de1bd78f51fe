"""Reads a directive's words, in Tcl's form (`-factor 4 fir/taps`) or a config file's (`fir/taps factor=4`)."""

import re
from collections.abc import Sequence

from hls_service.errors import InputError
from hls_service.projects.files import Place
from hls_service.projects.project import Directive

# The options that take no value. In a config file, only this list tells one from a function's name.
_SWITCH = re.compile(
    r"off|recursive|region|skip_exit_check|rewind|enable_flush|register|force|complete|block|cyclic"
    r"|disable_start_propagation|byte_pad_off|auto",
    re.IGNORECASE,
)
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


def read_directive(name: str, words: Sequence[str], place: Place) -> Directive:
    name = name.lower()
    options, bare = _split(words)
    if not bare:
        raise InputError(f"{place}: the {name} directive has no location. Name a function, or function/label.")
    location = min(bare, key=lambda word: bool(_SWITCH.fullmatch(word)))  # a function may be called `block`
    bare.remove(location)
    options += [(word.lower(), "") if _SWITCH.fullmatch(word) else ("variable", word) for word in bare]
    if name == "unroll" and not re.fullmatch(r"[0-9]{1,9}", factor := dict(options).get("factor", "1")):
        raise InputError(f"{place}: {factor[:80]!r} is no unroll factor. Give a whole number.")
    function, *labels = location.strip("/").split("/")
    return Directive(name, function, labels[-1] if labels else "", tuple(sorted(options)))


def _split(words: Sequence[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """The options, and the other words. A switch that is on has the value "", and one that is off is left out."""
    options, bare = [], []
    waiting = [word for word in reversed(words) if word]
    while waiting:
        word = waiting.pop()
        key, equals, value = word.lstrip("-").partition("=")
        if not equals and not word.startswith("-"):
            bare.append(word)
            continue
        is_switch = _SWITCH.fullmatch(key)
        if not equals and waiting:
            is_last_chance = len(waiting) == 1 and not bare  # for the location
            is_value = waiting[-1].lower() in _TRUTH if is_switch else not re.match(r"-[A-Za-z]", waiting[-1])
            if is_value and not is_last_chance:
                value = waiting.pop()
        if not is_switch or value.lower() not in _TRUTH:
            options.append((key.lower(), str(value)))
        elif _TRUTH[value.lower()]:
            options.append((key.lower(), ""))
    return options, bare
