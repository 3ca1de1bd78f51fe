"""Whole builds, made for real: the rivals that the report shows, and the search's results."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from hls_gym.builds.timing import Timing, time_pairs
from hls_gym.gcc.meters import Listings, Profile, whole_of
from hls_gym.gcc.project import File, Project
from hls_service.builds.build import Image
from hls_service.builds.objects import Sizes, sizes_of, total
from hls_service.errors import EvaluationError, Miscompile
from hls_service.gcc.calls import Step
from hls_service.gcc.orders import FileOrder


@dataclass(eq=False)
class Finalist:
    project: Project
    listings: Listings
    flags: tuple[str, ...] = ()  # after the build's own
    orders: Mapping[File, FileOrder] = field(default_factory=dict)
    profile: Profile = field(default_factory=dict)
    timing: Timing | None = None
    fault: str | None = None  # why it cannot be used
    image: Image = field(default_factory=dict)
    linked: Sizes | None = None

    @cached_property
    def objects(self) -> dict[Step, bytes]:
        made = self.project.in_parallel(lambda step: step.unit.assemble(self.listings[step].text), self.listings)
        return dict(zip(self.listings, made, strict=True))

    @property
    def sizes(self) -> Sizes:
        return self.linked or total(map(sizes_of, self.objects.values()))

    @property
    def size(self) -> int:
        return self.linked.flash if self.linked else self.sizes.text

    @property
    def slowdown(self) -> float | None:
        return whole_of(self.profile).slowdown(self.project.whole) if self.profile else None

    def build(self, count: bool = True) -> Finalist:
        """Builds, runs and counts it."""
        project = self.project
        try:
            project.make(self.listings)
            self.image = project.build.image()
            self.linked = project.elf_sizes() if project.settings.elf else None
            if project.runner:
                project.runner.run()
        except EvaluationError as error:
            self.fault = f"the run went wrong: {error}" if isinstance(error, Miscompile) else str(error)
        if project.meter and count and not self.fault:
            with contextlib.suppress(EvaluationError):
                self.profile = project.meter.measure(self.listings)
        return self

    def time(self, baseline: Finalist, seconds: float) -> None:
        project = self.project
        if project.runner and not self.fault:
            limit = project.settings.max_slowdown
            try:
                self.timing = time_pairs(project.build, project.runner, baseline.image, self.image, limit, seconds)
            except Miscompile as error:
                self.fault = f"the run went wrong: {error}"

    @property
    def is_fast_enough(self) -> bool:
        limit, slowdown = self.project.settings.max_slowdown, self.slowdown
        is_counted_fast = slowdown <= limit if slowdown is not None else not self.project.meter
        return not self.fault and is_counted_fast and not (self.timing and self.timing.is_slower_than(limit))


def at_level(project: Project, baseline: Finalist, level: str) -> Finalist | None:
    """The build with another -O. None if that does not compile."""
    if all(step.level == level for step in project.build.steps):
        return baseline
    try:
        return Finalist(project, project.compile_all({}, (level,)), (level,)).build()
    except EvaluationError:
        return None


def profile_guided(project: Project) -> Finalist | None:
    """GCC's own, at -O2. It needs a run that exits, on a system with files."""
    if not project.runner or project.settings.until or "linux" not in project.gcc.target:
        return None
    folder = project.store / "profiles"
    try:
        generating = project.compile_all({}, ("-O2", f"-fprofile-generate={folder}"))
        project.make(generating, project.gcc.file("libgcov.a"))
        project.runner.run(10)
        if not folder.exists():
            return None
        flags: Sequence[str] = ("-O2", f"-fprofile-use={folder}", "-fprofile-correction")
        return Finalist(project, project.compile_all({}, flags)).build()
    except EvaluationError:
        return None
