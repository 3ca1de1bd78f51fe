"""Gathers the facts of every loop. A loop's entries are exact only after `loop-simplify`."""

from hls_service.hls.calls import Role
from hls_service.hls.circuit import Circuit
from hls_service.hls.interpreter.run import Run
from hls_service.hls.loop_facts.body import Body
from hls_service.hls.loop_facts.dependences import Memory, find_pace
from hls_service.hls.loop_facts.logic import Scales, split_logic
from hls_service.hls.loop_facts.results import Contents, LoopFacts, States
from hls_service.llvm.ir import Op
from hls_service.llvm.linear import LinearNodes
from hls_service.llvm.loops import find_loops, successors
from hls_service.llvm.module import Module
from hls_service.llvm.source import place_of_loop
from hls_service.llvm.transforms.editing import defined_functions, latch_branches
from hls_service.llvm.transforms.unrolling import is_fixed

_FLOAT_OPERATIONS = (Op.FADD, Op.FSUB, Op.FMUL, Op.FDIV, Op.FCMP)


def survey_loops(module: Module, circuit: Circuit, run: Run, clock_ns: float) -> list[LoopFacts]:
    """Each before those inside it. A loop with no source line has the place ""."""
    ir, scales, period = circuit.ir, Scales(circuit), round(1000 * clock_ns)
    executions, cycles = run.tallies["executions"].tolist(), circuit.block_cycles(run).tolist()
    positions = {body: position for position, body in enumerate(_bodies(circuit))}
    facts = []
    for body in positions:
        loop, memory, ways_in = body.loop, Memory(body), _ways_in(body)
        facts.append(
            LoopFacts(
                place_of_loop(module.context, ir, loop) or "",
                positions[body.parent] if body.parent else -1,
                len(body.around()) + 1,
                is_fixed(module, latch_branches(ir, loop)),
                min(sum(executions[block] for block in ways_in), executions[loop.header]),
                executions[loop.header],
                sum(cycles[block] for block in loop.blocks),
                scales.address_bits,
                body.counting(),
                _contents(body),
                memory.dependences(),
                _states(body, ways_in[0]),
                find_pace(memory, period),
                find_pace(Memory(body, body.known), period),
                split_logic(body, scales),
            )
        )
    return facts


def _bodies(circuit: Circuit) -> list[Body]:
    ir, nodes = circuit.ir, LinearNodes(circuit.ir)
    bodies = []
    for function in defined_functions(ir):
        loops = find_loops(ir, function) if circuit.live[ir.functions["value"][function]] else []
        innermost: dict[int, Body] = {}  # so far, of each block
        for loop in loops:
            inner = [it for it in loops if it is not loop and it.header in loop.blocks]
            bodies.append(Body(circuit, nodes, loop, inner, innermost.get(loop.header)))
            innermost.update(dict.fromkeys(loop.blocks, bodies[-1]))
    return bodies


def _ways_in(body: Body) -> list[int]:
    ir, loop = body.circuit.ir, body.loop
    if body.starts:  # a phi lists them
        return [block for block in body.nodes[next(iter(body.starts))].extras if block not in loop.blocks]
    blocks = range(*ir.functions[["first_block", "end_block"]][ir.blocks["function"][loop.header]].item())
    return [block for block in blocks if block not in loop.blocks and loop.header in successors(ir, block)]


def _contents(body: Body) -> Contents:
    nodes = body.nodes
    branches = [it for it in body.with_op(Op.BR, Op.SWITCH) if len(nodes[it].operands) > 1]
    return Contents(
        size=sum(len(nodes.in_block(block)) for block in body.loop.blocks),
        operations=len(body.values),
        operands=sum(len(nodes[it].operands) for it in body.values),
        loads=len(body.with_op(Op.LOAD)),
        stores=len(body.with_op(Op.STORE)),
        float_operations=len(body.with_op(*_FLOAT_OPERATIONS)),
        calls=int((body.circuit.schedule.slots["role"][body.values] == Role.REAL).sum()),
        branches=len(branches),
        counter_branches=sum(nodes[it].operands[0] in body.known and nodes[it].block != body.latch for it in branches),
        periodic_branches=sum(nodes[it].operands[0] in body.periodic for it in branches),
        blocks=len(body.blocks),
        exits=len(body.exits),
        inner_loops=len(body.inner),
        straightens=body.straightens,
    )


def _states(body: Body, way_in: int) -> States:
    states = body.circuit.schedule.states
    after = int(states[body.exits[-1][1]]) if body.exits else 0
    header, latch, before = states[[body.loop.header, body.latch, way_in]].tolist()
    return States(int(states[body.blocks].sum()), header, latch, before, after)
