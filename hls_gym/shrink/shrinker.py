"""From source files to their objects: -Oz, the policy, the search, and the user's run."""

from __future__ import annotations

import contextlib
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from hls_gym.benchmarks import benchmark_of
from hls_gym.envs.size import ENVIRONMENT
from hls_gym.policies.policy import Policy, load_policy
from hls_gym.pools import Pool, open_pool
from hls_gym.search.evolution import Actions
from hls_gym.shrink.climbing import Climb, Odds
from hls_gym.shrink.referee import Referee
from hls_gym.shrink.runs import Runs
from hls_gym.shrink.versions import File, Recipe
from hls_service.cpu.measurement import Measurement, measure
from hls_service.cpu.program import Program
from hls_service.cpu.targets import HOST, Target
from hls_service.errors import EvaluationError
from hls_service.hls.source import Source
from hls_service.service import shared_service

LEARNT = Path(__file__).with_name("learnt")
PAPERS_POLICIES = ("manual", "odg")
_MAX_JUDGEMENTS, _SEARCH_FOR_A_RUN = 10, 6  # the search takes at least so many times as long as its counted runs
Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Settings:
    target: Target = HOST
    flags: tuple[str, ...] = ()
    seconds: float = 0.0
    run: str | None = None
    link_flags: tuple[str, ...] = ()
    policy: str | None = None  # a name or a path
    passes: Actions | None = None  # to apply as they are, in place of all else
    seed: int = 0
    jobs: int | None = None


class Shrunk(NamedTuple):
    source: Path
    contents: bytes
    passes: Actions
    at_oz: Measurement

    @property
    def now(self) -> Measurement:
        return measure(self.contents)


class Outcome(NamedTuple):
    objects: list[Shrunk]
    compilations: int = 0
    slowdown: float | None = None  # of the counted work, if there was a run
    warnings: tuple[str, ...] = ()


def find_policy(name: str | None = None, target: Target = HOST) -> Policy:
    """By default the one that goes on from -Oz."""
    is_shipped = name is None or (name in PAPERS_POLICIES and not os.path.exists(name))
    return load_policy(LEARNT / f"{name or target.name}.npz" if is_shipped else str(name), ENVIRONMENT)


def shrink(
    source: Source,
    settings: Settings,
    on_progress: Callable[[float, str], None] = lambda done, text: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Outcome:
    """Each file becomes an object of its own. `should_stop` ends the search early."""
    policy = find_policy(settings.policy, settings.target)
    with contextlib.ExitStack() as stack:
        service, pool = stack.enter_context(shared_service()), stack.enter_context(open_pool(settings.jobs))
        service.start(min(pool.size, len(source.files)))

        def read(path: Path) -> File:
            return File(path, Program(replace(source, files=(path,)), settings.target, settings.flags), service)

        files = _map(pool, read, source.files)
        variables = frozenset().union(*(file.at_oz.variables for file in files))
        for file in files:
            file.program.add_neighbours(file.at_oz.needs & variables)
        if settings.passes is not None:
            return Outcome([_exactly(file, settings.passes) for file in files])
        runs = None
        if settings.run:
            store = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hls-gym-")))
            runs = Runs(files, settings.run, settings.link_flags, store)
        return _Shrinker(files, settings, pool, runs, on_progress, should_stop).outcome(source, policy)


def _map(pool: Pool, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return [future.result() for future in [pool.submit(function, item) for item in items]]


def _exactly(file: File, passes: Actions) -> Shrunk:
    return Shrunk(file.path, file.observe(Recipe.of(passes), "object"), passes, file.at_oz)


@dataclass
class _Shrinker:
    files: Sequence[File]
    settings: Settings
    pool: Pool
    runs: Runs | None
    on_progress: Callable[[float, str], None]
    should_stop: Callable[[], bool]

    def __post_init__(self) -> None:
        self.odds = Odds(self.settings.target)
        plain = zip(self.files, _map(self.pool, File.plain, self.files), strict=True)
        self._climbs = {file: Climb(file, version, self.odds, self.settings.seed) for file, version in plain if version}
        self._warnings = [
            f"{file.path} stays at -Oz: we cannot compile it as clang does."
            for file in self.files
            if file not in self._climbs
        ]
        self._lock = threading.Lock()

    def outcome(self, source: Source, policy: Policy) -> Outcome:
        climbs = list(self._climbs.values())
        referee = Referee(climbs, self.runs) if self.runs and climbs else None
        _map(self.pool, lambda climb: self._apply(policy, source, climb), climbs)
        self._search(referee)
        objects = list(map(self._shrunk, self.files))
        compilations, slowdown = sum(climb.compilations for climb in climbs), None
        if self.runs and referee:
            slowdown = referee.work.slowdown(referee.at_oz)
            try:
                self.runs.check({file: it.contents for file, it in zip(self.files, objects, strict=True)})
            except EvaluationError as error:
                referee.wrong.append(str(error))
                self._climbs.clear()
                objects, slowdown = list(map(self._shrunk, self.files)), 0.0
            if referee.wrong:
                self._warnings.append(
                    f"a smaller version was dropped, because {referee.wrong[0]}. Has the program undefined behaviour?"
                )
        return Outcome(objects, compilations, slowdown, tuple(self._warnings))

    def _apply(self, policy: Policy, source: Source, climb: Climb) -> None:
        if self.should_stop():
            return
        program = climb.file.program.starting_with(policy.env_settings.get("start", ""))
        benchmark = replace(benchmark_of(replace(source, files=(climb.file.path,))), compiled=program)
        only_at_the_end: dict[str, Any] = {"reward_space": "Size", "reward_every": None}
        with contextlib.suppress(EvaluationError):
            climb.start_from(
                Recipe.of(policy.orders(benchmark, target=self.settings.target.name, **only_at_the_end)[0])
            )

    def _search(self, referee: Referee | None) -> None:
        seconds = self.settings.seconds
        self._end = time.monotonic() + seconds
        if seconds:
            self._show()
        while True:
            stint = seconds
            if referee:
                referee.judge()
                stint = max(seconds / _MAX_JUDGEMENTS, _SEARCH_FOR_A_RUN * referee.seconds)
            until = min(time.monotonic() + stint, self._end - (2 * referee.seconds if referee else 0))
            if not any(_map(self.pool, self._work, [until] * self.pool.size)):
                return

    def _work(self, until: float) -> bool:
        """Each file gets time by the size of its code. Returns whether there was anything to do."""
        has_worked = False
        while time.monotonic() < until and not self.should_stop():
            with self._lock:
                if not (open_climbs := [climb for climb in self._climbs.values() if not climb.is_done]):
                    break
                climb = min(open_climbs, key=lambda it: (it.seconds / (it.file.at_oz.code + 1), -it.file.at_oz.code))
                climb.seconds += (booked := climb.file.at_oz.code * 1e-4)  # so that the next thread takes another
            start, has_worked = time.monotonic(), True
            climb.round(until)
            with self._lock:
                climb.seconds += time.monotonic() - start - booked
                self._show()
        return has_worked

    def _show(self) -> None:
        saved = sum(climb.file.at_oz.size - climb.best.measurement.size for climb in self._climbs.values())
        self.on_progress(1 - max(self._end - time.monotonic(), 0) / self.settings.seconds, f"{saved:,} bytes below -Oz")

    def _shrunk(self, file: File) -> Shrunk:
        climb = self._climbs.get(file)
        if climb and climb.best is not climb.plain:
            return _exactly(file, climb.best.recipe.actions)
        return Shrunk(file.path, file.object_at_oz, Recipe().actions, file.at_oz)
