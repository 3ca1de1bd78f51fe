"""Gives every cycle of a profile to one of the user's lines, or else to a function."""

from collections import defaultdict
from graphlib import TopologicalSorter

from hls_gym.tune_report.sources import Sources
from hls_service.hls.profile_results import Place, Profile

Owner = Place | str  # a line, or the name of a function whose cycles have none
_Shares = dict[Place | None, float]


def cycles_by_line(profile: Profile, sources: Sources) -> dict[Owner, int]:
    """They add up to the profile's total."""
    payers = _payers(profile, sources)
    found: dict[Owner, float] = defaultdict(float)
    for number, function in profile.functions.items():
        for stack, cycles in function.cycles.items():
            own = sources.place(stack)
            shares: _Shares = {own: 1.0} if own else payers[number]
            for place, share in shares.items():
                found[place or function.name] += share * cycles
    return _rounded(found, profile.cycles)


def _payers(profile: Profile, sources: Sources) -> dict[int, _Shares]:
    """Who pays for a function's cycles that have no line: if it is a library's, its callers, by their calls."""
    callers: dict[int, list[tuple[int, Place | None, int]]] = {number: [] for number in profile.functions}
    for number, function in profile.functions.items():
        for (callee, stack), count in function.calls.items():
            if callee in callers:  # else the program left by `exit` before the call
                callers[callee].append((number, sources.place(stack), count))
    payers: dict[int, _Shares] = {}
    graph = {number: [caller for caller, *_ in calls] for number, calls in callers.items()}
    for number in TopologicalSorter(graph).static_order():  # a circuit has no recursion
        total = sum(count for *_, count in callers[number])
        if not total or any(map(sources.place, profile.functions[number].cycles)):
            payers[number] = {None: 1.0}
            continue
        payers[number] = defaultdict(float)
        for caller, line, count in callers[number]:
            shares: _Shares = {line: 1.0} if line else payers[caller]
            for place, share in shares.items():
                payers[number][place] += share * count / total
    return payers


def _rounded(cycles: dict[Owner, float], total: int) -> dict[Owner, int]:
    """The largest remainders are rounded up, until the sum is right."""
    whole = {owner: int(figure) for owner, figure in cycles.items()}
    for owner in sorted(cycles, key=lambda owner: whole[owner] - cycles[owner])[: total - sum(whole.values())]:
        whole[owner] += 1
    return {owner: figure for owner, figure in whole.items() if figure}
