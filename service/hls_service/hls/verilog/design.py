"""From a circuit and its run to all the files of its Verilog."""

import re
from pathlib import Path

from hls_service.hls.circuit import Circuit
from hls_service.hls.interpreter.run import Run
from hls_service.hls.verilog.function import FunctionModule
from hls_service.hls.verilog.memory import memory_files
from hls_service.hls.verilog.memory_map import MemoryMap
from hls_service.hls.verilog.netlist import Netlist
from hls_service.hls.verilog.results import Design
from hls_service.hls.verilog.shared import Shared
from hls_service.hls.verilog.testbench import Recorded, testbench_files
from hls_service.hls.verilog.top import TopModule

_UNITS = Path(__file__).with_name("units")
_INSTANCE = re.compile(r"^\s*(hls_\w+) [#\w]", re.MULTILINE)


def make_design(circuit: Circuit, run: Run, recorded: Recorded | None, argument_names: list[str]) -> Design:
    """Without `recorded` calls, the circuit is a whole program."""
    netlist = Netlist(circuit)
    shared = Shared(netlist, MemoryMap(netlist, set(recorded[0].variables.values()) if recorded else ()))
    functions = [FunctionModule(function, shared) for function in netlist.functions.values()]
    top = TopModule(shared, functions, argument_names if recorded else None)
    files = {f"{top.name}.v": top.text(), **{f"{module.name}.v": module.text() for module in functions}}
    if shared.memory.rows:
        files |= memory_files(f"{shared.prefix}_memory", shared.memory)
    texts = [text for name, text in files.items() if name.endswith(".v")]
    for text in texts:  # which grows
        for name in (f"{unit}.v" for unit in _INSTANCE.findall(text)):
            if name not in files:
                texts.append(files.setdefault(name, (_UNITS / name).read_text()))
    cost = circuit.cost(run)
    files |= testbench_files(shared, top, run, cost.cycles, recorded)
    return Design(top.name, files, cost.cycles, run.call_cycles, cost.area)
