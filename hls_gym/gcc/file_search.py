"""The first stage: what is inlined, and the passes before that, chosen for each file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from hls_gym.gcc.breeding import Breeder
from hls_gym.gcc.meters import Listings, Profile
from hls_gym.gcc.population import Market, Population, Proposal, Variant
from hls_gym.gcc.project import File, Project
from hls_gym.gcc.rounds import Clock, Rounds
from hls_service.builds.objects import function_symbols, sizes_of
from hls_service.cache import digest
from hls_service.errors import EvaluationError
from hls_service.gcc.calls import Step
from hls_service.gcc.listing import Listing, source_name
from hls_service.gcc.orders import FileOrder, Order
from hls_service.gcc.work import Work, total_work

# An order's `early_options` may start with one of these, which stand for -Os in all but some functions. Those that
# are spared are the hottest, and leave out so much of the run's work.
_SPARING = {"all-that-run": 0.0, "hot": 0.005, "hottest": 0.1, "none": 1.0}
_FOR_SPEED = "hot"
_SHARE, _SHARE_FOR_SEEDS = 0.1, 0.3  # of the time


@dataclass(frozen=True)
class Start:
    """Where a search starts from: the baseline, or -Os for a build that does not optimise."""

    listings: Listings
    profile: Profile


class FileSearch(Rounds[File]):
    def __init__(self, project: Project, start: Start, breeder: Breeder, market: Market, clock: Clock) -> None:
        super().__init__(project, breeder, market, clock)
        self._start = start
        self._spared = {sparing: self._hottest(1 - share) for sparing, share in _SPARING.items()}
        self._listings: dict[Variant, Listings] = {}
        files = [file for file in project.files if self._can_change(file)]
        self.populations = dict(zip(files, project.in_parallel(self._populate, files), strict=True))

    @property
    def is_done(self) -> bool:
        populations = self.populations.values()
        share = _SHARE_FOR_SEEDS if any(population.seeds for population in populations) else _SHARE
        return self.clock.share_used > share or all(population.is_done for population in populations)

    def _can_change(self, file: File) -> bool:
        functions = self._start.listings[file.lead].functions.values()
        is_optimised = self.project.level or file.lead.level not in ("-O0", "-Og")
        is_live = any(not self.project.is_dead(function.name) for function in functions)
        return bool(
            self.project.meter and is_optimised and is_live and not any(map(self.project.is_excluded, functions))
        )

    def _hottest(self, share: float) -> dict[File, set[str]]:
        """The source functions that do this share of the work, inlined ones too."""
        works = [
            (w.weighted, file, name)
            for file in self.project.files
            for name, w in file.work(self._start.profile).items()
        ]
        left, found = share * sum(work for work, *_ in works), {file: set[str]() for file in self.project.files}
        for work, file, name in sorted(works, key=lambda entry: -entry[0]):
            function = self._start.listings[file.lead].functions.get(name)
            if left > 0 or share == 1:
                found[file].update(map(source_name, (name, *(function.inlined if function else ()))))
            left -= work
        return found

    def _populate(self, file: File) -> Population:
        listings = {step: self._start.listings[step] for step in file.steps}
        work = self.work_of(file, self._start.profile) if file.work(self._start.profile) else None
        base = Variant(Order(), self._sized(file.lead, listings[file.lead])[1], work=work)
        self._listings[base] = listings
        is_small = self.project.level or file.lead.level in ("-Os", "-Oz")
        sparings = {frozenset(self._spared[name][file]): name for name in reversed(_SPARING)}
        ordered = sorted(sparings.values(), key=lambda name: name != _FOR_SPEED)
        seeds = [] if self.project.settings.reorder_only or is_small else [Order(early_options=(s,)) for s in ordered]
        return Population(base, self.market, self.rng(file.name), seeds)

    def file_order(self, file: File, order: Order) -> FileOrder:
        """With the options after inlining that its functions will most likely get, so that it is judged fairly."""
        words = order.early_options or ()
        sparing = next((word for word in words if word in _SPARING), None)
        if sparing is None:
            return FileOrder(order)
        others = tuple(word for word in words if word != sparing)
        spared, fast = self._spared[sparing][file], self._spared["all-that-run"][file]
        functions = {name: Order(early_options=others if name in spared else None, options=()) for name in sorted(fast)}
        return FileOrder(
            order.changed(early_options=("-Os", *others), options=("-Oz",)), functions, dict.fromkeys(fast, ("*",))
        )

    def compile_round(self, probes: Mapping[File, Variant] | None) -> tuple[Listings, dict[File, Variant]]:
        if probes is None:
            jobs = [
                (file, proposal)
                for file, population in self.populations.items()
                if not population.is_done and (population.seeds or self.clock.share_used < _SHARE)
                for proposal in population.propose(self.breeder, 1 if population.seeds else self.project.settings.jobs)
            ]
            for job, result in zip(jobs, self.project.in_parallel(lambda job: self._attempt(*job), jobs), strict=True):
                if result:
                    self._add(job[0], job[1], *result)
            probes = {file: population.probe() for file, population in self.populations.items()}
            probes = {file: probe for file, probe in probes.items() if probe is not self.populations[file].chosen}
        kept = {v for population in self.populations.values() for v in (population.base, *population.variants.values())}
        kept.update(probes.values())
        self._listings = {variant: listings for variant, listings in self._listings.items() if variant in kept}
        return self.listings(probes), dict(probes)

    def listings(self, instead: Mapping[File, Variant]) -> dict[Step, Listing]:
        found = dict(self._start.listings)
        for file, population in self.populations.items():
            found.update(self._listings[instead.get(file, population.chosen)])
        return found

    def _attempt(self, file: File, proposal: Proposal) -> tuple[Listings, str, int] | None:
        project, order = self.project, self.file_order(file, proposal.order)
        if self.clock.share_used > (_SHARE if proposal.edits else 0.9):
            return None
        try:
            listings = {step: project.compile(file, step, order, project.search_flags) for step in file.steps}
            return listings, *self._sized(file.lead, listings[file.lead])
        except EvaluationError:
            return None

    def _add(self, file: File, proposal: Proposal, listings: Listings, code: str, size: int) -> None:
        population = self.populations[file]
        self.evaluations += 1
        self.breeder.credit(proposal.edits, size < proposal.parent.size and not population.is_run)
        if variant := population.add(proposal, code, size):
            self._listings[variant] = listings

    def _sized(self, step: Step, listing: Listing) -> tuple[str, int]:
        elf = step.unit.assemble(listing.text)
        size = sizes_of(elf).flash
        if self.project.linked_functions:
            dead = set(filter(self.project.is_dead, self._start.listings[step].functions))
            size -= sum(symbol.size for symbol in function_symbols(elf) if symbol.name in dead) if dead else 0
        return digest([elf]), size

    def work_of(self, part: File, profile: Profile) -> Work:
        return total_work(part.work(profile).values())

    def orders(self) -> dict[File, FileOrder]:
        return {file: self.file_order(file, population.chosen.order) for file, population in self.populations.items()}
