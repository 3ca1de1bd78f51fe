"""One function as a module: a state machine and its datapath.

A step of the schedule is a state. A value is a wire in the state that makes it, and has a register, NAME_q, if a later
state needs it. Requests to what the functions share are zero in every other state, so they can be joined by `or`.
"""

from collections import defaultdict

from hls_service.errors import Unsynthesisable
from hls_service.hls import timing
from hls_service.hls.calls import Role
from hls_service.hls.synthesisable import located
from hls_service.hls.verilog.expressions import expression
from hls_service.hls.verilog.netlist import POINTER_BITS, Block, Function, Node
from hls_service.hls.verilog.shared import PRINTS, Shared, printed_width
from hls_service.hls.verilog.text import (
    Signal,
    bits_for,
    block,
    comment,
    constant,
    indented,
    instance,
    joined,
    literal,
    module_text,
    ones,
    unused,
)
from hls_service.llvm.ir import Op
from hls_service.llvm.source import line_of

Place = tuple[int, int]  # a block, and a step in it

EXIT_BITS = 32
_WIRING = (Op.TRUNC, Op.ZEXT, Op.SEXT, Op.PTRTOINT, Op.INTTOPTR, Op.BITCAST, Op.FREEZE, Op.EXTRACTVALUE)
_ENDS = (Op.RET, Op.BR, Op.SWITCH, Op.UNREACHABLE)


