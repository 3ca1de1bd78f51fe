"""A program's loops by source line. Inlining can leave several at one line, and they get one factor."""

from typing import NamedTuple

from hls_gym.unroll.actions import PREPARE, unrolling_actions
from hls_service.errors import InputError
from hls_service.hls.loop_facts.results import LoopFacts
from hls_service.hls.program import CompiledSource, Program
from hls_service.hls.results import Cost
from hls_service.service import Service


class Site(NamedTuple):
    place: str
    loops: list[LoopFacts]
    around: list[list[str]]  # for each, the places of the loops that it is in, from the inside out
    rolled: Cost  # of the whole circuit, with no loop unrolled

    @property
    def hottest(self) -> LoopFacts:
        return max(self.loops, key=lambda loop: loop.cycles)

    @property
    def cycles(self) -> int:
        return sum(loop.cycles for loop in self.loops)


def rolled_cost(service: Service, program: CompiledSource) -> Cost:
    return service.observe(program, unrolling_actions({}), "Cost", len(PREPARE), is_last=True)


def find_sites(service: Service, program: CompiledSource) -> list[Site]:
    """In program order. Of nested loops on one line, it takes the innermost, as the action `unroll` does."""
    if not isinstance(program, Program):
        raise InputError("unroll factors are predicted for the built-in back end only. Leave out --backend.")
    rolled = rolled_cost(service, program)
    actions = (*unrolling_actions({}), "loop-simplify")
    loops: list[LoopFacts] = service.observe(program, actions, "Loops", len(PREPARE), is_last=True)
    paths: list[list[int]] = []
    for loop in loops:
        paths.append([loop.parent, *paths[loop.parent]] if loop.parent >= 0 else [])
    hidden = {at for loop, path in zip(loops, paths, strict=True) for at in path if loops[at].place == loop.place}
    sites: dict[str, Site] = {}
    for position, loop in enumerate(loops):
        if loop.place and position not in hidden:
            site = sites.setdefault(loop.place, Site(loop.place, [], [], rolled))
            site.loops.append(loop)
            site.around.append([loops[at].place for at in paths[position]])
    return list(sites.values())
