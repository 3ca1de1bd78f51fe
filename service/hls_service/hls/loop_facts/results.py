"""What the observation `Loops` answers. Clients import this, so it imports nothing heavy."""

from typing import NamedTuple


class Counting(NamedTuple):
    """What the compiler can know of the number of trips."""

    fixed_trips: int  # 0 unless it is a constant
    is_counted: bool  # it is known when the loop starts
    is_steady: bool  # it is the same in every trip of the loops around
    follows_counters: bool  # it depends on nothing but their counters
    starts_at_constant: bool


class Contents(NamedTuple):
    """Of the body, without inner loops unless it says so."""

    size: int  # instructions, with inner loops
    operations: int
    operands: int
    loads: int
    stores: int
    float_operations: int
    calls: int
    branches: int
    counter_branches: int  # those that complete unrolling would decide, other than the last
    periodic_branches: int  # those that a counter's low bits decide
    blocks: int
    exits: int
    inner_loops: int
    straightens: bool  # unrolled completely, it would be one block


class Dependences(NamedTuple):
    carried_values: int  # other than counters
    distance: int  # the fewest trips from a store to an access that may meet it, or 0 if there is none
    unknown_pairs: int  # of a store and an access that cannot be told apart


class Pace(NamedTuple):
    """The limits to overlapping trips, in states."""

    path: int  # the longest through one trip
    recurrence: float  # what each further trip adds to it
    ports: float  # how long a further trip keeps the memory busy
    units: int  # and the busiest shared unit
    seam: int  # how far the last block can overlap the next trip's first


class States(NamedTuple):
    own: int  # without inner loops
    header: int
    latch: int
    before: int  # of the block that leads in
    after: int  # of the one that follows


class Logic(NamedTuple):
    """The logic area of the body's parts."""

    control: int  # counters and the last test
    phis: int  # other values that go round
    known: int  # what complete unrolling would turn into constants
    wiring: int  # shifts and choices by those
    indices: int  # other sums of counters and outside values
    known_accesses: int
    table_reads: int  # of constants, at known places
    accesses: int
    shared: int  # operators fed straight by a port or unit, which synthesis merges among copies
    data: int
    inner: int  # inner loops
    multipliers: int  # the part of all these that is DSPs


class LoopFacts(NamedTuple):
    place: str
    parent: int  # the position of the loop around it, or -1
    depth: int  # 1 for an outermost loop
    is_fixed: bool  # by a pragma or a directive
    entries: int
    iterations: int  # in all
    cycles: int  # with inner loops, without called functions
    address_bits: int
    counting: Counting
    contents: Contents
    dependences: Dependences
    states: States
    pace: Pace
    known_pace: Pace  # if the counters were constants
    logic: Logic
