"""What a program is made of, before anything is compiled."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hls_service.errors import InputError
from hls_service.hls.target import ENTRY
from hls_service.projects.project import Project, ProjectFile


@dataclass(frozen=True)
class Source:
    """The files of one program, with its `-I` folders and `-D` definitions.

    With a `top`, only that function becomes hardware, and the rest is its testbench.
    """

    files: tuple[Path, ...]
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    top: str | None = None  # a name or a pattern
    tb_args: tuple[str, ...] = ()
    project: Project | None = None  # which has given some of the above

    @classmethod
    def of_project(cls, project: Project) -> "Source":
        return cls(tuple(file.path for file in project.files), (), (), project.top, project.arguments, project)

    @property
    def flags(self) -> list[str]:
        return [
            *(f"-I{folder.absolute()}" for folder in self.include_dirs),
            *(f"--define-macro={d}" for d in self.defines),
        ]

    @property
    def has_testbench(self) -> bool:
        return self.top not in (None, ENTRY)

    @property
    def origin(self) -> Path:
        """The file that stands for the program."""
        return self.project.path if self.project else self.files[0]

    def listed(self, path: Path) -> ProjectFile:
        """What the project says of one of the files."""
        files = self.project.files if self.project else ()
        return next((file for file in files if file.path == path), ProjectFile(path))


def check_defines(defines: Iterable[str]) -> None:
    for define in defines:
        if not re.match(r"[A-Za-z_]\w*($|[=(])", define):
            raise InputError(f"-D {define!r} is not a macro. Write NAME or NAME=VALUE.")
