"""Labels loops, fits the model, and prints how it compares."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import click

from hls_gym.benchmarks import find_benchmarks
from hls_gym.extras import require
from hls_gym.files import write_files
from hls_gym.progress import say, tracked
from hls_gym.unroll.model import SHIPPED
from hls_gym.unroll.training.generator import generate
from hls_gym.unroll.training.labels import Example, label_loops
from hls_service.errors import HlsGymError, InputError
from hls_service.hls.program import Program
from hls_service.hls.source import Source
from hls_service.service import Service

_BUNDLED = "kernels-v0"
_TEST_SUITES = ("chstone-v0", "machsuite-v0", "polybench-v0")  # their licences allow no more than testing
_HELD_BACK = 4  # one program in so many


@click.command()
@click.option("-o", "--output", type=Path, default=SHIPPED, help="The model's file.  [default: the shipped one]")
@click.option("--programs", default=220, type=click.IntRange(0), show_default=True, help="How many to generate.")
def main(output: Path, programs: int) -> None:
    """Rebuild the model of unroll factors, and compare it with other methods."""
    try:
        require("unroll", "rebuilding the model", "sklearn")
        with Service() as service, tempfile.TemporaryDirectory(prefix="hls-gym-") as folder:
            _rebuild(service, [generate(seed, Path(folder)) for seed in range(programs)], output)
    except HlsGymError as error:
        raise click.ClickException(str(error)) from None


def _rebuild(service: Service, generated: list[Source], output: Path) -> None:
    from hls_gym.unroll.training.comparison import compare, compare_together
    from hls_gym.unroll.training.fitting import fit_model

    programs, examples = _label(service, "labelling", [*_sources(_BUNDLED), *generated])
    held_back = {program.key for program in programs[::_HELD_BACK]}
    known, new = ([it for it in examples if (it.program in held_back) == is_new] for is_new in (False, True))
    click.echo("\n".join(["Validation:", *compare(known, new, fit_model(known)), ""]))
    model = fit_model(examples)
    write_files({output: model.to_bytes()})
    say(f"Wrote {output}")
    programs, tests = _label(service, "testing", [it for suite in _TEST_SUITES for it in _sources(suite)])
    if tests:
        click.echo("\n".join(["Test:", *compare(examples, tests, model), *compare_together(service, programs, model)]))


def _sources(dataset: str) -> list[Source]:
    try:
        return [benchmark.source for benchmark in find_benchmarks([dataset])]
    except InputError as error:
        say(f"Going on without {dataset}: {error}")
        return []


def _label(service: Service, stage: str, sources: Sequence[Source]) -> tuple[list[Program], list[Example]]:
    programs, examples = [], []
    for source in tracked(stage, sources):
        try:
            examples += label_loops(service, program := Program(source, None, service))
            programs.append(program)
        except HlsGymError as error:
            say(f"Going on without {source.origin.name}: {error}")
    return programs, examples


if __name__ == "__main__":
    main()
