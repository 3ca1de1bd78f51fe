"""A Verilog testbench that makes the calls, stands in for the host, and checks all that comes back."""

import re
from pathlib import Path

from hls_service.hls.calls import Role
from hls_service.hls.interpreter.run import Run
from hls_service.hls.testbench.recording import Event, Recording
from hls_service.hls.verilog.memory_map import OUTSIDE, OUTSIDE_ALIGNMENT, aligned
from hls_service.hls.verilog.netlist import Node
from hls_service.hls.verilog.results import TESTBENCH
from hls_service.hls.verilog.shared import Print, Shared, printed_width
from hls_service.hls.verilog.text import Signal, block, comment, indented, instance, literal, ones
from hls_service.hls.verilog.top import TopModule
from hls_service.jit import Array
from hls_service.llvm.source import line_of

Recorded = tuple[Recording, Array]  # with the bits of each record that count

_PARTS = Path(__file__).with_name("test")
_KINDS = {Event.ARGUMENT: 1, Event.INPUT: 2, Event.RESULT: 4, Event.OUTPUT: 5}  # as in calls.vh
_START = 3
_PRECISION = re.compile(rb"%[-+ #0-9*]*\.(\d{0,3}|\*)[lL]?[efgEFG]")
_LONGEST_FLOAT = 312  # digits before the point, and what surrounds them
_HEAD = """\
// Makes the calls that the program's own run made, and checks what the circuit returns, writes and prints.
// Run it from the folder above:
//   $ verilator --binary -fno-dfg --top-module testbench test/testbench.v *.v && obj_dir/Vtestbench
//   $ iverilog -s testbench test/testbench.v *.v && ./a.out
/* verilator lint_off WIDTH */ /* verilator lint_off BLKSEQ */ /* verilator lint_off UNUSED */
module testbench;"""


def testbench_files(shared: Shared, top: TopModule, run: Run, cycles: int, recorded: Recorded | None) -> dict[str, str]:
    memory = shared.memory
    image = memory.image()
    rows, outside = _recorded_rows(shared, top, *recorded) if recorded else (_whole_run(top, run), 0)
    stores = [
        it.call.start - store.start for group in shared.prints.values() for it in group for store in it.overtaken_by
    ]
    sizes = {"INSIDE": len(image), "OUTSIDE": outside, "WIDTH": memory.width, "GRAIN": memory.grain}
    sizes |= {"HISTORY": 1 + max(stores, default=0), "ROWS": len(rows), "RESULT_WORDS": _words(top.result) or 1}
    lines = [_parameters(sizes), f"localparam [63:0] CYCLES = {literal(cycles, 64)};", "", *_circuit(top)]
    files = {"test/memory.hex": _as_hex(image + bytes(outside)), "test/calls.hex": "".join(rows)}
    if shared.sites:
        files["test/output.hex"] = _as_hex(run.output + b"\0")
    parts = ["\n".join([_HEAD, *indented(lines)]) + "\n", (_PARTS / "host.vh").read_text()]
    parts += _printing(shared, image, len(run.output))
    parts += ["\n".join(indented(_host(shared, top))) + "\n", (_PARTS / "calls.vh").read_text()]
    return {TESTBENCH: "\n".join(parts) + "endmodule\n", **files}


