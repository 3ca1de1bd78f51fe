"""Drives the user's own build in a copy of their folder, with our assembly in place of the compiler's."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Mapping
from pathlib import Path

from hls_service.errors import BuildFailure, InputError, ending
from hls_service.gcc.calls import Call, Step, read_steps
from hls_service.gcc.commands import run_command, shell
from hls_service.gcc.listing import as_bytes
from hls_service.gcc.objects import is_linked
from hls_service.gcc.sources import SOURCE_SUFFIXES
from hls_service.gcc.toolchain import Gcc, find_gcc
from hls_service.gcc.tree import Tree

Image = dict[Path, bytes]  # what a build made, but for its objects
_STAND_IN = Path(__file__).with_name("stand_in.sh")
_INPUTS = (*SOURCE_SUFFIXES, ".h", ".hh", ".hpp", ".inc", ".def", ".gch")
_LONG_AGO = (1, 1)
_INTERMEDIATE = (".o", ".obj", ".lo", ".a", ".d")


class Build:
    """Making one runs the build once, as it is. `store` is an empty folder that holds the tree's copy."""

    def __init__(self, tree: Tree, store: Path, command: str, compiler: Gcc | None = None) -> None:
        self.tree, self._store, self._command = tree, store, tree.moved(command)
        self.environment = self._set_up(compiler)
        self._clean = tree.stamps()
        self._starts_clean = False  # as `mkdir build && ...` must
        self._in_place: dict[Step, str] = {}
        self.keeps_inputs = False  # whether the compilers can work in the tree while it builds
        self._seconds = 0.0
        self._timeout: float | None = None
        self.gcc, self.steps = self._discover(compiler)
        self._timeout = 20 * self._seconds + 30
        self.linked = self._find_programs()
        shutil.rmtree(store / "calls")

    def _set_up(self, compiler: Gcc | None) -> dict[str, str]:
        for name in ("tools", "assembly", "served", "calls", "temporary"):
            (self._store / name).mkdir()
        for name in ("cc1", "cc1plus", "as", "collect2"):
            shutil.copyfile(_STAND_IN, self._store / "tools" / name)
            (self._store / "tools" / name).chmod(0o755)
        return {
            "SOURCE_DATE_EPOCH": str(int(time.time())),  # or __TIME__ would differ between builds
            **os.environ,
            **({"CC": str(compiler.driver)} if compiler else {}),
            "PWD": str(self.tree.copy),
            "TMPDIR": str(self._store / "temporary"),
            "COMPILER_PATH": str(self._store / "tools"),
            "HLS_GYM_ORIGINAL": str(self.tree.original),
            "HLS_GYM_COPY": str(self.tree.copy),
            "CCACHE_DISABLE": "1",
            "GIT_OPTIONAL_LOCKS": "0",
        }

    def _discover(self, wanted: Gcc | None) -> tuple[Gcc, list[Step]]:
        compilers = self._first_build()
        if wanted and not any(_is_same(wanted, gcc) for gcc in compilers):  # a Makefile's own CC beats the environment
            self.environment["MAKEFLAGS"] = f"{os.environ.get('MAKEFLAGS', '')} CC={wanted.driver}"
            compilers = self._first_build()
        chosen = [gcc for gcc in compilers if not wanted or _is_same(wanted, gcc)]
        if not chosen:
            raise InputError(
                f"the build compiled no C or C++ with {wanted.driver if wanted else 'GCC'}. It must run that compiler, "
                "and compile again when its sources are newer than its objects."
            )
        gcc = wanted or chosen[0]
        if other := next((other for other in chosen if not _is_same(gcc, other)), None):
            raise InputError(f"the build uses both {gcc.driver} and {other.driver}. Name one with --cc.")
        if not self._steps_of(gcc):
            self._uproot(gcc)
            self._first_build()
        if not (steps := self._steps_of(gcc)):
            raise InputError(f"the build gave {gcc.driver} no C or C++ file that is still there afterwards.")
        return gcc, steps

    def _find_programs(self) -> list[Path]:
        """And shared libraries, in the order that they were made. We replace them all, so they must be our own."""
        outputs = [Call.read(record).output for record in (self._store / "calls").glob("*.collect2")]
        for path in (*outputs, *(step.object for step in self.steps)):
            if path.is_file() and not path.resolve().is_relative_to(self._store):
                raise InputError(
                    f"the build writes {path.resolve()}, which is outside {self.tree.original} and would be "
                    "overwritten with candidates. Have it build inside that folder."
                )
        made = (path for path in self.tree.changes(self._clean) if path.is_file() and not path.is_symlink())
        return sorted((p for p in made if "CMakeFiles" not in p.parts and is_linked(p)), key=os.path.getmtime)

    def _steps_of(self, gcc: Gcc) -> list[Step]:
        return [step for step in read_steps(self._store / "calls") if _is_same(gcc, find_gcc(step.driver))]

    def _first_build(self) -> list[Gcc]:
        """Returns the compilers that it used."""
        self.tree.undo(self.tree.changes(self._clean), self._clean)
        for path in map(Path, self._clean):  # the tree may be built already
            if path.is_symlink() or not path.is_relative_to(self.tree.copy):
                continue
            if path.suffix.lower() in SOURCE_SUFFIXES:
                os.utime(path)
            elif path.suffix in (".o", ".obj"):
                os.utime(path, _LONG_AGO)
        self._clean = self.tree.stamps()
        for record in (self._store / "calls").iterdir():
            record.unlink()
        try:
            self._run()
        except BuildFailure as failure:
            raise InputError(f"{failure}\nIt ran in a copy of {self.tree.original}, so `..` is not there.") from None
        calls = [Call.read(record) for record in (self._store / "calls").glob("*.as")]
        drivers = {call.driver for call in calls if call.output.exists() or call.output.is_relative_to(self._store)}
        return [find_gcc(driver) for driver in sorted(drivers)]

    def _uproot(self, gcc: Gcc) -> None:
        """A GCC that was moved after it was built looks beside itself before COMPILER_PATH. Give it a bare home."""
        home = self._store / "home" / "lib" / "gcc"
        home.mkdir(parents=True)
        (home / gcc.target).symlink_to(gcc.file("plugin").parent.parent)
        self.environment["GCC_EXEC_PREFIX"] = f"{home}/"
        self.environment["COMPILER_PATH"] += f":{Path(gcc.program('cc1')).parent}"

    def make(self, assembly: Mapping[Step, str], library: Path | None = None) -> None:
        """Build again with this assembly for each step. `library` is added to the links."""
        changed = [step for step in self.steps if self._in_place.get(step) != assembly[step]]
        for step in changed:
            self._in_place.pop(step, None)
            for key in step.keys:
                (self._store / "assembly" / key).write_bytes(as_bytes(assembly[step]))
                (self._store / "served" / key).unlink(missing_ok=True)
            step.object.unlink(missing_ok=True)
            if step.source.is_relative_to(self.tree.copy):
                os.utime(step.source)
        for path in filter(Path.exists, self.linked):
            os.utime(path, _LONG_AGO)
        if self._starts_clean:
            self.tree.undo([path for path in self.tree.changes(self._clean) if str(path) not in self._clean], {})
        self._run(HLS_GYM_LIBRARY=str(library or ""))
        if missed := [step for step in changed if not any((self._store / "served" / k).exists() for k in step.keys)]:
            raise BuildFailure(f"the build did not compile {self.tree.name_of(missed[0].source)} again.")
        self._in_place = dict(assembly)

    def make_first(self, assembly: Mapping[Step, str]) -> None:
        """Finds out whether the command can run where it has run before, and whether it `keeps_inputs`."""
        folders = {step.unit.folder for step in self.steps}
        marks = [folder / ".hls-gym" for folder in folders if folder and folder.is_relative_to(self.tree.copy)]
        for mark in marks:
            mark.touch()
        before = self.tree.stamps()
        try:
            self.make(assembly)
        except BuildFailure:
            self._starts_clean = True
            self.make(assembly)
        given = set(map(Path, self._clean)) & {step.source for step in self.steps}  # we touch those
        inputs = [path for path in self.tree.changes(before) if path.suffix.lower() in _INPUTS and path not in given]
        self.keeps_inputs = all(map(Path.exists, marks)) and not inputs
        for mark in marks:
            mark.unlink(missing_ok=True)

    def _run(self, **settings: str) -> None:
        environment = {**self.environment, **settings}
        done = run_command(shell(self._command), self.tree.copy, environment, self._timeout, merge=True)
        if done.status is None:  # it may run what it has built
            raise BuildFailure(f"the build did not finish within {self._timeout:.0f} seconds.")
        self._seconds = done.seconds
        if done.status:
            raise BuildFailure(f"the build failed ({ending(done.status)}):\n{done.output.last_lines()}")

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
        self._in_place = {}


def _is_same(one: Gcc, other: Gcc) -> bool:
    """`cc`, `gcc` and `g++` of one installation are."""
    return (one.version, one.target) == (other.version, other.target)
