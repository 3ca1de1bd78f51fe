"""What an HLS back end answers. Clients import this, so it imports nothing heavy."""

from collections.abc import Sequence
from typing import NamedTuple

from hls_service.errors import InputError, Miscompile

# Raised whenever the same IR would get another figure, so that stored results can say what they mean.
TIMING_MODEL_VERSION = 1
AREA_MODEL_VERSION = 2

LUTS_PER_DSP = 100
_LISTED_CALLS = 8


class Area(NamedTuple):
    luts: int
    registers: int
    dsps: int
    memory_bits: int

    @property
    def logic(self) -> int:
        """Everything but the memory, in LUTs. A register often sits beside a LUT that is in use anyway."""
        return self.luts + self.registers // 2 + LUTS_PER_DSP * self.dsps

    def as_dict(self) -> dict[str, int]:
        return {**self._asdict(), "logic": self.logic}


class Cost(NamedTuple):
    cycles: int
    estimate: Area | None  # only LegUp's IR can lack one
    period_ns: float = 0.0  # that the circuit is likely to reach on an ECP5; 0 for LegUp's

    @property
    def area(self) -> Area:
        if self.estimate is None:
            raise InputError("we cannot estimate the area of LegUp's IR for this program. Use the built-in back end.")
        return self.estimate


class BlockProfile(NamedTuple):
    states: int
    executions: int


class LoopProfile(NamedTuple):
    place: str  # the source line, or else the header's label
    depth: int  # 1 for an outermost loop
    iterations: int  # how often the header ran, in all
    cycles: int  # with inner loops, without called functions


class FunctionProfile(NamedTuple):
    symbol: str
    name: str
    calls: int
    cycles: int  # without called functions
    loops: list[LoopProfile]
    blocks: dict[str, BlockProfile]


class Report(NamedTuple):
    cost: Cost
    output: str
    exit_code: int
    functions: list[FunctionProfile]  # the costliest first
    warnings: list[str]
    call_cycles: Sequence[int] = ()  # of each call that a testbench made

    def blocks(self) -> dict[str, dict[str, dict[str, int]]]:
        """As {function: {block: {states, count}}}."""
        return {
            function.symbol: {
                name: {"states": states, "count": runs} for name, (states, runs) in function.blocks.items()
            }
            for function in self.functions
        }


def in_brief(call_cycles: Sequence[int]) -> str:
    if len(set(call_cycles)) == 1:
        return f"{call_cycles[0]:,}" + " each" * (len(call_cycles) > 1)
    if len(call_cycles) <= _LISTED_CALLS:
        return "; ".join(f"{count:,}" for count in call_cycles)
    return f"{min(call_cycles):,} to {max(call_cycles):,}, mean {sum(call_cycles) / len(call_cycles):,.1f}"


def require_same_behaviour(found: tuple[bytes, int], expected: tuple[bytes, int]) -> None:
    """Of two runs' output and exit value. The sign of a NaN depends on who computed it, and does not count."""
    if found != expected and len({(text.replace(b"-nan", b"nan"), code) for text, code in (found, expected)}) > 1:
        raise Miscompile(
            "the passes changed the program's output or exit value. Either LLVM is wrong, or the program "
            "has undefined behaviour, such as a signed overflow or an uninitialised variable."
        )
