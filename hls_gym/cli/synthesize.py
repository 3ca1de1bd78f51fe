"""`hls-gym synthesize`."""

import json

import click

from hls_gym.cli.designs import design_options
from hls_gym.cli.interrupts import tidy_up_when_ended
from hls_gym.cli.options import json_option
from hls_gym.cli.printing import AREA_LABELS, area_figures, print_caveat, print_table, print_warnings
from hls_service.hls.program import CompiledSource
from hls_service.hls.verilog import synthesis
from hls_service.hls.verilog.nextpnr import DEVICE
from hls_service.hls.verilog.results import Design
from hls_service.hls.verilog.yosys import find_yosys


@click.command()
@design_options
@click.option("--route/--no-route", default=True, help="Place and route for the clock frequency, which is slow.")
@click.option(
    "--seed", type=click.IntRange(1, 2**31 - 1), default=synthesis.DEFAULT_SEED, show_default=True, help="For placing."
)
@json_option
def synthesize(program: CompiledSource, design: Design, route: bool, seed: int, as_json: bool) -> None:
    """Find a circuit's area with Yosys, and its clock frequency with nextpnr, on a Lattice ECP5.

    FILE is C, C++, LLVM IR, a Vitis project or its folder, or a benchmark such as kernels-v0/fir.
    """
    tidy_up_when_ended()
    area, timing, problem = synthesis.synthesize(design, route=route, seed=seed)
    print_warnings([f"no clock frequency: {problem}"] if problem else [])
    if as_json:
        facts = {
            "cycles": design.cycles,
            **program.facts(design.call_cycles),
            "device": DEVICE,
            "yosys": find_yosys().version,
            "area": area.as_dict(),
            "estimate": design.estimate.as_dict(),
            "mhz": timing and round(timing.mhz, 2),
            "microseconds": timing and round(design.cycles / timing.mhz, 3),
            "critical_path": timing and timing.critical_path,
            "why_no_timing": problem,
        }
        click.echo(json.dumps(facts))
        return
    rows = zip(AREA_LABELS, area_figures(area), area_figures(design.estimate), strict=True)
    print_table(("", f"Yosys {find_yosys().version}", "estimate"), rows)
    if timing:
        click.echo(f"{timing.mhz:.1f} MHz on an {DEVICE} after place and route.")
        click.echo(f"{design.cycles:,} cycles take {design.cycles / timing.mhz:,.2f} microseconds.")
        if timing.critical_path:
            click.echo(f"The longest path: {' -> '.join(timing.critical_path)}")
    print_caveat(program)
