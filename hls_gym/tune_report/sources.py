"""Which of the files that a profile names are the user's, and what they say."""

import codecs
import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from hls_service.hls.compiling import own_inputs, own_text
from hls_service.hls.profile_results import Place, Profile, Stack
from hls_service.hls.program import CompiledSource
from hls_service.llvm.clang import Unit

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Sources:
    def __init__(self, program: CompiledSource, profiles: Iterable[Profile]) -> None:
        functions = [function for profile in profiles for function in profile.functions.values()]
        stacks = {stack for it in functions for stack in (*it.cycles, *(stack for _, stack in it.calls))}
        named = {place.file: _key(place.file) for stack in stacks for place in stack}
        # Only what the compiler read is ever shown. IR and `#line` can name any file, and a page gets passed around.
        self._inputs = {_key(path): path for path in own_text(program.units)}
        others = own_inputs([Unit("", b"", (Path(), *map(Path, named.values())))])[1:]
        own = {*self._inputs, *map(str, others)}
        self._own = {file: key for file, key in named.items() if key in own}
        self._namesakes = Counter(map(os.path.basename, set(self._own.values())))
        self.have_changed = not program.is_current()

    def place(self, stack: Stack) -> Place | None:
        """The innermost line that is not in our headers or the system's."""
        return next((Place(self._own[file], line) for file, line in stack if file in self._own), None)

    def name(self, file: str) -> str:
        """With its folder only if another file has the same name."""
        base = os.path.basename(file)
        return base if self._namesakes[base] == 1 else os.path.relpath(file)

    def label(self, place: Place | None) -> str:
        return f"{self.name(place.file)}:{place.line}" if place else ""

    def text(self, file: str) -> list[str]:
        """Its lines, if we have them as they were compiled."""
        try:
            return split_lines(self._inputs[file].read_bytes()) if not self.have_changed else []
        except (KeyError, OSError):
            return []


def _key(file: str | Path) -> str:
    """One spelling for a file. A name that is no UTF-8 comes back from LLVM with its bad bytes replaced."""
    return os.fsencode(os.path.abspath(file)).decode(errors="replace")


def split_lines(source: bytes) -> list[str]:
    r"""As clang counts them. A line that is no UTF-8 is taken for Latin-1.

    >>> split_lines(b"\xef\xbb\xbfa\r\n\xe9\x0c\r\xc3\xa9\n")
    ['a', 'é ', 'é']
    """
    return [_UNPRINTABLE.sub(" ", _decode(line)) for line in source.removeprefix(codecs.BOM_UTF8).splitlines()]


def _decode(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("latin-1")
