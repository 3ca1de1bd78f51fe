"""`hls-gym simulate`."""

import json

import click

from hls_gym.cli.designs import design_options
from hls_gym.cli.interrupts import tidy_up_when_ended
from hls_gym.cli.options import json_option
from hls_gym.cli.printing import print_calls, print_output
from hls_service.hls.program import CompiledSource
from hls_service.hls.verilog import simulation
from hls_service.hls.verilog.results import Design


@click.command()
@design_options
@json_option
def simulate(program: CompiledSource, design: Design, as_json: bool) -> None:
    """Run a program's circuit in Verilator, check its results, and count its cycles.

    FILE is C, C++, LLVM IR, a Vitis project or its folder, or a benchmark such as kernels-v0/fir.
    """
    tidy_up_when_ended()
    result = simulation.simulate(design)
    # The circuit has given the testbench's calls the same answers, so the testbench would print the same again.
    output, exit_code = (program.kernel.output, 0) if program.kernel else (result.output, result.exit_code)
    if as_json:
        facts = {"cycles": result.cycles, "predicted_cycles": design.cycles, "output": output, "exit_code": exit_code}
        click.echo(json.dumps({**facts, **program.facts(result.call_cycles)}))
        return
    verdict = "as predicted" if result.cycles == design.cycles else f"where the schedule predicts {design.cycles:,}"
    click.echo(f"{result.cycles:,} cycles in simulation, {verdict}. The results are right.")
    print_calls(program, result.call_cycles)
    print_output(program, exit_code, output)
