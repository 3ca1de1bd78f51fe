"""The user's program as the search sees it: files to compile under orders, and a way to build, run and count them."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar

from hls_gym.builds.first_steps import temporary_store
from hls_gym.builds.runner import Runner
from hls_gym.gcc.first_steps import find_binary, first_build, first_run
from hls_gym.gcc.meters import Listings, Meter, Profile, find_meter, whole_of
from hls_gym.gcc.settings import Settings
from hls_service.builds.commands import run_command, shell
from hls_service.builds.objects import Sizes, function_symbols, sizes_of
from hls_service.errors import EvaluationError, InputError, Miscompile, ending
from hls_service.gcc.calls import Step
from hls_service.gcc.listing import Function, Listing, source_name
from hls_service.gcc.orders import FileOrder
from hls_service.gcc.work import Work, total_work

Item = TypeVar("Item")
Result = TypeVar("Result")
_SEARCH_FLAGS = ("-g0", "-w")  # neither changes the code


@dataclass(eq=False)
class File:
    """A build may compile one source several times, as for a static and a shared library. All get one order."""

    name: str
    steps: list[Step]  # the search looks at the first
    seconds: float = 0.0  # that compiling it takes

    @property
    def lead(self) -> Step:
        return self.steps[0]

    def work(self, profile: Profile) -> dict[str, Work]:
        names = dict.fromkeys(name for step in self.steps for name in profile.get(step, ()))
        return {name: total_work(profile[step].get(name, Work()) for step in self.steps) for name in names}


class Project:
    def __init__(
        self, settings: Settings, store: Path, threads: ThreadPoolExecutor, announce: Callable[[str], None]
    ) -> None:
        self.settings, self.store, self._threads = settings, store, threads
        self.warnings: list[str] = []
        announce("building")
        self.build = first_build(settings, store, self.warnings.append)
        self.gcc, self.plugin = self.build.gcc, self.build.gcc.plugin
        self.binary = find_binary(settings, self.build)
        self.runner = first_run(settings, self.build, self.binary, self.warnings.append) if settings.is_run else None
        if settings.check and (failure := self.check()):
            raise InputError(f"--check fails on the unchanged build: {failure}")

        announce("counting")
        files: dict[Path, File] = {}
        for step in self.build.steps:
            files.setdefault(step.source, File(self.build.tree.name_of(step.source), [])).steps.append(step)
        self.files = list(files.values())
        self.level: tuple[str, ...] = ()  # what the search adds to the build's own flags
        try:
            self.baseline = self.compile_all({}, is_final=True)
            self.build.make_first({step: listing.text for step, listing in self.baseline.items()})
        except EvaluationError as error:
            raise InputError(f"cannot repeat the build: {error}") from None
        for file in self.files:  # as the plug-in knows it, which with -save-temps is not what the compiler was given
            file.name = self.build.tree.name_of(self.baseline[file.lead].source)
        self.files.sort(key=lambda file: -file.seconds)
        self.pipeline = self.baseline[self.files[0].lead].pipeline
        self.linked_functions = {s.name for s in function_symbols(self.binary.read_bytes())} if settings.elf else set()
        self._check_exclusions()
        self.meter, self.profile = self._first_count()
        self.whole = whole_of(self.profile)

    def _first_count(self) -> tuple[Meter | None, Profile]:
        if self.runner:
            if found := find_meter(self.build, self.runner, self.store / "counts", self.binary, self.baseline):
                for file in self.files:
                    file.steps.sort(key=lambda step: -total_work(found[1][step].values()).instructions)
                return found
            self._check_that_the_run_matters(self.runner)
            self.warnings.append("the run's instructions could not be counted, so GCC's guesses guided the search.")
        return None, {}

    def _check_that_the_run_matters(self, runner: Runner) -> None:
        self.make(self.baseline)
        runner.check_steadiness()
        self.build.install(dict.fromkeys(self.build.image(), b""))
        with contextlib.suppress(Miscompile):
            runner.run()
            raise InputError("the run gives the same result without what the build makes, so it checks nothing.")

    def _check_exclusions(self) -> None:
        functions = [function for listing in self.baseline.values() for function in listing.functions.values()]
        names = {source_name(name) for function in functions for name in (function.name, *function.inlined)}
        for pattern in self.settings.exclude:
            if not any(fnmatchcase(name, pattern) for name in names):
                raise InputError(f"--exclude {pattern} matches no function. In C++, give a pattern such as '*name*'.")

    def is_excluded(self, function: Function) -> bool:
        """An inlined copy is left alone too."""
        names = map(source_name, (function.name, *function.inlined))
        return any(fnmatchcase(name, pattern) for name in names for pattern in self.settings.exclude)

    def is_dead(self, name: str) -> bool:
        """The linker has thrown it away."""
        return bool(self.linked_functions) and name not in self.linked_functions

    def in_parallel(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return list(self._threads.map(function, items))

    def in_background(self, function: Callable[[Item], Result], item: Item) -> Future[Result]:
        """For a build and its run. One that clears away what the compilers need is waited for."""
        future = self._threads.submit(function, item)
        if not self.build.keeps_inputs:
            wait([future])
        return future

    @property
    def search_flags(self) -> tuple[str, ...]:
        return (*self.level, *_SEARCH_FLAGS)

    def compile(self, file: File, step: Step, order: FileOrder, flags: Sequence[str]) -> Listing:
        start, timeout = time.perf_counter(), 10 * file.seconds + 20 if file.seconds else None
        listing = step.unit.compile(
            self.plugin, order.lines(self.pipeline) if order != FileOrder() else (), flags, timeout
        )
        file.seconds = file.seconds or time.perf_counter() - start
        return listing

    def compile_all(
        self, orders: Mapping[File, FileOrder], flags: Sequence[str] = (), is_final: bool = False
    ) -> dict[Step, Listing]:
        """Only what `is_final` keeps the build's debugging information and warnings."""
        jobs = [(file, step) for file in self.files for step in file.steps]
        flags = flags if is_final else (*flags, *_SEARCH_FLAGS)
        listings = self.in_parallel(lambda job: self.compile(*job, orders.get(job[0], FileOrder()), flags), jobs)
        return {step: listing for (_, step), listing in zip(jobs, listings, strict=True)}

    def make(self, listings: Listings, library: Path | None = None) -> None:
        self.build.make({step: listing.text for step, listing in listings.items()}, library)

    def elf_sizes(self) -> Sizes:
        return sizes_of(self.binary.read_bytes())

    def check(self) -> str | None:
        """How --check failed on what was built last, if it did."""
        tree, settings = self.build.tree, self.settings
        if not settings.check:
            return None
        before, command = tree.stamps(), shell(tree.moved(settings.check))
        done = run_command(command, tree.copy, self.build.environment, settings.timeout, merge=True)
        tree.undo(tree.changes(before), before)
        if done.status == 0:
            return None
        cause = "it did not finish" if done.status is None else ending(done.status)
        return f"{cause}\n{done.output.last_lines()}".strip()


@contextlib.contextmanager
def open_project(settings: Settings, announce: Callable[[str], None] = lambda stage: None) -> Iterator[Project]:
    with temporary_store() as store, ThreadPoolExecutor(settings.jobs) as threads:
        try:
            yield Project(settings, store, threads, announce)
        finally:
            threads.shutdown(cancel_futures=True)