class FunctionModule:
    def __init__(self, function: Function, shared: Shared) -> None:
        self.function, self.name = function, shared.module_of(function.number)
        self.arguments = [Signal(f"arg{at}", node.width) for at, node in enumerate(function.arguments)]
        self.requests: dict[str, Signal] = {}
        self.answers: dict[str, Signal] = {}
        self._shared, self._netlist = shared, shared.netlist
        self._blocks = {it.number: it for it in function.blocks}
        self._labels = {number: f"B{at}" for at, number in enumerate(self._blocks)}
        self._signals = {node.number: it for node, it in zip(function.arguments, self.arguments, strict=True)}
        self._lasting = set(self._signals)  # the values whose signal holds until they are computed again
        self._copies: dict[int, Signal] = {}
        self._registers: list[Signal] = []
        self._datapath: list[str] = []
        self._timers: list[str] = []
        self._asks: dict[Place, list[str]] = defaultdict(list)
        self._updates: dict[Place, list[str]] = defaultdict(list)
        self._calls: dict[Place, Signal] = {}  # what each waits for
        for it in self._in_order_of_dominance():
            self._add_block(it)
        self._endings = {it.number: self._ending(it) for it in function.blocks}

    def _in_order_of_dominance(self) -> list[Block]:
        """Every value comes before its users, other than phis."""
        order, seen = [self.function.blocks[0]], {self.function.blocks[0].number}
        for it in order:  # which grows
            for target in it.nodes[-1].extras if it.nodes[-1].op != Op.RET else ():
                if target not in seen:
                    seen.add(target)
                    order.append(self._blocks[target])
        return order

    # Values.

    def _at(self, node: Node, place: Place) -> Signal:
        if self._shared.is_constant(node):
            return constant(self._shared.memory.value(node), node.width)
        signal = self._signals[node.number]
        if node.number in self._lasting or place == (node.block, node.ready):
            return signal
        if node.number not in self._copies:
            self._copies[node.number] = copy = self._register(f"{signal.name}_q", node.width)
            self._updates[node.block, node.ready].append(f"{copy.name} <= {signal};")
        return self._copies[node.number]

    def _register(self, name: str, width: int) -> Signal:
        self._registers.append(Signal(name, width))
        return self._registers[-1]

    def _name(self, node: Node) -> str:
        return f"{Op(node.op).name.lower()}{node.number - self.function.blocks[0].nodes[0].number}"

    def _hold(self, node: Node) -> Signal:
        self._lasting.add(node.number)
        return self._signals.setdefault(node.number, self._register(self._name(node), node.width))

    def _wire(self, node: Node, text: str) -> None:
        self._signals[node.number] = signal = Signal(self._name(node), node.width)
        self._datapath.append(f"{signal.declared('wire')} = {text};")

    def _ask(self, node: Node, name: str, width: int, text: str) -> None:
        self._ask_at((node.block, node.start), name, width, text)

    def _ask_at(self, place: Place, name: str, width: int, text: str) -> None:
        self.requests.setdefault(name, Signal(name, width))
        self._asks[place].append(f"{name} = {text};")

    def _answer(self, name: str, width: int) -> Signal:
        return self.answers.setdefault(name, Signal(name, width))

    # Instructions.

    def _add_block(self, it: Block) -> None:
        calls = [node.start for node in it.nodes if node.role == Role.REAL]
        line = None
        for node in it.nodes:
            length = len(self._datapath)
            if node.op == Op.PHI:
                self._hold(node)
            elif node.op == Op.CALL:
                self._add_call(node, it)
            elif node.op not in (Op.ALLOCA, *_ENDS):
                self._add_operation(node, any(node.start <= step < node.ready for step in calls))
            if len(self._datapath) > length and line != (line := line_of(node.ref) or line or "no line"):
                self._datapath.insert(length, comment(f"{self._labels[it.number]}, {line}"))

    def _add_operation(self, node: Node, spans_a_call: bool) -> None:
        place, used = (node.block, node.start), self._netlist.inputs(node)
        inputs = [self._at(it, place) for it in used]
        if node.unit == timing.MEMORY:
            self._add_access(node, inputs)
        elif node.unit:
            self._add_unit(node, inputs, spans_a_call)
        else:
            text = self._compare_floats(node, inputs) if node.op == Op.FCMP else expression(node, inputs)
            if node.latency:
                self._updates[place].append(f"{self._hold(node).name} <= {text};")
                return
            self._wire(node, text)
            if node.op in _WIRING and (used[0].number in self._lasting or inputs[0].is_constant):
                self._lasting.add(node.number)

    def _add_access(self, node: Node, inputs: list[Signal]) -> None:
        memory, port = self._shared.memory, f"port{self._shared.ports[node.number]}"
        self._ask(node, f"{port}_address", POINTER_BITS, str(inputs[-1]))
        if node.op == Op.LOAD:
            self._wire(node, self._answer(f"{port}_result", 8 * memory.width).bits(0, node.width))
        else:
            grains = self._netlist.moved(node).size // memory.grain
            self._ask(node, f"{port}_write", memory.banks, literal(ones(grains), memory.banks))
            self._ask(node, f"{port}_data", 8 * memory.width, inputs[0].resized(8 * memory.width))

    def _add_unit(self, node: Node, inputs: list[Signal], spans_a_call: bool) -> None:
        unit = self._shared.units[node.unit]
        for port, given in zip("ab", inputs, strict=False):
            self._ask(
                node, f"{unit.name}_{port}", unit.operand_width, given.resized(unit.operand_width, node.op == Op.SITOFP)
            )
        result = self._answer(f"{unit.name}_result", unit.result_width).bits(0, node.width)
        if not spans_a_call:
            self._wire(node, result)
            return
        # The unit does not stop while this function waits, so the result comes before its state does.
        timer, starts = (
            self._register(f"{self._name(node)}_due", node.latency),
            f"state == {self._state(node.block, node.start)}",
        )
        shifted = [timer.bits(0, node.latency - 1)] if node.latency > 1 else []
        self._timers.append(f"{timer.name} <= {joined([*shifted, starts])};")
        self._timers.append(f"if ({timer.bits(node.latency - 1, 1)}) {self._hold(node).name} <= {result};")

    def _compare_floats(self, node: Node, inputs: list[Signal]) -> str:
        name = self._name(node)
        ports: dict[str, object] = {"a": inputs[0], "b": inputs[1], "result": f"{name}_holds"}
        settings: dict[str, object] = {"WIDTH": inputs[0].width, "ORDERINGS": literal(node.detail, 4)}
        self._datapath += [f"wire {name}_holds;", *instance("hls_float_compare", f"{name}_unit", ports, settings)]
        return f"{name}_holds"

    def _add_call(self, node: Node, it: Block) -> None:
        place, used = (node.block, node.start), self._netlist.inputs(node)
        if node.role == Role.REAL:
            callee, name = self._netlist.functions[node.detail], f"call_{self._shared.names[node.detail]}"
            self._ask(node, f"{name}_go", 1, "1'd1")
            for at, (given, wanted) in enumerate(zip(used, callee.arguments, strict=False)):
                self._ask(node, f"{name}_arg{at}", wanted.width, self._at(given, place).resized(wanted.width))
            self._calls[place] = self._answer(f"{name}_done", 1)
            if node.width:
                result = self._answer(f"{name}_result", callee.result_width) if callee.result_width else constant(0, 1)
                self._wire(node, result.resized(node.width))
        elif node.role in PRINTS:
            self._add_print(node)
        elif node.role == Role.EXIT:
            code = self._at(used[0], (it.number, it.last)) if used else constant(0, 1)
            self._ask_at((it.number, it.last), "exits", 1, "1'd1")
            self._ask_at((it.number, it.last), "exit_code", EXIT_BITS, code.resized(EXIT_BITS))
        elif node.role == Role.ABORT:
            self._ask_at((it.number, it.last), "aborts", 1, "1'd1")
        if node.width and node.role != Role.REAL and self._netlist.ir.values["uses"][node.number]:
            if node.role in (Role.PRINTF, Role.PUTS):
                reason = "a circuit cannot know how much its host prints. Do not use the result of printf or puts."
                raise Unsynthesisable(located(self._netlist.ir, [node.number], reason))
            letter = self._at(used[0], place) if node.role == Role.PUTCHAR else constant(0, node.width)
            self._wire(node, f"{letter.resized(node.width)} & {literal(0xFF, node.width)}")

    def _add_print(self, node: Node) -> None:
        shared, place = self._shared, (node.block, node.start)
        if node is shared.prints[place][-1].call:
            self._ask(node, "print_site", shared.site_width, literal(shared.sites[place], shared.site_width))
            if values := shared.printed(shared.prints[place]):
                parts = [self._at(value, place).bits(0, printed_width(value)) for value in reversed(values)]
                spare = shared.print_width - sum(map(printed_width, values))
                self._ask(node, "print_data", shared.print_width, joined([literal(0, spare)] * bool(spare) + parts))

    # Control.

    def _state(self, number: int, step: int) -> str:
        return f"{self._labels[number]}_{step}"

    def _ending(self, it: Block) -> list[str]:
        end, place = it.nodes[-1], (it.number, it.last)
        if end.op == Op.UNREACHABLE:
            return ["state <= IDLE;"]
        if end.op == Op.RET:
            results = [f"result <= {self._at(value, place)};" for value in self._netlist.inputs(end) if value.width]
            return [*results, "done <= 1'd1;", "state <= IDLE;"]
        ways = [self._edge(place, target) for target in end.extras]
        if len(ways) == 1:
            return ways[0]
        tested, *cases = self._netlist.inputs(end)
        if end.op == Op.BR:
            return [*block(f"if ({self._at(tested, place)})", ways[0]), *block("else", ways[1])]
        arms = [block(f"{self._at(case, place)}:", way) for case, way in zip(cases, ways[1:], strict=True)]
        lines = (line for arm in (*arms, block("default:", ways[0])) for line in arm)
        return [f"case ({self._at(tested, place)})", *indented(lines), "endcase"]

    def _edge(self, place: Place, target: int) -> list[str]:
        lines = []
        for phi in self._blocks[target].nodes:
            if phi.op != Op.PHI:
                break
            given = self._netlist.nodes[phi.operands[phi.extras.index(place[0])]]
            if given is not phi:
                lines.append(f"{self._signals[phi.number].name} <= {self._at(given, place)};")
        return [*lines, f"state <= {self._state(target, 0)};"]

    def _transitions(self) -> dict[str, list[str]]:
        """What each state does at the clock's edge."""
        states = {"IDLE": [f"if (start) state <= {self._state(self.function.blocks[0].number, 0)};"]}
        for it in self.function.blocks:
            for step in range(it.last + 1):
                name, place = self._state(it.number, step), (it.number, step)
                onward = (
                    self._endings[it.number] if step == it.last else [f"state <= {self._state(it.number, step + 1)};"]
                )
                states[name] = [
                    *self._updates[place],
                    *([f"state <= {name}_CALL;"] if place in self._calls else onward),
                ]
                if place in self._calls:
                    states[f"{name}_CALL"] = [f"if ({self._calls[place]}) {onward[0]}"]
        return states

    def text(self) -> str:
        states = self._transitions()
        width, result = bits_for(len(states)), Signal("result", self.function.result_width)
        ports = ["input wire clk", "input wire reset", "input wire start", "output reg done"]
        ports += [it.declared("input wire") for it in self.arguments] + [result.declared("output reg")] * bool(
            result.width
        )
        ports += [it.declared("output reg") for it in self.requests.values()]
        ports += [it.declared("input wire") for it in self.answers.values()]
        codes = [f"{name} = {literal(code, width)}" for code, name in enumerate(states)]
        names = [f"localparam [{width - 1}:0] {', '.join(codes[at : at + 6])};" for at in range(0, len(codes), 6)]
        registers = [f"{it.declared('reg')};" for it in (Signal("state", width), *self._registers)]
        registers[0] = f'(* fsm_encoding = "one-hot" *) {registers[0]}'
        asks = {self._state(*place): self._asks[place] for place in sorted(self._asks)}
        requests = [f"{name} = {literal(0, it.width)};" for name, it in self.requests.items()] + _case(asks, ";")
        clocked = ["done <= 1'd0;", *self._timers, *_case(states, "state <= IDLE;")]
        clocked += block("if (reset)", ["state <= IDLE;", "done <= 1'd0;"])
        read = dict.fromkeys([*self._signals.values(), *self._registers, *self.answers.values()])
        sections = [names, registers, self._datapath, block("always @*", requests) if asks else []]
        about = [f"The function {self.function.name}, in {len(states) - 1:,} states. Bn_k is step k of block n."]
        return module_text(self.name, about, ports, [*sections, block("always @(posedge clk)", clocked), unused(read)])


def _case(arms: dict[str, list[str]], otherwise: str) -> list[str]:
    lines = [line for state, statements in arms.items() for line in block(f"{state}:", statements)]
    return ["case (state)", *indented([*lines, f"default: {otherwise}"]), "endcase"]
