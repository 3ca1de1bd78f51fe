"""Joins LegUp's schedule and the trace of a run into cycles."""

import re
from collections import Counter

from hls_service.errors import CompilerCrash
from hls_service.hls.results import BlockProfile, FunctionProfile

_SCHEDULE_LINE = re.compile(r"^\s*(?:Start Function: (\S+)|Basic Block: %?(.+?) Num States: (\d+))", re.MULTILINE)
# Each comes after a newline of its own, which is no part of the program's output.
_TRACE_LINE = re.compile(rb"\nTrack@<([^\n]*?)>(?::<%?([^\n]*)>)?\n")
_CALL = "Calling by "


def program_output(trace: bytes) -> bytes:
    return _TRACE_LINE.sub(b"", trace)


def profile(schedule: str, trace: bytes) -> list[FunctionProfile]:
    """A block costs its states each time that it runs, and a call one more cycle. The costliest come first."""
    events = Counter(match.groups() for match in _TRACE_LINE.finditer(trace))
    counts = {
        (function.decode(errors="replace"), (block or b"").decode(errors="replace")): n
        for (function, block), n in events.items()
    }
    blocks: dict[str, dict[str, BlockProfile]] = {}
    function = ""
    for start, block, states in _SCHEDULE_LINE.findall(schedule):
        function = start or function
        if block:
            blocks.setdefault(function, {})[block] = BlockProfile(int(states), counts.get((function, block), 0))
    traced = [(function, block) for function, block in counts if block]
    if not traced:
        raise CompilerCrash("LegUp's run of the program traced no block.")
    for function, block in traced:
        if block not in blocks.get(function, ()):
            raise CompilerCrash(f"LegUp's schedule lacks the block %{block} of {function}, which the program ran.")
    functions = []
    for name, own in blocks.items():
        cycles = sum(states * runs for states, runs in own.values()) + counts.get((_CALL + name, ""), 0)
        functions.append(FunctionProfile(name, name, next(iter(own.values())).executions, cycles, [], own))
    return sorted(functions, key=lambda function: -function.cycles)
