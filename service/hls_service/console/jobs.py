"""What a client can ask of a worker: to check one text, or to try many variants of it that were compiled together."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hls_service.console.compiling import compile_text
from hls_service.console.results import Case, Diagnostic, Failure, Judge, Outcome

if TYPE_CHECKING:
    from hls_service.console.process import Process

SWITCHES = "__variant"  # the global array of int by which a program chooses among its variants

# What has no value yet is in turn large, zero and negative.
_FILLERS = (0x5A, 0x00, 0xA5)
_FUEL_AFTER_ENDLESS = 200_000
_FIRST_CASES = 4  # a variant that does no better on this many failing cases is dropped


class Checked(NamedTuple):
    errors: list[Diagnostic]
    outcomes: list[Outcome]  # if there are no errors


@dataclass(frozen=True)
class Check:
    """Compiles a text and runs it on each input, with that input's fuel."""

    path: Path
    text: bytes
    inputs: Sequence[tuple[bytes, int]]

    def run(self) -> Checked:
        from hls_service.console.process import LinkError, Process

        bitcode, errors = compile_text(self.path, self.text)
        if errors:
            return Checked(errors, [])
        try:
            process = Process(self.path, bitcode)
        except LinkError as error:
            return Checked([error.diagnostic], [])
        watcher = cache(lambda: Process(self.path, bitcode, watches=True))
        outcomes, is_endless = list[Outcome](), False
        for text, fuel in self.inputs:
            if is_endless:  # once is enough to wait for the limit
                fuel = min(fuel, _FUEL_AFTER_ENDLESS + 8 * max(it.operations * (not it.failure) for it in outcomes))
            outcome = process.run(text, fuel, _FILLERS[0])
            if _depends_on_garbage(process, outcome, text, fuel):
                outcome = outcome._replace(failure=_first_garbage(watcher(), outcome, text, fuel))
            outcomes.append(outcome)
            is_endless |= outcome.operations > fuel
        return Checked([], outcomes)


def _depends_on_garbage(process: Process, first: Outcome, text: bytes, fuel: int) -> bool:
    from hls_service.hls.interpreter.bytecode import Stop

    for filler in _FILLERS[1:]:
        process.clear()
        stop, output, exit_code = process.go(text, min(fuel, _FUEL_AFTER_ENDLESS) if first.failure else fuel, filler)
        is_same = output == first.output and (bool(output) or exit_code == first.exit_code)
        if (stop == Stop.FINISHED) if first.failure else (stop != Stop.FINISHED or not is_same):
            return True
    return False


def _first_garbage(watcher: Process, outcome: Outcome, text: bytes, fuel: int) -> Failure:
    from hls_service.console.process import UNINITIALISED

    found = watcher.run(text, fuel, _FILLERS[-1]).failure or outcome.failure
    return found or Failure(max(outcome.lines, default=1), UNINITIALISED)


@dataclass(frozen=True)
class Screen:
    """Scores settings of a text's switches on each case. If the text does not compile, gives its errors."""

    path: Path
    text: bytes
    settings: Sequence[Mapping[int, int]]
    cases: Sequence[Case]  # whose `operations` are their fuel
    judge: Judge
    to_beat: Sequence[float]  # for each case
    seconds: float

    def run(self) -> tuple[list[Diagnostic], list[list[float] | None]]:
        """A setting has no scores unless it does better in all, and on one of the first cases that leave room."""
        from hls_service.hls.interpreter.bytecode import Stop

        process = _build(self.path, self.text)
        if isinstance(process, list):
            return process, []
        switches, end = process.integers(SWITCHES), time.monotonic() + self.seconds
        order = sorted(range(len(self.cases)), key=lambda at: self.to_beat[at] == 1)
        first = min(_FIRST_CASES, sum(it < 1 for it in self.to_beat))
        to_gain = sum(1 - self.to_beat[at] for at in order)
        closeness = lru_cache(4096)(lambda at, *result: self.judge.closeness(self.cases[at], *result))

        def try_setting(setting: Mapping[int, int]) -> list[float] | None:
            scores, has_gained, lost = [0.0] * len(order), False, 0.0
            for done, at in enumerate(order):
                if (done >= first and not has_gained) or time.monotonic() > end:
                    return None
                process.clear()
                for switch, variant in setting.items():
                    switches[switch] = variant
                stop, output, exit_code = process.go(self.cases[at].input, self.cases[at].operations, _FILLERS[0])
                if stop == Stop.OUT_OF_FUEL and not has_gained:
                    return None
                scores[at] = closeness(at, output, exit_code) if stop == Stop.FINISHED else 0.0
                has_gained |= scores[at] > self.to_beat[at]
                if (lost := lost + 1 - scores[at]) >= to_gain:
                    return None
            return scores

        return [], list(map(try_setting, self.settings))


@lru_cache(1)
def _build(path: Path, text: bytes) -> Process | list[Diagnostic]:
    from hls_service.console.process import Process

    bitcode, errors = compile_text(path, text)
    return errors or Process(path, bitcode, is_strict=False)
