"""The tables that compare the methods, in Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import geometric_mean

from hls_gym.unroll.actions import PREPARE, unrolling_actions
from hls_gym.unroll.model import Model
from hls_gym.unroll.prediction import predict_factors
from hls_gym.unroll.sites import rolled_cost
from hls_gym.unroll.training.labels import ALPHAS, Example
from hls_gym.unroll.training.rivals import RIVALS, by_model
from hls_gym.unroll.training.scores import score
from hls_service.hls.program import Program
from hls_service.hls.results import Cost
from hls_service.service import Service


def compare(known: Sequence[Example], new: Sequence[Example], model: Model) -> Iterator[str]:
    """`model` must have learnt from `known` alone."""
    yield f"{len(new):,} loops of {len({it.program for it in new})} programs, after learning from {len(known):,}."
    yield from _header("score, error, share of the best impact")
    for name, method in {**RIVALS, "formula and boosted trees": by_model(model)}.items():
        yield _row(name, (score(new, method(known, new, alpha), alpha) for alpha in ALPHAS))
    worth = [([it for it in new if it.label(alpha)], alpha) for alpha in ALPHAS]
    scores = (f"{score(some, by_model(model)(known, some, alpha), alpha)} of {len(some)}" for some, alpha in worth)
    yield _row("the same, where the best factor is not 1", scores)


def compare_together(service: Service, programs: Sequence[Program], model: Model) -> Iterator[str]:
    """Each program's circuit with all its predicted factors at once."""
    costs = []
    for program in programs:
        chosen = [{it.place: it.factor for it in predict_factors(service, program, alpha, model)} for alpha in ALPHAS]
        unrolled = [service.observe(program, unrolling_actions(it), "Cost", len(PREPARE), True) for it in chosen]
        costs.append([rolled_cost(service, program), service.observe(program, ("O3",), "Cost", 0, True), *unrolled])
    rolled, plain, *by_alpha = zip(*costs, strict=True)
    yield from _header("speed-up, area")
    yield _row("against no unrolling", (_ratios(rolled, it) for it in by_alpha))
    yield _row("against -O3", (_ratios(plain, it) for it in by_alpha))


def _ratios(before: Sequence[Cost], after: Sequence[Cost]) -> str:
    pairs = list(zip(before, after, strict=True))
    faster = geometric_mean(old.cycles / new.cycles for old, new in pairs)
    return f"{faster:.2f}, {geometric_mean(new.area.logic / old.area.logic for old, new in pairs):.2f}"


def _header(title: str) -> list[str]:
    return ["", _row(title, (f"alpha {alpha}" for alpha in ALPHAS)), "|---" * (len(ALPHAS) + 1) + "|"]


def _row(label: str, cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(str, (label, *cells)))} |"
