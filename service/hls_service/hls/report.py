"""Where the cycles go: by function, loop and block."""

from collections import Counter

from hls_service.hls.circuit import Circuit
from hls_service.hls.interpreter.run import Run
from hls_service.hls.results import BlockProfile, FunctionProfile, LoopProfile, Report
from hls_service.hls.synthesisable import located
from hls_service.llvm.loops import Loop, find_loops
from hls_service.llvm.module import Context
from hls_service.llvm.source import block_names, function_name, place_of_loop, readable


def make_report(context: Context, circuit: Circuit, run: Run) -> Report:
    ir = circuit.ir
    cycles, states = circuit.block_cycles(run).tolist(), circuit.schedule.states.tolist()
    executions = run.tallies["executions"].tolist()
    functions = []
    for number, (value, *_, first, end) in enumerate(ir.functions.tolist()):
        if first == end or not circuit.live[value]:
            continue
        names = block_names(ir, number)
        loops = []
        nesting: Counter[int] = Counter()
        for loop in find_loops(ir, number):
            nesting.update(loop.blocks)
            place = place_of_loop(context, ir, loop) or f"%{names[loop.header - first]}"
            total = sum(cycles[block] for block in loop.blocks)
            loops.append((loop, LoopProfile(place, nesting[loop.header], executions[loop.header], total)))
        blocks = dict(zip(names, map(BlockProfile, states[first:end], executions[first:end]), strict=True))
        symbol, total = function_name(ir, number), sum(cycles[first:end])
        functions.append(FunctionProfile(symbol, readable(symbol), executions[first], total, _nested(loops), blocks))
    functions.sort(key=lambda function: -function.cycles)
    warnings = [located(ir, run.warning[1], run.warning[0])] if run.warning else []
    return Report(
        circuit.cost(run), run.output.decode(errors="replace"), run.exit_code, functions, warnings, run.call_cycles
    )


def _nested(loops: list[tuple[Loop, LoopProfile]]) -> list[LoopProfile]:
    """In program order, with each loop's inner loops right after it."""
    paths: dict[int, tuple[int, ...]] = {}
    for loop, _ in loops:
        paths.update(dict.fromkeys(loop.blocks, (*paths.get(loop.header, ()), loop.header)))
    return [profile for _, profile in sorted(loops, key=lambda pair: paths[pair[0].header])]
