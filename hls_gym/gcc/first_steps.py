"""From the user's settings to their program, built once and run as it is."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable
from pathlib import Path

from hls_gym.gcc import bare_files
from hls_gym.gcc.runner import Runner
from hls_gym.gcc.settings import Settings
from hls_service.errors import InputError, ending
from hls_service.gcc.build import Build
from hls_service.gcc.toolchain import DEFAULT_COMPILER, find_gcc
from hls_service.gcc.tree import Tree

Warn = Callable[[str], None]
_MAX_BYTES_BESIDE_FILES = 200 << 20


def first_build(settings: Settings, store: Path, warn: Warn) -> Build:
    source, tree = settings.source, Tree(settings.folder.resolve(), store / "tree")
    gcc = find_gcc(settings.compiler or DEFAULT_COMPILER) if settings.compiler or source else None
    if gcc:
        _ = gcc.plugin_headers  # before a long build
    command = bare_files.build_command(source, gcc, tree.original) if source and gcc else str(settings.build)
    if not (source and gcc) or settings.run or settings.check:
        tree.fill()
        return Build(tree, store, command, gcc)
    try:
        tree.fill(_MAX_BYTES_BESIDE_FILES)  # the program may read what lies beside it, but most do not
    except InputError:
        warn(f"{tree.original} is too much to copy, so the program ran in an empty folder. See --run.")
        tree = Tree(store / "nothing", store / "empty")
        tree.copy.mkdir()
        command = bare_files.build_command(bare_files.absolute(source, settings.folder), gcc, tree.original)
    return Build(tree, store, command, gcc)


def find_binary(settings: Settings, build: Build) -> Path:
    """The one that the run names, or else the last that was linked, or else an object."""
    tree = build.tree
    if settings.elf:
        if (path := (tree.copy / tree.moved(settings.elf)).resolve()) not in build.linked:
            raise InputError(f"the build made no ELF file {settings.elf}.")
        return path
    words = re.split(r"""[\s'"<>|&;()=]+""", tree.moved(f"{settings.run or ''} {settings.check or ''}"))
    named = [path for word in words if (path := (tree.copy / word[:255]).resolve()) in build.linked]
    named += [path for word in words for path in build.linked if path.name == word.rpartition("/")[2]]
    objects = [step.object for step in build.steps if step.object.is_file()]
    if not (candidates := [*named, *reversed(build.linked), *objects]):
        raise InputError("the build left neither a program nor an object.")
    return candidates[0]


def first_run(settings: Settings, build: Build, binary: Path, warn: Warn) -> Runner:
    command = (settings.run or shlex.quote(f"./{binary.name}")).strip()
    first = build.tree.copy / build.tree.moved(command.split()[0])[:255]
    if not settings.run or first.resolve() in build.linked:
        command = f"{shlex.join(build.gcc.emulator)} {command}"
    runner = Runner(build, command, settings.pattern, settings.timeout)
    if status := runner.expected.finished.status:
        warn(f"the run ends with {ending(status)}. If that is a failure, little was checked.")
    return runner
