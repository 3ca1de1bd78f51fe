"""IR2Vec (VenkataKeerthy et al., 2020), up to the vocabulary.

An instruction is 1.0 x its opcode + 0.5 x its type + 0.2 x the sum of its arguments, and a function is the sum of
its instructions. That is linear in the vocabulary, so we work out only how much of each entity's vector a function
holds. No 300-wide vector is touched until the client multiplies by the vocabulary, once.

In the flow-aware form an argument is the sum of the definitions that reach it: x = b + 0.2 A x. Summed over the
function, each instruction then counts w times, where w = 1 + 0.2 A'w has one number an instruction.
"""

import numpy as np

from hls_service.jit import Array, Row, entry, jit
from hls_service.llvm.definitions import LINK, Scratch, link_loads, scratch_for
from hls_service.llvm.ir import IR, NOTHING, Kind, Op, operand, ways_out
from hls_service.llvm.names import ENTITIES, OPCODES, RELATIONS, TYPES

TYPE_WEIGHT, ARGUMENT_WEIGHT = 0.5, 0.2

_FIRST_TYPE = len(OPCODES)
_VARIABLE, _CONSTANT, _POINTER, _FUNCTION, _LABEL = range(_FIRST_TYPE + len(TYPES), len(ENTITIES))
_HAS_TYPE, _IS_FOLLOWED_BY, _HAS_ARGUMENT, *_ = range(len(RELATIONS))
_ENTITY_OF = np.full(Op.ARGUMENT, ENTITIES.index("PtrToInt"))  # `ptrtoaddr` is the one newer opcode
_ENTITY_OF[list(OPCODES.values())] = range(len(OPCODES))

_EDGE = np.dtype([("user", np.int64), ("definition", np.int64), ("weight", np.float64)])
_TOLERANCE, _MAX_ROUNDS = 1e-6, 100
_MAX_DEFINITIONS = 4  # at full weight


def entity_weights(ir: IR, follows_flow: bool) -> Array:
    """For each function, how much of each entity's vector it holds."""
    weights = np.zeros((len(ir.functions), len(ENTITIES)))
    count, room = len(ir.values), 2 * len(ir.values)
    scratch, times = scratch_for(ir), np.empty((3, count))
    while needed := _weigh(
        ir, follows_flow, scratch, np.empty(room, LINK), np.empty(room + len(ir.operands), _EDGE), times, weights
    ):
        room = 2 * needed
    return weights


def count_triples(ir: IR) -> Array:
    """How often each (opcode, relation, entity) holds: what a vocabulary is trained on."""
    counts = np.zeros((len(OPCODES), len(RELATIONS), len(ENTITIES)), np.int64)
    _count_triples(ir, counts)
    return counts


@entry
def _count_triples(ir: IR, counts: Array) -> None:
    for block in ir.blocks:
        for index in range(block.first, block.end):
            value = ir.values[index]
            of_opcode, position = counts[_ENTITY_OF[value.op]], _HAS_ARGUMENT
            of_opcode[_HAS_TYPE, _FIRST_TYPE + value.kind] += 1
            if index + 1 < ir.functions[block.function].end:
                of_opcode[_IS_FOLLOWED_BY, _ENTITY_OF[ir.values[index + 1].op]] += 1
            for number in range(value.count + ways_out(value)):
                used = operand(ir.operands, value, number) if number < value.count else NOTHING
                if (used != NOTHING or number >= value.count) and position < len(of_opcode):
                    of_opcode[position, _LABEL if used == NOTHING else _argument_entity(ir.values[used])] += 1
                    position += 1


@jit
def _argument_entity(used: Row) -> int:
    if used.op == Op.FUNCTION:
        return _FUNCTION
    if used.kind == Kind.POINTER:
        return _POINTER
    return _VARIABLE if used.block >= 0 or used.op == Op.ARGUMENT else _CONSTANT


@entry
def _weigh(
    ir: IR, follows_flow: bool, scratch: Scratch, links: Array, edges: Array, work: Array, weights: Array
) -> int:
    """Returns 0, or the room that `links` needs."""
    times, is_reached = work[0], work[1]
    for number, function in enumerate(ir.functions):
        first, row = function.first + function.arguments, weights[number]
        for index in range(first, function.end):
            times[index], is_reached[index] = 1, 0
        if follows_flow:
            count = link_loads(ir, function, scratch, links)
            if count > len(links):
                return count
            count = _collect_edges(ir, first, function.end, links[:count], is_reached, edges)
            _damp(edges[:count], first, function.end, work[2])
            _solve(edges[:count], first, function.end, times, work[2])
        for entity in range(len(row)):
            row[entity] = 0
        for index in range(first, function.end):
            _add_instruction(ir, ir.values[index], follows_flow, is_reached[index] != 0, times[index], row)
    return 0


@jit
def _collect_edges(ir: IR, first: int, end: int, links: Array, is_reached: Array, edges: Array) -> int:
    """Every pair of an instruction and a definition among its arguments."""
    count = 0
    for link in links:
        is_reached[link.load] = 1
        count = _add_edge(edges, count, link.load, link.store)
    for index in range(end - 1, first - 1, -1):
        value = ir.values[index]
        for position in range(value.count):
            used = operand(ir.operands, value, position)
            # The stores that reach a load stand for its variable, but not for the arithmetic of its address.
            if ir.values[used].block >= 0 and not (is_reached[index] and ir.values[used].op == Op.ALLOCA):
                count = _add_edge(edges, count, index, used)
    return count


@jit
def _add_edge(edges: Array, count: int, user: int, definition: int) -> int:
    edges[count].user, edges[count].definition, edges[count].weight = user, definition, ARGUMENT_WEIGHT
    return count + 1


@jit
def _solve(edges: Array, first: int, end: int, times: Array, following: Array) -> None:
    """Iterate w = 1 + 0.2 A'w."""
    for _ in range(_MAX_ROUNDS):
        for index in range(first, end):
            following[index] = 1
        for edge in edges:
            following[np.uint64(edge.definition)] += edge.weight * times[np.uint64(edge.user)]
        has_settled = True
        for index in range(first, end):
            has_settled &= following[index] <= times[index] * (1 + _TOLERANCE)
            times[index] = following[index]
        if has_settled:
            return


@jit
def _damp(edges: Array, first: int, end: int, definitions: Array) -> None:
    """Make an instruction's definitions share less than a weight of 1, or vectors would grow exponentially."""
    for index in range(first, end):
        definitions[index] = 0
    for edge in edges:
        definitions[edge.user] += 1
    for edge in edges:
        edge.weight *= min(1.0, _MAX_DEFINITIONS / definitions[edge.user])


@jit
def _add_instruction(ir: IR, value: Row, follows_flow: bool, is_reached: bool, times: float, row: Array) -> None:
    row[_ENTITY_OF[value.op]] += times
    row[_FIRST_TYPE + value.kind] += TYPE_WEIGHT * times
    row[_LABEL] += ARGUMENT_WEIGHT * times * ways_out(value)
    for position in range(value.count):
        used = operand(ir.operands, value, position)
        has_definitions = follows_flow and (is_reached or ir.values[used].block >= 0)
        if used != NOTHING and not has_definitions:
            row[_argument_entity(ir.values[used])] += ARGUMENT_WEIGHT * times
