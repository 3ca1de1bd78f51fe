"""Exhaustive search: what each factor of a loop really costs."""

from typing import NamedTuple

from hls_gym.impact import impact
from hls_gym.unroll.actions import FACTORS, PREPARE, unrolling_actions
from hls_gym.unroll.sites import Site, find_sites
from hls_service.errors import EvaluationError
from hls_service.hls.program import Program
from hls_service.hls.results import Cost
from hls_service.service import Service

ALPHAS = (0.1, 0.5, 0.9)


class Example(NamedTuple):
    program: str  # its key
    site: Site
    costs: list[Cost]  # see `measure_factors`

    def impacts(self, alpha: float) -> list[float]:
        return [impact(self.costs[0], cost, alpha) for cost in self.costs]

    def label(self, alpha: float) -> int:
        """The index of the best factor, or of the smallest that is as good."""
        impacts = self.impacts(alpha)
        return impacts.index(max(impacts))


def label_loops(service: Service, program: Program) -> list[Example]:
    """Those that never run would only flatter the scores."""
    sites = [it for it in find_sites(service, program) if it.cycles and not it.hottest.is_fixed]
    return [Example(program.key, site, measure_factors(service, program, site.place)) for site in sites]


def measure_factors(service: Service, program: Program, place: str) -> list[Cost]:
    """In the order of `FACTORS`, up to the last that gives another circuit."""
    costs: list[Cost] = []
    for factor in FACTORS:
        try:
            cost = service.observe(program, unrolling_actions({place: factor}), "Cost", len(PREPARE), is_last=True)
        except EvaluationError:
            break
        # Either the loop is gone already, or the action has refused so much growth.
        if costs and cost in (costs[0], costs[-1]):
            break
        costs.append(cost)
    return costs
