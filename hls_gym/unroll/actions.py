"""The passes around an unrolling. Predictions and labels are about the circuit that these give."""

from collections.abc import Mapping

from hls_service.llvm.own_actions import EVERYWHERE, as_place, own_action

FACTORS = (1, 2, 4, 8, 16, 32, 64)

PREPARE = ("sroa", "simplifycfg", own_action("unroll", EVERYWHERE, 1), "O3")
TIDY = ("divide-by-multiplying", "instcombine", "simplifycfg", "gvn", "adce")


def unrolling_actions(factors: Mapping[str, int]) -> tuple[str, ...]:
    """A whole pass order that unrolls the loops at these places, in this order, and no others.

    >>> unrolling_actions({"fir.c:12": 8, "fir.c:10": 1})[3:6]
    ('O3', 'unroll<fir.c:12;8>', 'divide-by-multiplying')
    """
    chosen = (own_action("unroll", as_place(place), factor) for place, factor in factors.items() if factor > 1)
    return (*PREPARE, *chosen, *TIDY)
