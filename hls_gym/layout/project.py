"""The user's program, built as it is and profiled, and then built again with a layout."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from hls_gym.builds.first_steps import copy_folder, likely_programs, run_line, temporary_store, warn_of_status
from hls_gym.builds.runner import Runner
from hls_gym.builds.timing import Timing, time_pairs
from hls_gym.files import write_files
from hls_gym.layout import valgrind
from hls_gym.layout.blocks import MAP_FLAG, Code, read_code
from hls_gym.layout.clang import ClangBuild, find_clang, versions_in
from hls_gym.layout.plan import lay_out, layout_files, layout_flags
from hls_gym.layout.profile import make_profile
from hls_gym.layout.settings import Algorithms, Settings
from hls_service.builds.build import Image
from hls_service.errors import InputError, Miscompile

Show = Callable[[float, str], None]  # the share that is done, and the stage
_NOTABLE_SHARE = 0.25
_TIMING_SECONDS = 2.0


class LaidOut(NamedTuple):
    files: dict[str, bytes]
    image: Image


class Project:
    def __init__(self, settings: Settings, store: Path, show: Show) -> None:
        self.settings, self._store, self.clang = settings, store, find_clang(settings.compiler)
        valgrind.find_valgrind()  # before a long build
        self.warnings: list[str] = []
        show(0, "building")
        tree, command = copy_folder(settings, store, self.clang.driver, self.warnings.append)
        self.build = ClangBuild(tree, store, command, self.clang)
        self.baseline = self.build.make([MAP_FLAG])  # which changes no code
        code = self._read_code()
        self.binary = likely_programs(settings, self.build)[0]
        self.runner = self.start(run_line(settings, self.binary))
        self.measured = self.start(settings.measure) if settings.measure else self.runner
        show(0.3, "profiling")
        self.build.install_for_valgrind(self.baseline)
        counts = valgrind.count_jumps(self.runner)
        self.profile = make_profile((code[path], counts[path]) for path in code if path in counts)
        if not self.profile.functions:
            raise InputError(
                "the run reached no code that the build compiled with clang. It must run what was built in this folder."
            )
        self._warn_of_other_code(code, counts)
        self._names = {name for functions in code.values() for function in functions for name in function.names}

    def _read_code(self) -> dict[Path, list[Code]]:
        if not self.build.linked:
            raise InputError(f"the build linked no program or shared library inside {self.build.tree.original}.")
        code = {path: read_code(self.baseline[path]) for path in self.build.linked}
        if not any(code.values()):
            raise InputError(
                "the build's programs have no map of their blocks from clang. It must compile with $CC, cc, gcc or "
                "clang, without -flto, and not strip them. If it names GCC by its path or version, as a CMake folder "
                "that is configured does, configure it again with CC=clang, or within --build."
            )
        used = {version for path in code if code[path] for version in versions_in(self.baseline[path])}
        if used and self.clang.version not in used:  # each version numbers the blocks in its own way
            raise InputError(f"the build calls clang {max(used)}, not {self.clang.driver}. Name that one with --cc.")
        return code

    def _warn_of_other_code(self, code: dict[Path, list[Code]], counts: dict[Path, valgrind.Counts]) -> None:
        ran = {path: counts[path].instructions for path in code if path in counts}
        spans = ((path, blocks[0], blocks[-1]) for path in ran for _, blocks in code[path])
        mapped = sum(
            ran[path].get(address, 0)
            for path, first, last in spans
            if ran[path][first.address]
            for address in range(first.address, last.address + last.size)
        )
        if (share := 1 - mapped / sum(each.total() for each in ran.values())) > _NOTABLE_SHARE:
            self.warnings.append(
                f"{share:.0%} of the instructions that your programs ran were not compiled by clang in this build, "
                "and stay as they are."
            )

    def start(self, command: str) -> Runner:
        """What the command does with the baseline is what it must always do."""
        self.build.install(self.baseline)
        runner = Runner(self.build, command, None, self.settings.timeout)
        warn_of_status(runner, self.warnings.append)
        return runner

    def make(self, algorithms: Algorithms) -> LaidOut:
        """Builds with the layout that they give, and checks the runs."""
        files = layout_files(lay_out(self.profile, algorithms), algorithms)
        write_files({self._store / name: contents for name, contents in files.items()})
        image = self.build.make(layout_flags(self._store, self.clang, algorithms))
        with _checking():
            for runner in {self.runner, self.measured}:
                runner.run()
        return LaidOut(files, image)

    def misses(self, image: Image, cache_kb: int) -> int:
        self.build.install_for_valgrind(image)
        return valgrind.count_misses(self.measured, cache_kb, self._names)

    def time(self, image: Image) -> Timing:
        with _checking():
            return time_pairs(self.build, self.measured, self.baseline, image, 0, _TIMING_SECONDS)


@contextlib.contextmanager
def _checking() -> Iterator[None]:
    try:
        yield
    except Miscompile as error:
        raise InputError(
            f"the run goes wrong with the new layout: {error}. Does it depend on where its code lies?"
        ) from None


@contextlib.contextmanager
def open_project(settings: Settings, show: Show = lambda done, stage: None) -> Iterator[Project]:
    with temporary_store() as store:
        yield Project(settings, store, show)
