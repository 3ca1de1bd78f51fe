"""Where the cycles go: by source line, and within the hottest blocks (docs/tune-report.md)."""

import ctypes
import re
from collections import Counter, defaultdict

import numpy as np

from hls_service.hls import timing
from hls_service.hls.calls import Role
from hls_service.hls.circuit import Circuit
from hls_service.hls.interpreter.run import Run
from hls_service.hls.profile_results import MEMORY, BlockSchedule, FunctionLines, Operation, Place, Profile, Stack
from hls_service.jit import Array, Row
from hls_service.llvm import capi
from hls_service.llvm.ir import IR, Kind, Op
from hls_service.llvm.module import Context, name_of, read_string
from hls_service.llvm.source import function_name, readable

_HOTTEST = 4


def make_profile(context: Context, circuit: Circuit, run: Run) -> Profile:
    ir, lines, cycles = circuit.ir, _Lines(context), circuit.block_cycles(run)
    functions: dict[int, FunctionLines] = {}
    for block in np.flatnonzero(cycles).tolist():
        if (number := int(ir.blocks["function"][block])) not in functions:
            functions[number] = FunctionLines(_name(ir, number), defaultdict(float), Counter())
        _add_block(functions[number], circuit, run, block, lines.of_block(ir, block))
    hottest = [block for block in np.argsort(-cycles, kind="stable")[:_HOTTEST].tolist() if cycles[block]]
    schedules = [
        BlockSchedule(
            functions[ir.blocks["function"][block]].name,
            int(circuit.schedule.states[block]),
            int(run.tallies["executions"][block]),
            int(cycles[block]),
            _operations(circuit, block, lines.of_block(ir, block)),
        )
        for block in hottest
    ]
    return Profile(int(cycles.sum()), functions, schedules)


class _Lines:
    """Reads each location once: unrolling gives thousands of instructions the same."""

    def __init__(self, context: Context) -> None:
        self._kind = capi.GetMDKindIDInContext(context.ref, b"dbg", 3)
        self._stacks: dict[int, Stack] = {0: ()}

    def of_block(self, ir: IR, block: int) -> list[Stack]:
        """An instruction that passes have left without a line takes the next one's, or else the block's last."""
        refs = ir.values["ref"][_span(ir, block)].tolist()
        stacks = [self._stack(capi.GetMetadata(ref, self._kind)) if capi.GetDebugLocLine(ref) else () for ref in refs]
        following = next(filter(None, reversed(stacks)), ())
        for at in reversed(range(len(stacks))):
            stacks[at] = following = stacks[at] or following
        return stacks

    def _stack(self, node: int) -> Stack:
        if node not in self._stacks:
            location, operands = capi.ValueAsMetadata(node), (ctypes.c_int64 * 2)()
            capi.GetMDNodeOperands(node, operands)  # its scope, and where it was inlined, if it was
            file, line = capi.DIScopeGetFile(capi.DILocationGetScope(location)), capi.DILocationGetLine(location)
            own = (Place(read_string(capi.DIFileGetFilename, file), line),) if file and line else ()
            self._stacks[node] = own + self._stack(operands[1])
        return self._stacks[node]


def _span(ir: IR, block: int) -> slice:
    return slice(ir.blocks["first"][block], ir.blocks["end"][block])


def _add_block(function: FunctionLines, circuit: Circuit, run: Run, block: int, stacks: list[Stack]) -> None:
    span, (executions, calls_made) = _span(circuit.ir, block), run.tallies[block].item()
    slots = circuit.schedule.slots[span]
    cycles = _states_of_each(slots, int(circuit.schedule.states[block])) * executions
    calls = np.flatnonzero(slots["role"] == Role.REAL).tolist()
    for at in calls:
        cycles[at] += calls_made / len(calls)
        function.calls[int(circuit.ir.values["detail"][span][at]), stacks[at]] += executions
    for stack, share in zip(stacks, cycles.tolist(), strict=True):
        if share:
            function.cycles[stack] += share


def _works(slots: Array) -> Array:
    return (slots["latency"] > 0) | (slots["delay"] > 0)


def _states_of_each(slots: Array, states: int) -> Array:
    """A state is split evenly among the operations at work in it. One in which none is belongs to the branch."""
    works, is_call = _works(slots), slots["role"] == Role.REAL
    states -= int(is_call.sum())  # each call adds one, which is its own
    starts = slots["start"][works]
    ends = starts + np.maximum(slots["latency"][works], 1)
    busy = np.cumsum(np.bincount(starts, minlength=states + 1) - np.bincount(ends, minlength=states + 1))[:states]
    so_far = np.concatenate([[0], np.cumsum(1 / np.maximum(busy, 1))])
    shares = is_call.astype(float)
    shares[works] += so_far[ends] - so_far[starts]
    shares[-1] += np.count_nonzero(busy == 0)
    return shares


def _operations(circuit: Circuit, block: int, stacks: list[Stack]) -> list[Operation]:
    ir, span = circuit.ir, _span(circuit.ir, block)
    slots, found = circuit.schedule.slots[span], []
    for at in np.flatnonzero(_works(slots)).tolist():
        value, slot = ir.values[span][at], slots[at]
        start, latency, unit = int(slot["start"]), int(slot["latency"]), _unit(int(slot["unit"]))
        found.append(Operation(_kind(value["op"]), _subject(ir, value), start, latency, unit, stacks[at]))
    return sorted(found, key=lambda operation: operation.start)


def _kind(op: int) -> str:
    return "address" if op == Op.GEP else Op(op).name.lower()


def _unit(number: int) -> str:
    """The reverse of `timing.shared_unit`."""
    if number == timing.NO_UNIT:
        return ""
    return MEMORY if number == timing.MEMORY else f"{_kind(number & 255)} {number >> 8}"


def _subject(ir: IR, value: Row) -> str:
    def operand(user: Row, position: int) -> Row:
        return ir.values[ir.operands["value"][user["first"] + position]]

    op = value["op"]
    if op == Op.CALL:
        return _name(ir, value["detail"])
    if op in (Op.LOAD, Op.STORE, Op.GEP):
        base = operand(value, int(op == Op.STORE))
        while base["op"] == Op.GEP:
            base = operand(base, 0)
        return _variable(name_of(int(base["ref"]))) if base["op"] == Op.GLOBAL else ""
    typed = operand(value, 0) if op in (Op.ICMP, Op.FCMP) else value
    return {Kind.INTEGER: f"i{typed['bits']}", Kind.FLOAT: f"f{typed['bits']}"}.get(typed["kind"], "")


def _variable(symbol: str) -> str:
    """Without the function that a static one is in, or the number that passes give to a piece of it."""
    return re.split(r"::|\.", readable(re.sub(r"(\.\d+)+$", "", symbol)))[-1]


def _name(ir: IR, function: int) -> str:
    return readable(function_name(ir, function))
