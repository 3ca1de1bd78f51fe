"""`hls-gym tune`."""

import json
import math
from dataclasses import replace
from pathlib import Path

import click

from hls_gym.benchmarks import Benchmark, benchmark_of
from hls_gym.cli.interrupts import patient
from hls_gym.cli.options import json_option, pool_options, program_options
from hls_gym.cli.printing import AREA_LABELS, area_figures, chatter_aside, print_calls, print_table, print_warnings
from hls_gym.envs import DEFAULT_ENVIRONMENT
from hls_gym.progress import status_bar
from hls_gym.search import results, tuner
from hls_gym.search.tuning import Progress
from hls_gym.tune_report import make_page
from hls_service.backends import find_backend
from hls_service.hls.hardware_actions import ACTION_SPACES, DEFAULT_MAX_AREA
from hls_service.hls.source import Source
from hls_service.service import shared_service

_POLICY_ORDERS = 20


@click.command()
@program_options
@click.option("--seconds", type=float, help=f"Search for this long.  [default: {tuner.DEFAULT_SECONDS:g}]")
@click.option("--evaluations", type=int, help="Try this many pass lists instead. The result is then repeatable.")
@click.option("--fast", is_flag=True, help="Try only the lists that were learnt offline: at most 20 evaluations.")
@click.option("--seed", default=0, show_default=True, help="Seed of the search.")
@click.option("--max-area", default=DEFAULT_MAX_AREA, show_default=True, help="Most logic area, in times -O3's.")
@click.option("--actions", type=click.Choice(list(ACTION_SPACES)), help="What the search may use.  [default: hardware]")
@click.option("--policy", metavar="PATH", help="Apply what `train` saved. With --seconds, search on from there.")
@click.option("--report", is_flag=True, help=f"Also write {results.REPORT}, which shows where the cycles go.")
@pool_options
@click.option("-o", "--output", metavar="DIR", help="Folder for the results.  [default: a new NAME-tuned]")
@json_option
def tune(
    source: Source,
    clock_ns: float | None,
    backend: str,
    seconds: float | None,
    evaluations: int | None,
    fast: bool,
    seed: int,
    max_area: float,
    actions: str | None,
    policy: str | None,
    report: bool,
    jobs: int | None,
    ray_address: str | None,
    output: str | None,
    as_json: bool,
) -> None:
    """Search for the passes that give the fewest cycles. Ctrl-C keeps the best so far.

    FILE is C, C++, LLVM IR, a Vitis project or its folder, or a benchmark such as kernels-v0/fir.
    """
    stem = source.top if source.top and source.top.isidentifier() else source.files[0].stem
    files = (*results.FILES, results.REPORT) if report else results.FILES
    results.check_folder(Path(output) if output else results.unused_folder(stem), source.files, files)
    if report:
        tuner.check_can_profile(backend)  # before a policy takes its time
    with patient() as interrupts, chatter_aside(), status_bar() as show:
        benchmark, suggestions = _ask_policy(policy, source, seed, clock_ns, backend) if policy else (source, [])
        if suggestions and seconds is None and evaluations is None and not fast:
            evaluations = len(set(map(tuple, suggestions)))

        def on_progress(now: Progress) -> None:
            interrupts.start_counting()
            show(now.done, f"{now.cycles:,} cycles (-O3: {now.cycles_o3:,}), {now.evaluations:,} tried")

        result = tuner.tune(
            benchmark,
            seconds=seconds,
            evaluations=evaluations,
            fast=fast,
            seed=seed,
            max_area=max_area,
            actions=actions,
            clock_ns=clock_ns,
            backend=backend,
            jobs=jobs,
            ray_address=ray_address,
            suggestions=suggestions,
            profile=report,
            verilog=True,
            on_progress=on_progress,
            should_stop=interrupts.have_come,
        )
    folder = Path(output) if output else results.unused_folder(stem)
    settings = {
        "backend": backend,
        "seed": seed,
        "policy": policy,
        "max_area": max_area if max_area < math.inf else None,
    }
    results.write_results(folder, result, settings, make_page(result, stem) if report else None)
    print_warnings(result.warnings)
    if as_json:
        click.echo(json.dumps({**results.summary(result, settings), "folder": str(folder)}))
    else:
        _print_result(result, folder, (*files, f"{results.VERILOG}/") if result.verilog else files)


def _print_result(result: tuner.TuneResult, folder: Path, files: tuple[str, ...]) -> None:
    columns = [[f"{cost.cycles:,}", *area_figures(cost.area)] for cost in (result.unoptimised, result.o3, result.tuned)]
    print_table(("", "unoptimised", "-O3", "tuned"), zip(("cycles", *AREA_LABELS), *columns, strict=True))
    click.echo(results.verdict(result))
    print_calls(result.program, result.call_cycles)
    click.echo(f"Passes: {' '.join(result.passes) or '(none)'}")
    click.echo(f"Wrote {', '.join(files)} to {click.format_filename(folder)}")


def _ask_policy(
    policy: str, source: Source, seed: int, clock_ns: float | None, backend: str
) -> tuple[Benchmark, list[list[str]]]:
    """Its pass lists. The benchmark is compiled, so that its testbench need not run again."""
    from hls_gym.policies.policy import load_policy

    loaded = load_policy(policy, DEFAULT_ENVIRONMENT)
    with shared_service():
        benchmark = replace(benchmark_of(source), compiled=find_backend(backend)(source, clock_ns))
        orders = loaded.orders(benchmark, _POLICY_ORDERS, seed, clock_ns=clock_ns, backend=backend)
    return benchmark, [list(loaded.best_order), *orders] if loaded.best_order else orders