def _words(signal: Signal) -> int:
    return -(-signal.width // 64)


def _parameters(values: dict[str, int]) -> str:
    return f"localparam {', '.join(f'{name} = {value}' for name, value in values.items())};"


def _as_hex(data: bytes | bytearray) -> str:
    return data.hex("\n") + "\n"


def _row(kind: int, place: int = 0, bits: int = 0, word: int = 0) -> str:
    return f"{kind:x}_{place:08x}_{bits:016x}_{word:016x}\n"


def _whole_run(top: TopModule, run: Run) -> list[str]:
    bits = ones(min(top.result.width, 32))
    return [_row(_START), _row(_KINDS[Event.RESULT], 0, bits, run.exit_code & bits)]


def _recorded_rows(shared: Shared, top: TopModule, recording: Recording, care: Array) -> tuple[list[str], int]:
    """Also returns how much memory outside the circuit they need."""
    addresses, end = [0], shared.memory.outside_end
    for number, size in enumerate(recording.sizes.tolist()[1:], 1):
        variable = shared.memory.recorded.get(recording.variables.get(number, ""))
        addresses.append(shared.memory.value(variable) if variable else aligned(end, OUTSIDE_ALIGNMENT))
        end = end if variable else addresses[-1] + size + 1
    records, first_result = recording.records, sum(map(_words, top.arguments))
    rows, has_started = [], False
    for (kind, _, number, word, target, value), counted in zip(records.tolist(), care.tolist(), strict=True):
        if kind >= Event.RESULT and not has_started:
            rows.append(_row(_START))
        has_started = Event.RESULT <= kind < Event.END
        if kind == Event.RESULT:
            word -= first_result
            counted &= ones(top.result.width) >> 64 * word
        if kind in _KINDS:
            rows.append(
                _row(_KINDS[kind], addresses[number] + 8 * word if number else word, counted, addresses[target] + value)
            )
    return rows, end - OUTSIDE + 8


def _circuit(top: TopModule) -> list[str]:
    ports: dict[str, object] = {name: name for name in ("clk", "reset", "start", "done")}
    at = 0
    for argument in top.arguments:
        ports[argument.name] = f"arguments[{at}+:{argument.width}]"
        at += 64 * _words(argument)
    ports |= {it.name: it.name for it in (top.result, *top.outputs, *top.inputs) if it.width}
    return [
        "reg clk = 0, reset = 1, start = 0;",
        "reg [63:0] busy = 0;",
        f"reg [{max(at, 64) - 1}:0] arguments = 0;",
        "wire done;",
        *(f"{it.declared('wire')};" for it in (top.result, *top.outputs) if it.width),
        *(f"wire {name} = 0;" for name in ("result", "error") if name not in ports),
        *(f"{it.declared('reg')}, {it.name}_next;" for it in top.inputs),
        "always #1 clk = !clk;",
        "",
        *instance(top.name, "circuit", ports),
    ]


def _host(shared: Shared, top: TopModule) -> list[str]:
    lines = ["now = now + 1;"]
    for result in top.inputs:
        name = result.name.removesuffix("_result")
        lines += [f"{result} <= {result}_next;", f"if ({name}_enable) {result}_next <= load({{1'b1, {name}_address}});"]
    if shared.sites:
        sites = [line for place, site in shared.sites.items() for line in _site(shared, site, shared.prints[place])]
        cases = ["case (host_site)", *indented([*sites, "default: ;"]), "endcase"]
        lines += block("if (host_site)", ["jobs = 0;", *cases, "do_jobs;"])
    for number, port in enumerate(top.ports if shared.sites or top.has_outside else ()):
        if not top.request(f"{port}_write", 1).is_constant:
            lines.append(f"store({number}, circuit.{port}_address, circuit.{port}_write, circuit.{port}_data);")
    return block("always @(posedge clk) if (!reset)", lines)


def _site(shared: Shared, site: int, prints: list[Print]) -> list[str]:
    lines, at = [], 0

    def swap(call: Node, store: Node) -> str:
        return f"add(SWAP, 0, entry_of({call.start - store.start}, {shared.ports[store.number]}));"

    for call, stores in prints:
        swaps = [swap(call, store) for store in sorted(stores, key=lambda store: store.start)]
        lines += [comment(line_of(call.ref) or "no line"), *reversed(swaps)]
        for position, value in enumerate(shared.netlist.inputs(call)):
            kind, width = "VALUE" if position else Role(call.role).name, printed_width(value)
            if shared.is_constant(value):
                lines.append(f"add({kind}, {width}, {literal(shared.memory.value(value), width)});")
            else:
                lines.append(f"add({kind}, {width}, {Signal('host_data', shared.print_width).bits(at, width)});")
                at += width
        lines += swaps
    return block(f"{site}:", lines)


def _printing(shared: Shared, image: bytearray, letters: int) -> list[str]:
    log = 'if ($test$plusargs("log")) log = $fopen("output.log");'
    if not shared.sites:
        lines = ["integer log = 0;", "task set_up;", f"  {log}", "endtask"]
        return [
            "\n".join(indented([*lines, "function misprinted(input unused);", "  misprinted = 0;", "endfunction", ""]))
        ]
    # A simulator takes only a constant format, so each precision that the program's texts name gets a line.
    named = set(_PRECISION.findall(image))
    precisions = sorted({6, *(int(it or 0) for it in named if it != b"*"), *(range(21) if b"*" in named else ())})
    jobs = max(
        sum(len(it.call.operands) + 2 * len(it.overtaken_by) for it in group) for group in shared.prints.values()
    )
    formats = [f'{{"{it}", 32\'d{n}}}: $sformat(text, "%.{n}{it}", number);' for n in precisions for it in "efg"]
    lines = [
        _parameters({"JOBS": jobs, "LETTERS": letters, "DIGITS": _LONGEST_FLOAT + max(precisions)}),
        "task format_float(input [7:0] style, input [31:0] places, input real number, output [8*DIGITS-1:0] text);",
        *indented(["case ({style, places})", *indented([*formats, 'default: text = "?";']), "endcase"]),
        "endtask",
    ]
    checks = ["task set_up;", *indented(block("", [log, '$readmemh("test/output.hex", expected);'])), "endtask", ""]
    checks += ["function misprinted(input unused);", "  misprinted = misprints || letters != LETTERS;", "endfunction"]
    return ["\n".join([*indented(lines), ""]), (_PARTS / "printer.vh").read_text(), "\n".join([*indented(checks), ""])]
