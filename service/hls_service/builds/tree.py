"""A private copy of the user's folder, in which their commands run."""

from __future__ import annotations

import os
import re
import shutil
import stat
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from hls_service.errors import InputError

MAX_BYTES, MAX_FILES = 8 << 30, 500_000
Stamps = dict[str, tuple[int, int]]  # each path's time and size; both are 0 for a folder

# Large, and only read. Not all of .git, as even `git describe` writes to that.
_SHARED = re.compile(r"/(\.hg|\.svn|\.venv|\.git/(modules/.*/)?(objects|lfs))$")
_MAX_WATCHED = 2000  # files behind a link that leads out of the folder
# Files in which a configured build remembers where it is.
_BUILD_FILE = re.compile(
    r"makefile.*|cmake.*\.txt|link\.txt|config\.status|libtool|.*\.(make|mk|cmake|ninja|d|po|plo|la|rsp|sh|internal)",
    re.IGNORECASE,
)


class Tree:
    def __init__(self, original: Path, copy: Path) -> None:
        self.original, self.copy = original, copy
        self._outside: list[Path] = []
        entered_as = os.environ.get("PWD", "")  # perhaps through a link
        names = [
            str(original),
            *([entered_as] if os.path.isabs(entered_as) and Path(entered_as).resolve() == original else []),
        ]
        spellings = {name.replace(" ", escape) for name in names for escape in (" ", "\\ ", "$ ")}
        self._mention = re.compile(
            rf"(?:{'|'.join(map(re.escape, sorted(spellings, key=len, reverse=True)))})(?![\w.+-])"
        )

    def fill(self, max_bytes: int = MAX_BYTES) -> None:
        entries, size = [], 0
        try:
            for entry in _walk(self.original, str(self.copy.parent)):
                entries.append(entry)
                size += entry.stat(follow_symlinks=False).st_size
                if size > max_bytes or len(entries) > MAX_FILES:
                    raise InputError(
                        f"{self.original} is too large to copy: the limit is {max_bytes >> 20:,} MB and "
                        f"{MAX_FILES:,} files. Run hls-gym in the project's own folder."
                    )
            self.copy.mkdir()
            for entry in entries:
                self._bring(Path(entry.path))
        except OSError as error:
            raise InputError(f"cannot copy {error.filename or self.original}: {error.strerror}.") from None

    def _bring(self, path: Path) -> None:
        target = self.copy / path.relative_to(self.original)
        if _SHARED.search(str(path)):
            target.symlink_to(path)
        elif path.is_symlink():
            place = Path(os.path.realpath(path))
            if place.is_relative_to(self.original):
                place = Path(os.path.relpath(place, path.parent))
            elif not place.is_dir() or len(list(islice(_walk(place), _MAX_WATCHED))) < _MAX_WATCHED:
                self._outside.append(place)
            target.symlink_to(place)
        elif path.is_dir():
            target.mkdir(exist_ok=True)
        elif path.is_file():
            shutil.copyfile(path, target)
            if _BUILD_FILE.fullmatch(path.name):
                target.write_bytes(os.fsencode(self.moved(os.fsdecode(target.read_bytes()))))
            shutil.copystat(path, target)

    def moved(self, text: str) -> str:
        """With the copy's path wherever it has the original's."""
        return self._mention.sub(lambda _: str(self.copy), text)

    def name_of(self, path: Path) -> str:
        """As the user knows it."""
        return str(path.relative_to(self.copy) if path.is_relative_to(self.copy) else path)

    def stamps(self) -> Stamps:
        """Of the copy, and of what its links lead to."""
        found, folders = {}, [self.copy, *filter(Path.is_dir, self._outside)]
        entries = (entry.path for folder in folders for entry in _walk(folder, ".git"))
        for path in chain(entries, map(str, filter(Path.is_file, self._outside))):
            facts = os.lstat(path)
            found[path] = (0, 0) if stat.S_ISDIR(facts.st_mode) else (facts.st_mtime_ns, facts.st_size)
        return found

    def changes(self, before: Stamps, outside_too: bool = False) -> list[Path]:
        """What was made, written or removed since. A folder comes before its contents."""
        now = self.stamps()
        changed = sorted(Path(path) for path in now.keys() | before.keys() if now.get(path) != before.get(path))
        return [path for path in changed if outside_too or path.is_relative_to(self.copy)]

    def undo(self, changes: list[Path], before: Stamps) -> None:
        for path in (path for path in changes if path.is_relative_to(self.copy)):
            original = self.original / path.relative_to(self.copy)
            if str(path) in before and not os.path.lexists(original):
                continue  # the build made it, so there is nothing to go back to
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
            if str(path) in before:
                self._bring(original)


def _walk(folder: Path, skipped: str = "") -> Iterator[os.DirEntry[str]]:
    """`skipped` is a name or a path."""
    pending = [str(folder)]
    while pending:
        with os.scandir(pending.pop()) as entries:
            for entry in entries:
                if skipped not in (entry.name, entry.path):
                    yield entry
                    if entry.is_dir(follow_symlinks=False) and not _SHARED.search(entry.path):
                        pending.append(entry.path)
