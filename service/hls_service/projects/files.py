"""Finds and reads the files that a project names."""

import fnmatch
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from hls_service.errors import InputError
from hls_service.projects.limits import MAX_FILE_BYTES, Budget

_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tpp", ".tcc")
_LONGEST_PATH = 4096


class Place(NamedTuple):
    file: Path
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def is_header(path: Path) -> bool:
    return path.suffix.lower() in _HEADERS


def read_text(path: Path, named_at: Place | None = None) -> str:
    start = f"{named_at}: cannot read {path}" if named_at else f"cannot read {path}"
    if not os.path.isfile(path):  # a pipe or a device might never end
        problem = "it is not a regular file" if os.path.exists(path) else "there is no such file"
        raise InputError(f"{start}: {problem}. Check the path.")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{start}: it has more than {MAX_FILE_BYTES:,} bytes. Give the sources and --top instead.")
        text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    except OSError as error:
        raise InputError(f"{start}: {error.strerror}. Check its permissions.") from None
    if "\0" in text:
        raise InputError(f"{start}: it is binary or UTF-16. Save it as UTF-8 text.")
    return text


def absolute(folder: Path, name: str) -> Path:
    path = folder / name
    if ".." not in path.parts:
        return path
    if len(str(path)) > _LONGEST_PATH:
        return Path(os.path.normpath(path))
    # After a symbolic link, `..` is the target's parent. Later names stay, since a run finds data under its last one.
    after = len(path.parts) - path.parts[::-1].index("..")
    try:
        return Path(os.path.realpath(Path(*path.parts[:after])), *path.parts[after:])
    except (OSError, ValueError):
        return Path(os.path.normpath(path))


def locate(folders: Sequence[Path], name: str) -> Path:
    """`name` in the first folder that has it, or else in the first folder."""
    for spelling in dict.fromkeys((name, name.replace("\\", "/"))):  # the second for projects made on Windows
        for folder in folders:
            if os.path.exists(path := absolute(folder, spelling)):
                return path
    return absolute(folders[0], name)


def is_match(text: str, pattern: str, budget: Budget, place: Place) -> bool:
    budget.spend(place, 1 + len(pattern) * (len(pattern) + len(text)) // 1000)  # the worst case is quadratic
    return fnmatch.fnmatchcase(text, pattern)


def matches(folder: Path, pattern: str, budget: Budget, place: Place) -> list[str]:
    """What a pattern matches, sorted. Unlike `glob.glob`, it stops when a pattern would search a whole disk."""
    found: list[str] = []
    for alternative in _alternatives(pattern, budget, place):
        names = ["/" if alternative.startswith("/") else ""]
        for part in filter(None, alternative.split("/")):
            names = [os.path.join(name, new) for name in names for new in _entries(folder / name, part, budget, place)]
        found += sorted(name for name in names if name and os.path.exists(folder / name))
    return found


def _alternatives(pattern: str, budget: Budget, place: Place) -> Iterator[str]:
    """`*.{c,cpp}` as `*.c` and `*.cpp`."""
    waiting = [pattern]
    while waiting:
        pattern = waiting.pop()
        budget.spend(place, len(pattern))
        if group := re.search(r"\{([^{}]*)\}", pattern):
            choices = group[1].split(",")
            budget.spend(place, len(pattern) * len(choices))
            waiting += [pattern[: group.start()] + choice + pattern[group.end() :] for choice in reversed(choices)]
        else:
            yield pattern


def _entries(folder: Path, pattern: str, budget: Budget, place: Place) -> list[str]:
    budget.spend(place, 2)
    if not re.search(r"[*?\[]", pattern):
        return [pattern]
    try:
        names = os.listdir(folder)
    except (OSError, ValueError):
        return []
    return [name for name in names if is_match(name, pattern, budget, place) and (pattern[0] == "." or name[0] != ".")]
