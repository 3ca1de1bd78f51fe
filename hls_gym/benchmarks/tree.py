"""The files of a folder and its subfolders."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from hls_service.cache import digest

Item = TypeVar("Item")


def files_in(folder: Path, skipped: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """The ordinary files, in order and without hidden ones. Links are followed, unless they lead upwards."""
    real = folder.resolve()
    if any(other.is_relative_to(real) for other in skipped):
        return
    for path in sorted(folder.glob("[!.]*")):
        if os.path.isdir(path):
            yield from files_in(path, skipped | {real})
        elif os.path.isfile(path):
            yield path


def nearness(one: Path, other: Path) -> int:
    """Greater for paths that part later."""
    return os.path.commonpath([one, other]).rstrip(os.sep).count(os.sep)


def best_of(items: Iterable[Item], merit: Callable[[Item], tuple[int, ...]]) -> list[Item]:
    """All that tie for the greatest merit."""
    rated = [(merit(item), item) for item in items]
    greatest = max((rating for rating, _ in rated), default=None)
    return [item for rating, item in rated if rating == greatest]


def file_digest(path: Path) -> str | None:
    try:
        return digest([path.read_bytes()])
    except OSError:
        return None
