"""The outermost module, which joins the functions to each other, to the units and to the memory."""

from collections import defaultdict

from hls_service.hls.verilog.function import EXIT_BITS, FunctionModule
from hls_service.hls.verilog.memory import PORTS, lane_bits, row_bits
from hls_service.hls.verilog.netlist import POINTER_BITS
from hls_service.hls.verilog.shared import Shared
from hls_service.hls.verilog.text import (
    Signal,
    block,
    comment,
    constant,
    identifier,
    instance,
    joined,
    literal,
    module_text,
    unique,
    unused,
)
from hls_service.llvm.ir import Kind


class TopModule:
    def __init__(self, shared: Shared, functions: list[FunctionModule], argument_names: list[str] | None) -> None:
        """`argument_names` is None for a whole program, which takes no arguments and has no memory outside."""
        self.name, self._shared, self._functions = f"{shared.prefix}_top", shared, functions
        top, taken = shared.netlist.top, set[str]()
        pairs = zip(argument_names or (), top.arguments, strict=False)
        self.arguments = [Signal(unique(f"arg_{identifier(name)}", taken), node.width) for name, node in pairs]
        self._requests: dict[str, list[Signal]] = defaultdict(list)  # from each function that makes it
        for function in functions:
            for name, request in function.requests.items():
                self._requests[name].append(Signal(f"from{functions.index(function)}_{name}", request.width))
        self._joined = {name: Signal(name, parts[0].width) for name, parts in self._requests.items()}
        self._answers = {
            name: Signal(name, it.width) for function in functions for name, it in function.answers.items()
        }
        self.result = Signal("result", top.result_width or EXIT_BITS * ("exits" in self._joined))
        self.ports = [port for port in PORTS if f"{port}_address" in self._joined]
        pointers = any(
            node.kind != Kind.FLOAT and node.bits >= 64 for node in top.arguments
        )  # or structs that hold one
        self.has_outside = argument_names is not None and bool(self.ports and (pointers or shared.memory.shared))
        self.inputs: list[Signal] = []
        self.outputs: list[Signal] = []
        self._wires: list[Signal] = []
        self._sections = [self._function(at, function) for at, function in enumerate(functions)]
        self._sections += [*self._units(), *self._memory(), self._ending(), self._printing()]

    def request(self, name: str, width: int) -> Signal:
        """Zero if no function makes it."""
        return self._joined.get(name) or constant(0, width)

    def _wire(self, name: str, width: int) -> Signal:
        """One that is declared with the others, and perhaps read by a function."""
        if name not in self._answers:
            self._wires.append(Signal(name, width))
        return self._answers.get(name) or self._wires[-1]

    def _output(self, name: str, width: int, text: object) -> str:
        self.outputs.append(Signal(name, width))
        return f"assign {name} = {text};"

    def _function(self, at: int, module: FunctionModule) -> list[str]:
        name, lines = (
            f"call_{self._shared.names[module.function.number]}",
            [comment(f"The function {module.function.name}.")],
        )
        start, arguments = Signal("start", 1), self.arguments or [constant(0, it.width) for it in module.arguments]
        if at:
            # Registers part the caller's logic from the callee's, and hold the arguments until it is done.
            start = Signal(f"{name}_start", 1)
            arguments = [Signal(f"{name}_held{n}", it.width) for n, it in enumerate(module.arguments)]
            go = self._joined[f"{name}_go"]
            taken = [f"{it.name} <= {self.request(f'{name}_arg{n}', it.width)};" for n, it in enumerate(arguments)]
            lines += [f"{it.declared('reg')};" for it in (start, *arguments)]
            clocked = [f"{start} <= {go} && !reset;", *(block(f"if ({go})", taken) if taken else [])]
            lines += block("always @(posedge clk)", clocked)
        ends = {"done": self._wire(f"{name}_done", 1)}
        ends |= {"result": self._wire(f"{name}_result", width)} if (width := module.function.result_width) else {}
        if not at:
            self._top_ends = ends
        halts = "".join(f" || {it}" for key, it in (("exits", "exited"), ("aborts", "failed")) if key in self._joined)
        ports: dict[str, object] = {"clk": "clk", "reset": f"reset{halts}", "start": start}
        ports |= {key: it.name for key, it in ends.items()}
        ports |= {port.name: given for port, given in zip(module.arguments, arguments, strict=True)}
        ports |= {key: f"from{at}_{key}" for key in module.requests} | {
            key: self._answers[key] for key in module.answers
        }
        return lines + instance(module.name, f"{name}_unit", ports)

    def _units(self) -> list[list[str]]:
        sections = []
        for unit in self._shared.units.values():
            operands = {port: self._joined[key] for port in "ab" if (key := f"{unit.name}_{port}") in self._joined}
            ports: dict[str, object] = {"clk": "clk", **operands, "result": f"{unit.name}_result"}
            sections.append(instance(unit.module, unit.name, ports, unit.parameters))
        return sections

    def _memory(self) -> list[list[str]]:
        memory, sections = self._shared.memory, []
        width, joints = 8 * memory.width, dict[str, object](clk="clk")
        for port in PORTS if self.ports else ():
            address, data = self.request(f"{port}_address", POINTER_BITS), self.request(f"{port}_data", width)
            write, lines = self.request(f"{port}_write", memory.banks), []
            inside = self._wire(f"{port}_inside", width) if memory.rows else constant(0, width)
            is_outside = self.has_outside and port in self.ports
            if memory.rows:
                joints[f"{port}_address"] = address.bits(
                    memory.grain.bit_length() - 1, row_bits(memory) + lane_bits(memory)
                )
                joints[f"{port}_write"] = (
                    f"{address.bits(31, 1)} ? {literal(0, write.width)} : {write}" if is_outside else write
                )
                joints |= {f"{port}_data": data, f"{port}_result": inside.name}
            if is_outside:
                lines = self._outside(port, address, write, data, inside)
            elif f"{port}_result" in self._answers:
                lines = [f"assign {port}_result = {inside};"]
            sections.append(lines)
        return [instance(f"{self._shared.prefix}_memory", "memory", joints) if memory.rows else [], *sections]

    def _outside(self, port: str, address: Signal, write: Signal, data: Signal, inside: Signal) -> list[str]:
        memory, name = self._shared.memory, port.replace("port", "memory")
        self.inputs.append(result := Signal(f"{name}_result", data.width))
        lanes = (write.bits(bank, 1) for bank in reversed(range(memory.banks)))
        mask = joined([f"{{{memory.grain}{{{lane} && {name}_enable}}}}" for lane in lanes])
        lines = [
            self._output(f"{name}_enable", 1, address.bits(31, 1)),
            self._output(f"{name}_address", 31, address.bits(0, 31)),
            self._output(f"{name}_write", memory.width, mask),
            self._output(f"{name}_data", data.width, data),
        ]
        if f"{port}_result" not in self._answers:
            return lines
        if not memory.rows:
            return [*lines, f"assign {port}_result = {result};"]
        return [
            *lines,
            f"reg [1:0] {name}_was_asked;",
            f"always @(posedge clk) {name}_was_asked <= {{{name}_was_asked[0], {name}_enable}};",
            f"assign {port}_result = {name}_was_asked[1] ? {result} : {inside};",
        ]

    def _ending(self) -> list[str]:
        done, result, lines = str(self._top_ends["done"]), self._top_ends.get("result") or constant(0, 1), []
        value = result.resized(self.result.width) if self.result.width else ""
        if "exits" in self._joined:
            code = Signal("exit_code_q", EXIT_BITS)
            self._wires.append(code)
            lines += block(
                "always @(posedge clk)",
                [f"exited <= {self._joined['exits']};", f"{code.name} <= {self._joined['exit_code']};"],
            )
            done, value = f"{done} || exited", f"exited ? {code.resized(self.result.width)} : {value}"
        if "aborts" in self._joined:
            lines += [f"always @(posedge clk) failed <= {self._joined['aborts']};", self._output("error", 1, "failed")]
            done += " || failed"
        return [*lines, f"assign done = {done};", *([f"assign result = {value};"] if value else [])]

    def _printing(self) -> list[str]:
        wanted = {"site": self._shared.site_width * bool(self._shared.sites), "data": self._shared.print_width}
        return [self._output(f"host_{key}", n, self._joined[f"print_{key}"]) for key, n in wanted.items() if n]

    def text(self) -> str:
        ports = ["input wire clk", "input wire reset", "input wire start", "output wire done"]
        ports += [it.declared("input wire") for it in self.arguments]
        ports += [it.declared("output wire") for it in (self.result, *self.outputs) if it.width]
        ports += [it.declared("input wire") for it in self.inputs]
        parts = [it for signals in self._requests.values() for it in signals]
        wires = [
            f"{it.declared('reg' if it.name.endswith('_q') else 'wire')};"
            for it in (*self._answers.values(), *self._wires, *parts)
        ]
        wires += [f"reg {it};" for key, it in (("exits", "exited"), ("aborts", "failed")) if key in self._joined]
        joins = [
            f"{it.declared('wire')} = {' | '.join(map(str, self._requests[key]))};" for key, it in self._joined.items()
        ]
        joins = ["// One function runs at a time, and the others ask for nothing.", *joins] if joins else []
        rest = unused([*self._joined.values(), *self._wires, *self.inputs])
        return module_text(self.name, self._about(), ports, [wires, joins, *self._sections, rest])

    def _about(self) -> list[str]:
        shared, memory = self._shared, self._shared.memory
        lines = [
            f"{shared.netlist.top.name} as a circuit, written by hls-gym.",
            "Raise start for one cycle, and hold the arguments. done is high for one cycle, and result with it.",
        ]
        if self.has_outside:
            lines.append(
                "A pointer is 0x80000000 plus the address of a byte in the memory outside. It answers after two cycles."
            )
            lines += [
                f"The variable {name.partition('.file')[0]} is at {memory.value(it):#x}."
                for name, it in memory.shared.items()
            ]
        if shared.sites:
            lines.append(
                "While host_site is not 0, it names what to print, and host_data has the values. See the testbench."
            )
        return lines
