"""Which stores can reach each load of a function. A variable is whatever an address is based on."""

from typing import NamedTuple

import numpy as np

from hls_service.jit import Array, Row, jit, table
from hls_service.llvm.ir import IR, Op, operand, ways_out

LINK = table("load", "store")
# A store that is the last to its variable in its block, or a load that comes before the first.
_ACCESS = table("index", "variable", "block")
# Sets of up to 64 of those stores.
_FLOW = table("made", "killed", "entering")
_VARIABLE = table("latest", "stores")
_MAX_STEPS = 64


class Scratch(NamedTuple):
    stores: Array
    loads: Array
    flows: Array
    variables: Array


def scratch_for(ir: IR) -> Scratch:
    count = len(ir.values)
    accesses = np.empty(2 * count, _ACCESS)
    return Scratch(accesses[:count], accesses[count:], np.empty(len(ir.blocks), _FLOW), np.zeros(count, _VARIABLE))


@jit
def link_loads(ir: IR, function: Row, s: Scratch, links: Array) -> int:
    """Fill `links` and return their number. Those that find no room are only counted."""
    count = stores = loads = 0
    for number in range(function.first_block, function.end_block):
        block, first_store = ir.blocks[number], stores
        for index in range(block.first, block.end):
            value = ir.values[index]
            if value.op != Op.LOAD and value.op != Op.STORE:
                continue
            variable = _variable(ir, operand(ir.operands, value, value.count - 1))
            latest = s.variables[variable].latest
            is_stored_here = first_store <= latest < stores and s.stores[latest].variable == variable
            if value.op == Op.LOAD and is_stored_here:
                count = _link(links, count, index, s.stores[latest].index)
            elif value.op == Op.LOAD:
                loads = _record(s.loads, loads, index, variable, number)
            elif is_stored_here:
                s.stores[latest].index = index
            else:
                s.variables[variable].latest = stores
                stores = _record(s.stores, stores, index, variable, number)
    for first in range(0, stores, 64):
        count = _link_across_blocks(ir, function, s, first, stores, loads, links, count)
    return count


@jit
def _variable(ir: IR, pointer: int) -> int:
    for _ in range(_MAX_STEPS):
        value = ir.values[pointer]
        if value.op != Op.GEP and value.op != Op.BITCAST:
            break
        pointer = operand(ir.operands, value, 0)
    return pointer


@jit
def _record(accesses: Array, count: int, index: int, variable: int, block: int) -> int:
    accesses[count].index, accesses[count].variable, accesses[count].block = index, variable, block
    return count + 1


@jit
def _link(links: Array, count: int, load: int, store: int) -> int:
    if count < len(links):
        links[count].load, links[count].store = load, store
    return count + 1


@jit
def _link_across_blocks(
    ir: IR, function: Row, s: Scratch, first: int, stores: int, loads: int, links: Array, count: int
) -> int:
    """Reaching definitions for the 64 stores from `first` on, with a set in one word."""
    batch = s.stores[first : min(first + 64, stores)]
    for flow in s.flows[function.first_block : function.end_block]:
        flow.made = flow.killed = flow.entering = 0
    for bit, store in enumerate(batch):
        s.variables[store.variable].stores |= 1 << bit
        s.flows[store.block].made |= 1 << bit
    for store in s.stores[:stores]:
        s.flows[store.block].killed |= s.variables[store.variable].stores
    _spread(ir, function, s.flows)
    for load in s.loads[:loads]:
        reaching, bit = s.flows[load.block].entering & s.variables[load.variable].stores, 0
        while reaching:
            if reaching & 1 << bit:
                count, reaching = _link(links, count, load.index, batch[bit].index), reaching ^ 1 << bit
            bit += 1
    for store in batch:
        s.variables[store.variable].stores = 0
    return count


@jit
def _spread(ir: IR, function: Row, flows: Array) -> None:
    changed = True
    while changed:
        changed = False
        for number in range(function.first_block, function.end_block):
            leaving = flows[number].made | (flows[number].entering & ~flows[number].killed)
            terminator = ir.values[ir.blocks[number].end - 1]
            for position in range(ways_out(terminator)):
                target = ir.operands[terminator.first + position].extra
                changed |= target <= number and leaving & ~flows[target].entering != 0
                flows[target].entering |= leaving
