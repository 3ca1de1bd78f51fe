"""The two ways to count what each function does in the user's run."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from hls_gym.builds.runner import Runner
from hls_service.builds.objects import function_symbols
from hls_service.errors import EvaluationError
from hls_service.gcc.build import GccBuild
from hls_service.gcc.calls import Step
from hls_service.gcc.counters import Counted
from hls_service.gcc.listing import Listing
from hls_service.gcc.machines import MACHINES, Machine
from hls_service.gcc.trace import Trace
from hls_service.gcc.work import Work, total_work

Listings = Mapping[Step, Listing]
Profile = dict[Step, dict[str, Work]]  # of the functions that ran
_STEADY = 1e-4


class Meter(Protocol):
    name: str

    def measure(self, listings: Listings) -> Profile:
        """Builds, runs and checks the program."""


def whole_of(profile: Profile) -> Work:
    return total_work(work for functions in profile.values() for work in functions.values())


class _Counters:
    name = "block counters"

    def __init__(self, build: GccBuild, runner: Runner, folder: Path, machine: Machine) -> None:
        self._build, self._runner, self._folder, self._machine = build, runner, folder, machine
        self._latest: dict[Step, tuple[Listing, Counted]] = {}
        self.idle: dict[Step, str] = {}  # files of which nothing runs can stay as they are

    def measure(self, listings: Listings) -> Profile:
        counted = {step: self._counted(step, listing) for step, listing in listings.items() if step not in self.idle}
        self._build.make({**self.idle, **{step: each.text for step, each in counted.items()}})
        for each in counted.values():
            each.clear()  # again, as the build may have run a tool of its own
        self._runner.run(10)
        return {step: counted[step].read() if step in counted else {} for step in listings}

    def _counted(self, step: Step, listing: Listing) -> Counted:
        if step not in self._latest or self._latest[step][0] is not listing:
            self._latest[step] = listing, Counted(listing, self._machine, self._folder / step.keys[0])
        self._latest[step][1].clear()
        return self._latest[step][1]


class _Tracer:
    name = "QEMU's trace"

    def __init__(self, build: GccBuild, runner: Runner, folder: Path, binary: Path) -> None:
        self._build, self._runner, self._folder, self._binary = build, runner, folder, binary

    def measure(self, listings: Listings) -> Profile:
        self._build.make({step: listing.text for step, listing in listings.items()})
        trace = Trace()
        with trace.listening(self._folder) as channel:
            self._runner.run(10, channel, self._folder)
        own = {name for listing in listings.values() for name in listing.functions}
        work = trace.work(function_symbols(self._binary.read_bytes()), own.__contains__)
        return {step: {n: work[n] for n in listing.functions if n in work} for step, listing in listings.items()}


def find_meter(
    build: GccBuild, runner: Runner, folder: Path, binary: Path, baseline: Listings
) -> tuple[Meter, Profile] | None:
    """With the baseline's profile. None if neither way sees anything, as when the run is on another machine."""
    folder.mkdir()
    try:
        if "linux" not in build.gcc.target:
            tracer = _Tracer(build, runner, folder, binary)
            return (tracer, profile) if any((profile := tracer.measure(baseline)).values()) else None
        if build.gcc.machine not in MACHINES:
            return None
        counters = _Counters(build, runner, folder, MACHINES[build.gcc.machine](is_atomic=False))
        first, profile = counters.measure(baseline), counters.measure(baseline)
        if abs(whole_of(first).slowdown(whole_of(profile))) > _STEADY:  # threads or processes race for the counters
            counters = _Counters(build, runner, folder, MACHINES[build.gcc.machine](is_atomic=True))
            profile = counters.measure(baseline)
        counters.idle = {step: baseline[step].text for step, work in profile.items() if not work}
        return (counters, profile) if any(profile.values()) else None
    except EvaluationError:
        return None
