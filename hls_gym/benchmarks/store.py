"""The user's data folder. A dataset appears in it, and leaves it, by one rename, so it is whole or absent."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

import platformdirs

from hls_gym.progress import say
from hls_service.errors import InputError, ToolError

SETTING = "HLS_GYM_DATA"
INDEX = "hls-gym-index.json"  # also marks a folder as ours to delete


def store_root() -> Path:
    data = os.path.expanduser(os.environ.get(SETTING) or platformdirs.user_data_path("hls-gym"))
    return Path(os.path.abspath(data), "datasets")


def folder_of(name: str) -> Path:
    return store_root() / quote(name, safe="", errors="surrogateescape")


def is_stored(name: str) -> bool:
    return not name.startswith(".") and bool(name) and os.path.isfile(folder_of(name) / INDEX)


def stored_names() -> list[str]:
    folders = (index.parent for index in store_root().glob(f"*/{INDEX}"))
    return sorted(filter(is_stored, (unquote(folder.name, errors="surrogateescape") for folder in folders)))


class Change:
    """The sole right to change one stored dataset. What is made in `draft` replaces it on `publish`."""

    def __init__(self, name: str, scratch: Path) -> None:
        self._name, self._scratch = name, scratch
        self.draft = scratch / "new"
        self.draft.mkdir()

    def publish(self) -> None:
        self.withdraw()
        self.draft.rename(folder_of(self._name))

    def withdraw(self) -> None:
        if is_stored(self._name):
            folder_of(self._name).rename(self._scratch / "old")


@contextlib.contextmanager
def changing(name: str) -> Iterator[Change]:
    """Waits for any other process that is changing this dataset."""
    from filelock import FileLock, Timeout

    folder = folder_of(name)
    work = store_root() / ".work" / folder.name
    try:
        work.mkdir(parents=True, exist_ok=True)
        lock = FileLock(work / "lock")
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            say(f"Waiting for another process that is changing {name}...")
            held = lock.acquire()
        with held:
            if os.path.lexists(folder) and not is_stored(name):
                raise InputError(f"{folder} is in the way, and hls-gym did not make it. Move it elsewhere.")
            _clear(work)  # what a killed process left
            try:
                # A new name each time, because the git of a killed process may still be writing.
                yield Change(name, Path(tempfile.mkdtemp(prefix="scratch-", dir=work)))
            finally:
                _clear(work)
    except OSError as error:
        raise ToolError(
            f"cannot change {name} in {store_root()}: {error.strerror}. Make room, or set {SETTING} to another folder."
        ) from None


def _clear(work: Path) -> None:
    for scratch in work.glob("scratch-*"):
        shutil.rmtree(scratch, ignore_errors=True)
