"""The second stage: the passes after inlining, chosen for each function."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor

from hls_gym.gcc.breeding import LEVELS, Breeder
from hls_gym.gcc.file_search import Start
from hls_gym.gcc.meters import Listings, Profile
from hls_gym.gcc.population import Market, Population, Proposal, Variant
from hls_gym.gcc.project import File, Project
from hls_gym.gcc.proposer import Goal, Proposer
from hls_gym.gcc.rounds import Clock, Rounds
from hls_service.errors import EvaluationError
from hls_service.gcc.listing import Function, source_name
from hls_service.gcc.orders import FileOrder, Order
from hls_service.gcc.sweep import Sweep, Trial
from hls_service.gcc.work import Work

Place = tuple[File, str]
_ROUNDS_WANTED = 25
_MOST_TRIALS = 8  # for a function in a round


class FunctionSearch(Rounds[Place]):
    """`files` has the first stage's orders, and `start` their code."""

    def __init__(
        self,
        project: Project,
        files: Mapping[File, FileOrder],
        start: Start,
        proposer: Proposer,
        trials: Executor,
        breeder: Breeder,
        market: Market,
        clock: Clock,
    ) -> None:
        super().__init__(project, breeder, market, clock)
        self._files, self._start, self._proposer, self._trials = files, start, proposer, trials
        self._rng = self.rng()
        self._listings = dict(start.listings)
        self._work = {file: file.work(start.profile) for file in project.files}
        self._open = {file: self._open_functions(file) for file in project.files}
        self._cold = {file: self._open[file].keys() - self._work[file].keys() for file in project.files}
        self._in_place: dict[Place, Variant] = {}
        self._known: dict[Place, dict[str, Trial]] = defaultdict(dict)
        self._count, self._wanted = 0, dict[Place, int]()  # trials in this round: on average, and for each

    def _open_functions(self, file: File) -> dict[str, Function]:
        project, functions = self.project, self._start.listings[file.lead].functions
        dead = set(filter(project.is_dead, project.baseline[file.lead].functions))
        return {name: f for name, f in functions.items() if name not in dead and not project.is_excluded(f)}

    @property
    def is_done(self) -> bool:
        return self._count > 0 and not any(map(self._is_active, self.project.files))

    def _is_active(self, file: File) -> bool:
        populations = [self.populations.get((file, name)) for name in self._open[file]]
        return any(population is None or not population.is_done for population in populations)

    def first_order(self, file: File, name: str) -> Order:
        """What the first stage gave it. One that never runs needs no trial to be made small."""
        project = self.project
        if project.meter and not project.settings.reorder_only and name in self._cold[file]:
            return Order(options=("-Oz",))
        order = self._files.get(file, FileOrder())
        own = order.functions.get(name) or order.functions.get(source_name(name)) or Order()
        return Order(options=(order.order.options if own.options is None else own.options) or None)

    def compile_round(self, probes: Mapping[Place, Variant] | None) -> tuple[Listings, dict[Place, Variant]]:
        project = self.project
        stale = {
            file for (file, name), p in self.populations.items() if self._in_place.get((file, name)) is not p.chosen
        }
        files = [f for f in project.files if f in stale or (self._is_active(f) if probes is None else self._work[f])]
        affordable = self.clock.left * project.settings.jobs / max(sum(file.seconds for file in files), 1e-3)
        self._count = min(max(round(affordable / _ROUNDS_WANTED), 2), _MOST_TRIALS)
        appetites = {place: population.appetite for place, population in self.populations.items()}
        scale = self._count * sum(map(bool, appetites.values())) / max(sum(appetites.values()), 1e-9)
        self._wanted = {p: int(min(scale * a, 3 * self._count) + self._rng.random()) for p, a in appetites.items()}
        found = project.in_parallel(lambda file: self._sweep(file, probes), files)
        return self._listings, {place: probe for part in found for place, probe in part.items()}

    def _sweep(self, file: File, given: Mapping[Place, Variant] | None) -> dict[Place, Variant]:
        project, used, orders = self.project, dict[Place, Variant](), dict[str, Order]()
        if not self.clock.left:
            return {}
        early = self._early_part(file)
        try:
            with Sweep(
                file.lead.unit, project.plugin, project.pipeline, early.lines(project.pipeline), project.search_flags
            ) as sweep:
                for name in sweep:
                    place = file, name
                    if not self.clock.left and not (self._work[file] and used):
                        return {}  # nothing of it is waiting to be run
                    if given is None and name in self._open[file] and self.clock.left:
                        self._visit(sweep, place)
                    if population := self.populations.get(place):
                        used[place] = population.probe() if given is None else given.get(place, population.chosen)
                    orders[name] = used[place].order if place in used else self.first_order(file, name)
                    sweep.go(orders[name])
                listings = {file.lead: sweep.listing()}
            for twin in file.steps[1:]:
                listings[twin] = project.compile(file, twin, self.file_order(file, orders), project.search_flags)
        except EvaluationError:  # an order that passed its trial has failed beside another callee
            if used:
                self.populations[place].reject(used.get(place, self.populations[place].base))
            return {}
        if self.clock.left:  # the rest never pause, as they have options of their own
            self._open[file] = {name: f for name, f in self._open[file].items() if (file, name) in used}
        self._listings.update(listings)
        self._in_place.update(used)
        return {
            place: variant for place, variant in used.items() if variant.work is None and self.populations[place].is_run
        }

    def _visit(self, sweep: Sweep, place: Place) -> None:
        file, name = place
        seconds, anchor, known = int(5 * file.seconds) + 5, None, self._known[place]
        if place not in self.populations:
            if not (anchor := sweep.attempt(order := self.first_order(file, name), seconds, known)):
                return
            base = Variant(order, anchor.size, guess=anchor.guessed_work, work=self._work[file].get(name))
            share = base.work.slowdown(Work(), self.market.whole) if base.work else 0.0
            settings, is_small = self.project.settings, self.project.level or file.lead.level in LEVELS
            keeps_speed = not is_small and (share > settings.max_slowdown / 4 or not self.project.meter)
            seeds = self._proposer.propose(sweep.describe(), Goal(settings.reorder_only, keeps_speed))
            self.populations[place] = Population(base, self.market, self.rng(file.name, name), seeds)
            self.populations[place].variants[anchor.code] = base
        population = self.populations[place]
        jobs, wanted = self.project.settings.jobs, self._wanted.get(place, self._count)
        for count in [jobs] * (wanted // jobs) + [wanted % jobs]:
            proposals = population.propose(self.breeder, count) if count and self.clock.left else []
            trials = list(self._trials.map(lambda proposal: sweep.attempt(proposal.order, seconds, known), proposals))
            is_new = any(trial and trial.code not in population.variants for trial in trials)
            if is_new and not anchor and not (anchor := sweep.attempt(population.chosen.order, seconds, known)):
                return
            # The callees' latest orders shift the sizes a little, so these count from the chosen one's.
            shift = population.chosen.size - anchor.size if anchor else 0
            chosen = population.chosen
            self._add(population, proposals, trials, shift)
            if anchor and population.chosen is not chosen:
                self.breeder.winners.append(population.chosen.order)
                anchor = anchor._replace(size=population.chosen.size - shift)

    def _add(
        self, population: Population, proposals: Sequence[Proposal], trials: Sequence[Trial | None], shift: int
    ) -> None:
        most = population.base.guess * (1 + self.project.settings.max_slowdown)
        for proposal, trial in zip(proposals, trials, strict=True):
            self.evaluations += 1
            variant = None
            if trial and (self.project.meter or trial.guessed_work <= most):
                variant = population.add(proposal, trial.code, trial.size + shift, trial.guessed_work)
            self.breeder.credit(
                proposal.edits, bool(variant and variant.size < proposal.parent.size and not population.is_run)
            )

    def work_of(self, part: Place, profile: Profile) -> Work:
        return part[0].work(profile).get(part[1], Work())

    def _early_part(self, file: File) -> FileOrder:
        order = self._files.get(file, FileOrder())
        functions = {name: own.changed(options=None) for name, own in order.functions.items()}
        return FileOrder(order.order.changed(options=None), functions)

    def file_order(self, file: File, late: Mapping[str, Order]) -> FileOrder:
        early = self._early_part(file)
        functions = dict(early.functions)
        for name, order in late.items():
            functions[name] = order.changed(early_options=functions.get(name, Order()).early_options)
        return FileOrder(early.order, functions)

    def chosen(self, file: File) -> dict[str, Order]:
        populations = {name: self.populations.get((file, name)) for name in self._start.listings[file.lead].functions}
        return {name: p.chosen.order if p else self.first_order(file, name) for name, p in populations.items()}
