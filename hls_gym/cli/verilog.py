"""`hls-gym verilog`."""

import json
from pathlib import Path

import click

from hls_gym.circuits import save_design
from hls_gym.cli.designs import design_options
from hls_gym.cli.options import json_option
from hls_gym.cli.printing import print_caveat
from hls_service.hls.program import CompiledSource
from hls_service.hls.verilog.results import TESTBENCH, Design


@click.command()
@design_options
@click.option("-o", "--output", required=True, metavar="DIR", help="Folder for the files.")
@json_option
def verilog(program: CompiledSource, design: Design, output: str, as_json: bool) -> None:
    """Write a program's circuit as Verilog, with a testbench that checks it.

    FILE is C, C++, LLVM IR, a Vitis project or its folder, or a benchmark such as kernels-v0/fir.
    """
    save_design(design, Path(output))
    if as_json:
        facts = {"module": design.top, "sources": design.sources, "testbench": TESTBENCH, "folder": output}
        click.echo(json.dumps({"cycles": design.cycles, **program.facts(design.call_cycles), **facts}))
        return
    click.echo(f"{design.cycles:,} cycles at {program.clock_ns:g} ns")
    print_caveat(program)
    click.echo(f"Wrote the module {design.top}, its parts and {TESTBENCH} to {click.format_filename(output)}")
