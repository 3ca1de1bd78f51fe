"""Chooses the factors of all a program's loops."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from hls_gym.impact import DEFAULT_ALPHA, check_alpha
from hls_gym.unroll.estimate import estimate, mean_trips
from hls_gym.unroll.sites import Site, find_sites
from hls_service.hls.program import CompiledSource
from hls_service.service import Service

if TYPE_CHECKING:
    from hls_gym.unroll.model import Model


class Prediction(NamedTuple):
    place: str  # such as "fir.c:12"
    factor: int
    cycles_saved: int
    logic_added: int  # with the further copies of what is unrolled inside it
    impact: float
    depth: int  # 1 for an outermost loop
    trips: float  # for each entry, on average; 0 if it never ran
    cycles: int  # before unrolling; with inner loops, without called functions
    is_fixed: bool  # a Vitis pragma or directive has settled it, so its factor here is 1


def predict_factors(
    service: Service, program: CompiledSource, alpha: float = DEFAULT_ALPHA, model: Model | None = None
) -> list[Prediction]:
    """For every loop that has a source line, in program order. `alpha` is the weight of cycles against area.

    It runs -O3 once and the circuit twice. `unrolling_actions` makes a pass order of the factors.
    """
    alpha = check_alpha(alpha)
    from hls_gym.unroll.model import load_model  # which imports NumPy, as no command should at its start

    sites, model = find_sites(service, program), model or load_model()
    inside: dict[str, float] = defaultdict(float)  # the logic that unrolling has added within each place
    predictions = {}
    for site in sorted(sites, key=lambda site: -max(map(len, site.around))):
        predictions[site.place] = chosen = _predict(site, model, alpha, inside[site.place])
        for place in (place for places in site.around for place in places):
            inside[place] += chosen.logic_added / len(site.loops)
    return [predictions[site.place] for site in sites]


def _predict(site: Site, model: Model, alpha: float, inside: float) -> Prediction:
    from hls_gym.unroll.model import Effect, best_factor

    loop, is_fixed = site.hottest, any(it.is_fixed for it in site.loops)
    effects = {1: Effect(0, 0)}
    if site.cycles and not is_fixed:
        for factor, (saved, grown) in model.effects(site).items():
            effects[factor] = Effect(saved, grown + (factor > 1) * (estimate(loop, factor).copies - 1) * inside)
    effect = effects[factor := best_factor(site, effects, alpha)]
    expected = round(effect.saved), round(effect.grown), effect.impact(site, alpha)
    trips = mean_trips(loop) if site.cycles else 0
    return Prediction(site.place, factor, *expected, loop.depth, trips, site.cycles, is_fixed)
