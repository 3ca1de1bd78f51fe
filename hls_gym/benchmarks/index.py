"""The file that says what a stored dataset holds. Its paths are relative, so the data folder can move."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from hls_gym.benchmarks.dataset import Contents
from hls_gym.benchmarks.store import INDEX
from hls_service.errors import InputError
from hls_service.hls.source import Source
from hls_service.projects.reading import read_project

FORMAT = 2  # format 1 has no top functions or projects
FILES = "files"


class Index(NamedTuple):
    contents: Contents
    options: list[str]  # the user's, as on the command line
    origins: dict[str, Path]  # for each subfolder that is a copy of a user's folder, that folder

    def write(self, folder: Path) -> None:
        def relative(*paths: Path) -> list[str]:
            return [str(path.relative_to(folder)) for path in paths]

        def entry(source: Source) -> dict[str, Any]:
            project = source.project and relative(source.origin)[0]
            added = relative(*source.files[len(source.project.files) if source.project else 0 :])
            options = {"I": relative(*source.include_dirs), "D": source.defines, "tb_args": source.tb_args}
            return {"project": project, "files": added, **options, "top": source.top}

        programs = {name: entry(source) for name, source in self.contents.programs.items()}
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


def _source(entry: dict[str, Any], folder: Path) -> Source:
    project = read_project(folder / entry["project"]) if entry.get("project") else None
    files = (*(file.path for file in (project.files if project else ())), *map(folder.joinpath, entry["files"]))
    settings = tuple(entry["D"]), entry.get("top"), tuple(entry.get("tb_args", ()))
    return Source(files, tuple(map(folder.joinpath, entry["I"])), *settings, project)


def _parse(stored: dict[str, Any], folder: Path) -> Index:
    programs = {name: _source(entry, folder) for name, entry in stored["programs"].items()}
    digests = {folder / path: digest for path, digest in stored["digests"].items()}
    origins = {copy: Path(origin) for copy, origin in stored["origins"].items()}
    return Index(Contents(folder / FILES, programs, digests), stored["options"], origins)
