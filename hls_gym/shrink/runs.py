"""Links some objects in a copy of the user's folder, and runs their command on the program."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from hls_gym.builds.runner import Runner
from hls_gym.shrink.versions import File, Recipe
from hls_service.builds.build import Build
from hls_service.builds.tree import Tree
from hls_service.cpu.counting import Assembling, with_counters
from hls_service.cpu.targets import HOST
from hls_service.errors import BuildFailure, InputError
from hls_service.gcc.counters import Counted
from hls_service.gcc.work import Work
from hls_service.llvm.clang import is_cpp
from hls_service.llvm.toolchain import find_toolchain

Profile = dict[File, dict[str, Work]]  # of the functions that ran
TIMEOUT_SECONDS = 600


class _Link(Build):
    def make(self) -> None:
        self._run()


class Runs:
    """Making one runs -Oz's objects. A later run raises an `EvaluationError` unless it does the same."""

    def __init__(self, files: Sequence[File], command: str, link_flags: Sequence[str], store: Path) -> None:
        self._store, self._numbers = store, {file: number for number, file in enumerate(files)}
        self._counted: dict[File, tuple[Recipe, Counted, bytes]] = {}
        tree, target = Tree(Path.cwd(), store / "copy"), files[0].program.target
        tree.fill()
        self._link = _Link(tree, store, self._link_command(files, link_flags))
        if target != HOST:
            self._link.environment.setdefault("QEMU_LD_PREFIX", f"/usr/{target.triple}")
        try:
            self._install({file: file.object_at_oz for file in files})
        except BuildFailure as failure:
            raise InputError(
                f"{failure}\nFor --run, give all of the program's files, and its libraries with --link."
            ) from None
        self._runner = Runner(self._link, command, None, TIMEOUT_SECONDS, "Give a shorter one.")

    def _link_command(self, files: Sequence[File], flags: Sequence[str]) -> str:
        driver = ["--driver-mode=g++"] if any(is_cpp(file.path) for file in files) else []
        objects = [self._place(file, ".o") for file in files]
        words = [find_toolchain().clang, *driver, *files[0].program.target.clang_flags, *objects, *flags, "-lm"]
        name = f"./{files[0].path.stem}"
        alias = "" if os.path.isdir(name) or name == "./a.out" else f" && ln -sf a.out {shlex.quote(name)}"
        return f"{shlex.join(map(str, words))} -o a.out{alias}"

    def _place(self, file: File, suffix: str) -> Path:
        return self._store / f"{self._numbers[file]}{suffix}"

    def _install(self, objects: Mapping[File, bytes]) -> None:
        for file, contents in objects.items():
            self._place(file, ".o").write_bytes(contents)
        self._link.make()

    def check(self, objects: Mapping[File, bytes]) -> None:
        self._install(objects)
        self._runner.run()

    def profile(self, recipes: Mapping[File, Recipe]) -> Profile:
        for file, recipe in recipes.items():
            if file not in self._counted or self._counted[file][0] != recipe:
                counted = with_counters(
                    file.observe(recipe, "Roomy"), file.program.target, self._place(file, ".counts")
                )
                self._counted[file] = recipe, counted, file.service.run(Assembling(counted.text, file.program.target))
            self._counted[file][1].clear()
        self._install({file: self._counted[file][2] for file in recipes})
        self._runner.run(10)
        return {file: self._counted[file][1].read() for file in recipes}
