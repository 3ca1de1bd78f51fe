"""`hls-gym tune`."""

import contextlib
import json
import math
import signal
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from hls_gym.cli.options import json_option, program_options
from hls_gym.cli.printing import AREA_LABELS, area_figures, print_table, print_warnings
from hls_gym.search import results, tuner
from hls_service.hls.program import Source


@click.command()
@program_options
@click.option("--seconds", type=float, help=f"Search for this long.  [default: {tuner.DEFAULT_SECONDS:g}]")
@click.option("--evaluations", type=int, help="Try this many pass lists instead. The result is then repeatable.")
@click.option("--seed", default=0, show_default=True, help="Seed of the search.")
@click.option("--max-area", default=tuner.DEFAULT_MAX_AREA, show_default=True, help="Most logic area, in times -O3's.")
@click.option("-j", "--jobs", type=int, help="Worker processes.  [default: one a core]")
@click.option("-o", "--output", metavar="DIR", help="Folder for the results.  [default: a new NAME-tuned]")
@json_option
def tune(
    source: Source,
    clock_ns: float,
    backend: str,
    seconds: float | None,
    evaluations: int | None,
    seed: int,
    max_area: float,
    jobs: int | None,
    output: str | None,
    as_json: bool,
) -> None:
    """Search for the passes that give the fewest cycles. Ctrl-C keeps the best so far.

    FILE is C, C++, LLVM IR, or a benchmark such as kernels-v0/fir.
    """
    stem = source.files[0].stem
    results.check_folder(Path(output) if output else results.unused_folder(stem), source.files)
    interrupts: list[int] = []
    with _progress_bar() as show:

        def on_progress(now: tuner.Progress) -> None:
            # From here on there is a result to lose, so Ctrl-C only asks, however often it is pressed.
            signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
            show(now)

        result = tuner.tune(
            source,
            seconds=seconds,
            evaluations=evaluations,
            seed=seed,
            max_area=max_area,
            clock_ns=clock_ns,
            backend=backend,
            jobs=jobs,
            on_progress=on_progress,
            should_stop=lambda: bool(interrupts),
        )
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # which, unlike a handler, lasts while Python shuts down
    folder = Path(output) if output else results.unused_folder(stem)
    settings = {
        "backend": backend,
        "clock_ns": clock_ns,
        "seed": seed,
        "max_area": max_area if max_area < math.inf else None,
    }
    results.write_results(folder, result, settings)
    print_warnings(result.warnings)
    if as_json:
        click.echo(json.dumps({**results.summary(result, settings), "folder": str(folder)}))
    else:
        _print_result(result, folder)


def _print_result(result: tuner.TuneResult, folder: Path) -> None:
    columns = [[f"{cost.cycles:,}", *area_figures(cost.area)] for cost in (result.unoptimised, result.o3, result.tuned)]
    print_table(("", "unoptimised", "-O3", "tuned"), zip(("cycles", *AREA_LABELS), *columns, strict=True))
    speed_up = result.o3.cycles / result.tuned.cycles
    verdict = f"{speed_up:.2f}x as fast as -O3" if speed_up > 1 else "No faster than -O3"
    ending = " (interrupted)" if result.interrupted else ""
    click.echo(f"{verdict}, with {result.area_ratio:.2f}x its logic, after {result.evaluations:,} evaluations{ending}.")
    click.echo(f"Passes: {' '.join(result.passes) or '(none)'}")
    click.echo(f"Wrote {', '.join(results.FILES)} to {click.format_filename(folder)}")


@contextlib.contextmanager
def _progress_bar() -> Iterator[Callable[[tuner.Progress], None]]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=1)

        def show(now: tuner.Progress) -> None:
            text = f"{now.cycles:,} cycles (-O3: {now.cycles_o3:,}), {now.evaluations:,} tried"
            bar.update(task, completed=now.done, description=text)

        yield show
