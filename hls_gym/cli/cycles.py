"""`hls-gym cycles`."""

import json
from collections.abc import Iterator
from typing import Any

import click

from hls_gym.cli.options import json_option, passes_option, program_options
from hls_gym.cli.printing import AREA_LABELS, area_figures, print_calls, print_output, print_table, print_warnings
from hls_service.backends import find_backend
from hls_service.hls.results import FunctionProfile, Report
from hls_service.hls.source import Source
from hls_service.llvm.passes import split_actions
from hls_service.service import Service

_SMALLEST_SHARE = 0.005


@click.command()
@program_options
@passes_option
@json_option
def cycles(source: Source, clock_ns: float | None, backend: str, passes: str, as_json: bool) -> None:
    """Count a program's cycles and area, and show where the cycles go.

    FILE is C, C++, LLVM IR, a Vitis project or its folder, or a benchmark such as kernels-v0/fir.
    """
    with Service() as service:
        service.start()
        program = find_backend(backend)(source, clock_ns, service)
        report: Report = service.observe(program, tuple(split_actions(passes)), "Report", is_last=True)
    print_warnings([*program.warnings, *report.warnings])
    if program.kernel:
        report = report._replace(output=program.kernel.output)
    if as_json:
        click.echo(json.dumps({**_as_json(report), **program.facts(report.call_cycles)}))
        return
    total = report.cost.cycles
    click.echo(f"{total:,} cycles at {program.clock_ns:g} ns")
    if area := report.cost.estimate:
        click.echo(", ".join(map(" ".join, zip(area_figures(area), AREA_LABELS, strict=True))))
    print_calls(program, report.call_cycles)
    click.echo()
    print_table(("where", "cycles", "share", "times run"), _rows(report.functions, total))
    print_output(program, report.exit_code, report.output)


def _rows(functions: list[FunctionProfile], total: int) -> Iterator[tuple[str, ...]]:
    parts = []
    for function in functions:
        parts.append((function.name, function.cycles, function.calls))
        parts += [(f"{'  ' * loop.depth}loop {loop.place}", loop.cycles, loop.iterations) for loop in function.loops]
    for label, spent, runs in parts:
        if spent >= _SMALLEST_SHARE * total:
            yield label, f"{spent:,}", f"{spent / total:.1%}", f"{runs:,}"
    small = [function.cycles for function in functions if 0 < function.cycles < _SMALLEST_SHARE * total]
    if small:
        yield f"other functions ({len(small):,})", f"{sum(small):,}", f"{sum(small) / total:.1%}", ""


def _as_json(report: Report) -> dict[str, Any]:
    return {
        "cycles": report.cost.cycles,
        "output": report.output,
        "exit_code": report.exit_code,
        "area": report.cost.estimate and report.cost.area.as_dict(),
        "functions": {
            function.symbol: {
                "cycles": function.cycles,
                "calls": function.calls,
                "loops": [loop._asdict() for loop in function.loops],
            }
            for function in report.functions
        },
        "blocks": report.blocks(),
    }
