"""From the user's settings to a copy of their folder, the program that it builds, and its first run."""

from __future__ import annotations

import contextlib
import re
import shlex
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from hls_gym.builds import bare_files
from hls_gym.builds.runner import Runner
from hls_gym.builds.settings import BuildSettings
from hls_service.builds.build import Build
from hls_service.builds.tree import Tree
from hls_service.errors import InputError, ending

Warn = Callable[[str], None]
_MAX_BYTES_BESIDE_FILES = 200 << 20


@contextlib.contextmanager
def temporary_store() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="hls-gym-", ignore_cleanup_errors=True) as store:
        yield Path(store).resolve()


def copy_folder(settings: BuildSettings, store: Path, compiler: Path | None, warn: Warn) -> tuple[Tree, str]:
    """With the command that builds in it. `compiler` is for bare files."""
    source, tree = settings.source, Tree(settings.folder.resolve(), store / "tree")
    command = bare_files.build_command(source, compiler, tree.original) if source and compiler else str(settings.build)
    if not (source and compiler) or settings.uses:
        tree.fill()
        return tree, command
    try:
        tree.fill(_MAX_BYTES_BESIDE_FILES)  # the program may read what lies beside it, but most do not
    except InputError:
        warn(f"{tree.original} is too much to copy, so the program ran in an empty folder. See --run.")
        tree = Tree(store / "nothing", store / "empty")
        tree.copy.mkdir()
        command = bare_files.build_command(bare_files.absolute(source, settings.folder), compiler, tree.original)
    return tree, command


def likely_programs(settings: BuildSettings, build: Build) -> list[Path]:
    """First those that the user's commands name, then the last that was linked."""
    words = re.split(r"""[\s'"<>|&;()=]+""", build.tree.moved(" ".join(settings.uses)))
    named = [path for word in words if (path := (build.tree.copy / word[:255]).resolve()) in build.linked]
    named += [path for word in words for path in build.linked if path.name == word.rpartition("/")[2]]
    return [*named, *reversed(build.linked)]


def run_line(settings: BuildSettings, binary: Path) -> str:
    return (settings.run or shlex.quote(f"./{binary.name}")).strip()


def warn_of_status(runner: Runner, warn: Warn) -> None:
    if status := runner.expected.finished.status:
        warn(f"the run ends with {ending(status)}. If that is a failure, little was checked.")
