"""`hls-gym unroll`."""

import json
from pathlib import Path
from typing import Any

import click

from hls_gym.cli.options import json_option, program_options
from hls_gym.cli.printing import print_caveat, print_table, print_warnings
from hls_gym.impact import DEFAULT_ALPHA, check_alpha
from hls_gym.unroll import Prediction, predict_factors, unrolling_actions
from hls_gym.unroll.annotating import Annotated, write_annotated
from hls_gym.unroll.pragmas import DIALECTS
from hls_gym.unroll.sites import rolled_cost
from hls_service.backends import find_backend
from hls_service.hls.results import Cost
from hls_service.hls.source import Source
from hls_service.service import Service


@click.command()
@program_options
@click.option("--alpha", default=DEFAULT_ALPHA, show_default=True, help="The weight of cycles against area, 0 to 1.")
@click.option("--apply", "applies", is_flag=True, help="Write a copy of the program, with unroll pragmas.")
@click.option("--dialect", type=click.Choice(list(DIALECTS)), help="Of the pragmas.  [default: clang, or a project's]")
@click.option("-o", "--output", metavar="DIR", help="Folder for the copy.  [default: NAME-unrolled]")
@click.option("--force", is_flag=True, help="Replace files in that folder, unless they are the program's own.")
@json_option
def unroll(
    source: Source,
    clock_ns: float | None,
    backend: str,
    alpha: float,
    applies: bool,
    dialect: str | None,
    output: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Predict each loop's unroll factor, with no search.

    FILE is C, C++, LLVM IR, a Vitis project or its folder, or a benchmark such as kernels-v0/fir.
    """
    check_alpha(alpha)
    if (dialect or output or force) and not applies:
        raise click.UsageError("--dialect, --output and --force are for --apply. Add it.")
    with Service() as service:
        service.start()
        program = find_backend(backend)(source, clock_ns, service)
        predictions = predict_factors(service, program, alpha)
        rolled, actions = rolled_cost(service, program), unrolling_actions({it.place: it.factor for it in predictions})
        measured, o3 = (service.observe(program, it, "Cost", is_last=True) for it in (actions, ("O3",)))
    print_warnings(program.warnings)
    written = None
    if applies:
        dialect, folder = dialect or ("vitis" if source.project else "clang"), Path(output or _folder_for(source))
        written = write_annotated(source, program, predictions, dialect, folder, force)
        print_warnings(written.warnings)
    if as_json:
        facts = {"alpha": alpha, "clock_ns": program.clock_ns, "passes": " ".join(actions)}
        costs = {"rolled": _cost_json(rolled), "measured": _cost_json(measured), "o3": _cost_json(o3)}
        loops = [_loop_json(it, rolled) for it in predictions]
        click.echo(json.dumps({**facts, **costs, "loops": loops, **(_written_json(written) if written else {})}))
        return
    _print_cost("Not unrolled", rolled)
    _print_predictions(predictions, rolled)
    _print_cost("All together, measured", measured)
    _print_cost("-O3, with its own factors", o3)
    print_caveat(program)
    if written:
        _print_written(written)


def _folder_for(source: Source) -> str:
    return f"{source.top if source.project else source.origin.stem}-unrolled"


def _expected(prediction: Prediction, rolled: Cost) -> tuple[int, int]:
    return rolled.cycles - prediction.cycles_saved, rolled.area.logic + prediction.logic_added


def _print_cost(label: str, cost: Cost) -> None:
    click.echo(f"{label}: {cost.cycles:,} cycles, logic area {cost.area.logic:,}")


def _print_predictions(predictions: list[Prediction], rolled: Cost) -> None:
    if not predictions:
        click.echo("No loop with a source line is left after -O3.")
        return
    click.echo("Expected of the whole circuit, with each loop's factor:\n")
    header = "loop", "trips", "share", "factor", "cycles", "area"
    print_table(header, (_row(it, rolled) for it in predictions))


def _row(it: Prediction, rolled: Cost) -> list[str]:
    facts = ["  " * (it.depth - 1) + it.place, f"{it.trips:,.0f}", f"{it.cycles / rolled.cycles:.1%}"]
    return [*facts, "pragma" if it.is_fixed else str(it.factor), *(f"{figure:,}" for figure in _expected(it, rolled))]


def _print_written(written: Annotated) -> None:
    for place, reason in written.left_out.items():
        click.echo(f"Left out {place}: {reason}.")
    for path in written.changed:
        click.echo(f"Wrote {click.format_filename(path)}")
    if written.copied:
        click.echo(f"Files copied unchanged: {len(written.copied):,}")


def _cost_json(cost: Cost) -> dict[str, Any]:
    return {"cycles": cost.cycles, "area": cost.area.as_dict()}


def _loop_json(prediction: Prediction, rolled: Cost) -> dict[str, Any]:
    cycles, logic = _expected(prediction, rolled)
    return {**prediction._asdict(), "expected_cycles": cycles, "expected_logic": logic}


def _written_json(written: Annotated) -> dict[str, Any]:
    paths = {"changed": list(map(str, written.changed)), "copied": list(map(str, written.copied))}
    return {**paths, "left_out": written.left_out}
