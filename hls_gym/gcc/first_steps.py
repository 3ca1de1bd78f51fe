"""From the user's settings to their program, built once and run as it is."""

from __future__ import annotations

import shlex
from pathlib import Path

from hls_gym.builds.first_steps import Warn, copy_folder, likely_programs, run_line, warn_of_status
from hls_gym.builds.runner import Runner
from hls_gym.gcc.settings import Settings
from hls_service.errors import InputError
from hls_service.gcc.build import GccBuild
from hls_service.gcc.toolchain import DEFAULT_COMPILER, find_gcc


def first_build(settings: Settings, store: Path, warn: Warn) -> GccBuild:
    gcc = find_gcc(settings.compiler or DEFAULT_COMPILER) if settings.compiler or settings.source else None
    if gcc:
        _ = gcc.plugin_headers  # before a long build
    tree, command = copy_folder(settings, store, gcc.driver if gcc else None, warn)
    return GccBuild(tree, store, command, gcc)


def find_binary(settings: Settings, build: GccBuild) -> Path:
    """The one that the run names, or else the last that was linked, or else an object."""
    tree = build.tree
    if settings.elf:
        if (path := (tree.copy / tree.moved(settings.elf)).resolve()) not in build.linked:
            raise InputError(f"the build made no ELF file {settings.elf}.")
        return path
    objects = [step.object for step in build.steps if step.object.is_file()]
    if not (candidates := [*likely_programs(settings, build), *objects]):
        raise InputError("the build left neither a program nor an object.")
    return candidates[0]


def first_run(settings: Settings, build: GccBuild, binary: Path, warn: Warn) -> Runner:
    command = run_line(settings, binary)
    first = build.tree.copy / build.tree.moved(command.split()[0])[:255]
    if not settings.run or first.resolve() in build.linked:
        command = f"{shlex.join(build.gcc.emulator)} {command}"
    advice = "Check --until." if settings.until else "If it never exits, give --until."
    runner = Runner(build, command, settings.pattern, settings.timeout, advice)
    warn_of_status(runner, warn)
    return runner
