"""Runs the user's own build in a copy of their folder, and keeps what it makes."""

from __future__ import annotations

import os
import time
from pathlib import Path

from hls_service.builds.commands import run_command, shell
from hls_service.builds.objects import is_linked
from hls_service.builds.sources import SOURCE_SUFFIXES
from hls_service.builds.tree import Tree
from hls_service.errors import BuildFailure, InputError, ending

Image = dict[Path, bytes]  # what a build made, but for its objects
LONG_AGO = (1, 1)
_INTERMEDIATE = (".o", ".obj", ".lo", ".a", ".d")


class Build:
    """A subclass hooks its compiler through `environment`. `store` is an empty folder that holds the tree's copy."""

    def __init__(self, tree: Tree, store: Path, command: str) -> None:
        self.tree, self._store, self._command = tree, store, tree.moved(command)
        (store / "temporary").mkdir()
        self.environment = {
            "SOURCE_DATE_EPOCH": str(int(time.time())),  # or __TIME__ would differ between builds
            **os.environ,
            "PWD": str(tree.copy),
            "TMPDIR": str(store / "temporary"),
            "CCACHE_DISABLE": "1",
            "GIT_OPTIONAL_LOCKS": "0",
        }
        self.linked: list[Path] = []  # programs and shared libraries, in the order that they were made
        self._clean = tree.stamps()
        self._seconds = 0.0
        self._timeout: float | None = None

    def _run_afresh(self, **settings: str) -> None:
        """So that everything is compiled, although the tree may have come built already."""
        self.tree.undo(self.tree.changes(self._clean), self._clean)
        for path in map(Path, self._clean):
            if path.is_symlink() or not path.is_relative_to(self.tree.copy):
                continue
            if path.suffix.lower() in SOURCE_SUFFIXES:
                os.utime(path)
            elif path.suffix in (".o", ".obj"):
                os.utime(path, LONG_AGO)
        self._clean = self.tree.stamps()
        try:
            self._run(**settings)
        except BuildFailure as failure:
            raise InputError(f"{failure}\nIt ran in a copy of {self.tree.original}, so `..` is not there.") from None

    def _run(self, **settings: str) -> None:
        environment = {**self.environment, **settings}
        done = run_command(shell(self._command), self.tree.copy, environment, self._timeout, merge=True)
        if done.status is None:  # it may run what it has built
            raise BuildFailure(f"the build did not finish within {self._timeout:.0f} seconds.")
        self._seconds = done.seconds
        if done.status:
            raise BuildFailure(f"the build failed ({ending(done.status)}):\n{done.output.last_lines()}")

    def _find_linked(self) -> list[Path]:
        made = (path for path in self.tree.changes(self._clean) if path.is_file() and not path.is_symlink())
        return sorted((p for p in made if "CMakeFiles" not in p.parts and is_linked(p)), key=os.path.getmtime)

    def image(self) -> Image:
        made = [path for path in self.tree.changes(self._clean) if not path.name.endswith(_INTERMEDIATE)]
        files = [path for path in made if path.suffix.lower() not in SOURCE_SUFFIXES and not path.is_symlink()]
        return {path: path.read_bytes() for path in [*files, *self.linked] if path.is_file()}

    def install(self, image: Image, instead_of: Image | None = None) -> None:
        """Put an earlier build's files in place, without building."""
        for path, contents in image.items():
            if instead_of is None or instead_of.get(path) != contents:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.unlink(missing_ok=True)
                path.write_bytes(contents)
                path.chmod(0o755)
