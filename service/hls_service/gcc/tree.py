"""A private copy of the user's folder, in which their commands run."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from hls_service.errors import InputError

MAX_BYTES, MAX_FILES = 8 << 30, 500_000
Stamps = dict[str, tuple[int, int]]  # each path's time and size; both are 0 for a folder

_SHARED = {".git", ".hg", ".svn", ".venv"}  # large, and only read
# Files in which a configured build remembers where it is.
_BUILD_FILE = re.compile(
    r"makefile.*|cmake.*\.txt|link\.txt|config\.status|libtool|.*\.(make|mk|cmake|ninja|d|po|plo|la|rsp|sh|internal)",
    re.IGNORECASE,
)


class Tree:
    def __init__(self, original: Path, copy: Path) -> None:
        self.original, self.copy = original, copy
        spellings = {str(original).replace(" ", escape) for escape in (" ", "\\ ", "$ ")}
        self._mention = re.compile(rf"(?:{'|'.join(map(re.escape, spellings))})(?![\w.+-])")

    def fill(self, max_bytes: int = MAX_BYTES) -> None:
        entries, size = [], 0
        try:
            for entry in _walk(self.original, self.copy.parent):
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
        if path.name in _SHARED:
            target.symlink_to(path)
        elif path.is_symlink():
            place = path.resolve()
            target.symlink_to(self.moved(os.readlink(path)) if place.is_relative_to(self.original) else place)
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
        found = {}
        for entry in _walk(self.copy):
            facts = entry.stat(follow_symlinks=False)
            found[entry.path] = (0, 0) if entry.is_dir(follow_symlinks=False) else (facts.st_mtime_ns, facts.st_size)
        return found

    def changes(self, before: Stamps) -> list[Path]:
        """What was made, written or removed since. A folder comes before its contents."""
        now = self.stamps()
        return sorted(Path(path) for path in now.keys() | before.keys() if now.get(path) != before.get(path))

    def undo(self, changes: list[Path], before: Stamps) -> None:
        for path in changes:
            original = self.original / path.relative_to(self.copy)
            if str(path) in before and not os.path.lexists(original):
                continue  # the build made it, so there is nothing to go back to
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
            if str(path) in before:
                self._bring(original)


def _walk(folder: Path, skipped: Path | None = None) -> Iterator[os.DirEntry[str]]:
    pending = [str(folder)]
    while pending:
        with os.scandir(pending.pop()) as entries:
            for entry in entries:
                if entry.path != str(skipped):
                    yield entry
                    if entry.is_dir(follow_symlinks=False) and entry.name not in _SHARED:
                        pending.append(entry.path)
