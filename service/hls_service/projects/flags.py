"""Keeps those of a project's flags that change a program's meaning and can neither run code nor write files.

Each kept flag is one word with its value joined to it, and that value begins with `/` or with a name. Clang's driver
splits such words again for its own compiler, which would take a value such as `@file` for a file of more flags.
"""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hls_service.errors import InputError
from hls_service.projects.files import Place, locate
from hls_service.projects.limits import Budget

_FOLDERS = ("-I", "-isystem", "-iquote")
_JOINED = re.compile(r"(-[IDULl]|-isystem(?!-)|-iquote|-include(?!-))(.+)", re.DOTALL)
# The word after one of these is its value and no flag, whether we keep the pair or not.
_TAKES_VALUE = re.compile(
    r"-([IDULlBoxTuz]|M[FTQJ]|X\w+|isystem|iquote|include|include-pch|imacros|idirafter|isysroot|mllvm|target"
    r"|-sysroot|-param|-config)"
)
_MACROS = re.compile(r"-D[A-Za-z_]\w*(\([\w, .]*\))?(=.*)?|-U[A-Za-z_]\w*", re.ASCII)
_HARMLESS = re.compile(
    r"-f(no-)?((un)?signed-char|wrapv|strict-aliasing|strict-overflow|short-enums|common"
    r"|delete-null-pointer-checks|operator-names|dollars-in-identifiers)"
    r"|-f(template|constexpr|bracket)-depth=[0-9]{1,6}|-fconstexpr-steps=[0-9]{1,9}"
)
_C_STANDARD = re.compile(r"-std=(c|gnu)(89|90|99|9x|11|1x|17|18|2x|23)|-f(no-)?gnu89-inline")
_NEW_CPP_STANDARD = re.compile(r"-std=(c|gnu)\+\+(17|1z|20|2a|23|2b|26|2c)")
_OLD_CPP_STANDARD = re.compile(r"-std=(c|gnu)\+\+(98|03|0x|11|1y|14)")
_NO_MEANING = re.compile(r"-(W(?![alp],).*|O.*|g.*|w)")
_LIBRARY = re.compile(r"-l\w[\w.+-]*", re.ASCII)


@dataclass(frozen=True)
class Flags:
    kept: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()  # only those worth a warning

    def __add__(self, other: "Flags") -> "Flags":
        return Flags(self.kept + other.kept, self.dropped + other.dropped)

    def for_source(self, source: Path) -> tuple[str, ...]:
        """Clang refuses a standard of the other language."""
        other = _NEW_CPP_STANDARD if source.suffix == ".c" else _C_STANDARD
        return tuple(flag for flag in self.kept if not other.fullmatch(flag))


def shell_words(text: str, budget: Budget, place: Place) -> list[str]:
    budget.spend_on_text(place, len(text), a_step=2)
    try:
        return shlex.split(text)
    except ValueError as error:
        raise InputError(f"{place}: cannot split {text[:80]!r} into words: {error}. Check its quotes.") from None


def compile_flags(text: str, folders: tuple[Path, ...], budget: Budget, place: Place) -> Flags:
    pairs = list(_pairs(text, budget, place))
    searched = tuple(locate(folders, value) for option, value in pairs if option in _FOLDERS and value)
    kept, dropped = [], []
    for option, value in pairs:
        word = option + value
        if option in _FOLDERS and value:
            kept.append(f"{option}{locate(folders, value)}")
        elif option == "-include" and value:
            budget.spend(place, 4 * len(searched))
            header = locate(folders + searched, value)
            if not os.path.isfile(header):
                raise InputError(f"{place}: -include names {header}, which is missing. Correct the path.")
            kept.append(f"{option}{header}")
        elif any(form.fullmatch(word) for form in (_MACROS, _HARMLESS, _C_STANDARD, _NEW_CPP_STANDARD)):
            kept.append(word)
        elif not (_NO_MEANING.fullmatch(word) or _OLD_CPP_STANDARD.fullmatch(word)):
            dropped.append(f"{option} {value}".strip())
    return Flags(tuple(kept), tuple(dropped))


def link_flags(text: str, folders: tuple[Path, ...], budget: Budget, place: Place) -> Flags:
    kept, dropped = [], []
    for option, value in _pairs(text, budget, place):
        word = option + value
        if option == "-L" and value:
            kept.append(f"-L{locate(folders, value)}")
        elif word == "-pthread" or _LIBRARY.fullmatch(word):
            kept.append(word)
        elif not _NO_MEANING.fullmatch(word):
            dropped.append(f"{option} {value}".strip())
    return Flags(tuple(kept), tuple(dropped))


def _pairs(text: str, budget: Budget, place: Place) -> Iterator[tuple[str, str]]:
    """Each option with its value, which is empty if it takes none."""
    words = iter(shell_words(text, budget, place))
    for word in words:
        if _TAKES_VALUE.fullmatch(word):
            yield word, next(words, "")
        elif joined := _JOINED.fullmatch(word):
            yield joined[1], joined[2]
        elif word:
            yield word[1:] if word.startswith("--std=") else word, ""
