"""Stored results: they are never left half written, and each has a version."""

import contextlib
import csv
import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from hls_service.errors import HlsGymError, InputError


def write_files(contents: Mapping[Path, bytes]) -> None:
    """No earlier file is replaced until all the new ones are complete."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}") for path in contents}
    try:
        for path, draft in drafts.items():
            with writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(contents[path])
        for path, draft in drafts.items():
            with writing(path):
                draft.replace(path)
    finally:
        for draft in filter(os.path.exists, drafts.values()):
            draft.unlink()


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}.") from None


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the folder, and refuses it if another process is writing to it."""
    from filelock import FileLock, Timeout  # slow to import

    lock = FileLock(folder / ".lock", blocking=False, thread_local=False)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"another hls-gym is writing to {folder}. Wait for it, or choose another folder."
            ) from None
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def reading(path: Path, kind: str, *damage: type[Exception]) -> Iterator[None]:
    """Whatever goes wrong in making sense of the contents is the file's fault."""
    damage += (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
    try:
        yield
    except HlsGymError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    except damage:
        raise InputError(f"{path} is not a {kind} that hls-gym wrote, or it is damaged.") from None


@contextlib.contextmanager
def read_json(path: Path, kind: str, version: int) -> Iterator[dict[str, Any]]:
    with reading(path, kind):
        facts = json.loads(path.read_bytes())
        check_version(path, facts["format"], version)
        yield facts


def check_version(path: Path, found: object, newest: int) -> None:
    if found not in range(1, newest + 1):
        raise InputError(f"{path} has format {found}, and this hls-gym reads up to format {newest}. Upgrade hls-gym.")
