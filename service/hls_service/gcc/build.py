"""Drives the user's own build in a copy of their folder, with our assembly in place of the compiler's."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from hls_service.builds.build import LONG_AGO, Build, Image
from hls_service.builds.sources import SOURCE_SUFFIXES
from hls_service.builds.tree import Tree
from hls_service.errors import BuildFailure, InputError
from hls_service.gcc.calls import Call, Step, read_steps
from hls_service.gcc.listing import as_bytes
from hls_service.gcc.toolchain import Gcc, find_gcc

_STAND_IN = Path(__file__).with_name("stand_in.sh")
_INPUTS = (*SOURCE_SUFFIXES, ".h", ".hh", ".hpp", ".inc", ".def", ".gch")


class GccBuild(Build):
    """Making one runs the build once, as it is."""

    def __init__(self, tree: Tree, store: Path, command: str, compiler: Gcc | None = None) -> None:
        super().__init__(tree, store, command)
        self.environment |= self._set_up(compiler)
        self._starts_clean = False  # as `mkdir build && ...` must
        self._in_place: dict[Step, str] = {}
        self.keeps_inputs = False  # whether the compilers can work in the tree while it builds
        self.gcc, self.steps = self._discover(compiler)
        self._timeout = 20 * self._seconds + 30
        self._check_outputs()
        self.linked = self._find_linked()
        shutil.rmtree(store / "calls")

    def _set_up(self, compiler: Gcc | None) -> dict[str, str]:
        for name in ("tools", "assembly", "served", "calls"):
            (self._store / name).mkdir()
        for name in ("cc1", "cc1plus", "as", "collect2"):
            shutil.copyfile(_STAND_IN, self._store / "tools" / name)
            (self._store / "tools" / name).chmod(0o755)
        return {
            **({"CC": str(compiler.driver)} if compiler else {}),
            "COMPILER_PATH": str(self._store / "tools"),
            "HLS_GYM_ORIGINAL": str(self.tree.original),
            "HLS_GYM_COPY": str(self.tree.copy),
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

    def _check_outputs(self) -> None:
        """We replace them all, so they must be our own."""
        outputs = [Call.read(record).output for record in (self._store / "calls").glob("*.collect2")]
        for path in (*outputs, *(step.object for step in self.steps)):
            if path.is_file() and not path.resolve().is_relative_to(self._store):
                raise InputError(
                    f"the build writes {path.resolve()}, which is outside {self.tree.original} and would be "
                    "overwritten with candidates. Have it build inside that folder."
                )

    def _steps_of(self, gcc: Gcc) -> list[Step]:
        return [step for step in read_steps(self._store / "calls") if _is_same(gcc, find_gcc(step.driver))]

    def _first_build(self) -> list[Gcc]:
        """Returns the compilers that it used."""
        for record in (self._store / "calls").iterdir():
            record.unlink()
        self._run_afresh()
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
            os.utime(path, LONG_AGO)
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

    def install(self, image: Image, instead_of: Image | None = None) -> None:
        super().install(image, instead_of)
        self._in_place = {}


def _is_same(one: Gcc, other: Gcc) -> bool:
    """`cc`, `gcc` and `g++` of one installation are."""
    return (one.version, one.target) == (other.version, other.target)
