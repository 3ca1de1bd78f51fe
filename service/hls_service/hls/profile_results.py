"""What the observation `Profile` answers. Clients import this, so it imports nothing heavy."""

from typing import NamedTuple

MEMORY = "memory"  # the unit of loads and stores, which has two ports


class Place(NamedTuple):
    file: str  # as the compiler was given it
    line: int


# An operation's line, then those of the calls that it was inlined through. Empty if it has no line.
Stack = tuple[Place, ...]


class Operation(NamedTuple):
    kind: str  # such as "load"
    subject: str  # the global that it accesses, the function that it calls, or else its type
    start: int  # the state, from 0
    latency: int
    unit: str  # what it takes turns on with other operations, if anything
    stack: Stack


class BlockSchedule(NamedTuple):
    function: str
    states: int
    executions: int
    cycles: int
    operations: list[Operation]  # by their start, without those that are only wires


class FunctionLines(NamedTuple):
    name: str
    cycles: dict[Stack, float]  # without called functions; a state that operations share makes fractions
    calls: dict[tuple[int, Stack], int]  # how often it called each function, by number, from each line


class Profile(NamedTuple):
    cycles: int
    functions: dict[int, FunctionLines]  # those that ran, by number
    hottest: list[BlockSchedule]  # the costliest first
