"""The file that says what a stored dataset holds. Its paths are relative, so the data folder can move."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from hls_gym.benchmarks.dataset import Contents
from hls_gym.benchmarks.store import INDEX
from hls_service.errors import InputError
from hls_service.hls.program import Source

FORMAT = 1
FILES = "files"


class Index(NamedTuple):
    contents: Contents
    options: list[str]  # the user's -I and -D
    origins: dict[str, Path]  # for each subfolder that is a copy of a user's folder, that folder

    def write(self, folder: Path) -> None:
        def relative(*paths: Path) -> list[str]:
            return [str(path.relative_to(folder)) for path in paths]

        programs = {
            name: {"files": relative(*source.files), "I": relative(*source.include_dirs), "D": source.defines}
            for name, source in self.contents.programs.items()
        }
        stored = {
            "format": FORMAT,
            "options": self.options,
            "origins": {copy: str(origin) for copy, origin in self.origins.items()},
            "programs": programs,
            "digests": dict(zip(relative(*self.contents.digests), self.contents.digests.values(), strict=True)),
        }
        (folder / INDEX).write_text(json.dumps(stored, indent=1))


class Damaged(Exception):
    """The dataset is no longer as it was stored."""


def read_index(folder: Path) -> Index:
    try:
        stored = json.loads((folder / INDEX).read_text())
        if stored["format"] <= FORMAT:
            return _parse(stored, folder)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise Damaged(f"{folder / INDEX} cannot be read") from None
    raise InputError(
        f"{folder} was stored by a newer hls-gym, in format {stored['format']}, and this one reads format {FORMAT}. "
        "Upgrade hls-gym, or remove the dataset."
    )


def _parse(stored: dict[str, Any], folder: Path) -> Index:
    programs = {
        name: Source(tuple(map(folder.joinpath, it["files"])), tuple(map(folder.joinpath, it["I"])), tuple(it["D"]))
        for name, it in stored["programs"].items()
    }
    digests = {folder / path: digest for path, digest in stored["digests"].items()}
    origins = {copy: Path(origin) for copy, origin in stored["origins"].items()}
    return Index(Contents(folder / FILES, programs, digests), stored["options"], origins)
