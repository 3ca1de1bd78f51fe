"""`hls-gym recommend`."""

from __future__ import annotations

import json
import shlex
from typing import TYPE_CHECKING, Any

import click

from hls_gym.benchmarks import benchmark_of
from hls_gym.benchmarks.options import NO_OPTIONS
from hls_gym.cli.learning_options import numbers
from hls_gym.cli.options import json_option, program_options
from hls_gym.cli.printing import print_table
from hls_gym.envs import DEFAULT_ENVIRONMENT, terms_of
from hls_service.backends import DEFAULT_BACKEND
from hls_service.errors import InputError
from hls_service.hls.source import Source

if TYPE_CHECKING:
    from hls_gym.learning.recommender import Recommendation

GOAL_NAMES = click.Choice(["speedup", "learning-speed", "potential", "stability"])


@click.command()
@program_options
@click.option("--goal", type=GOAL_NAMES, help="What matters.  [default: speedup]")
@click.option("--weights", metavar="GOAL=NUMBER,...", help="Several goals instead, such as speedup=2,stability=1.")
@click.option("--study", metavar="DIR", help="Go by a study of your own.  [default: ours, of the bundled kernels]")
@json_option
def recommend(
    source: Source, goal: str | None, weights: str | None, study: str | None, as_json: bool, **settings: Any
) -> None:
    """Name the learning strategy that should suit a program.

    FILE is C, C++, LLVM IR, or a benchmark such as kernels-v0/fir.
    """
    from hls_gym.learning import recommender

    if goal and weights:
        raise InputError("give --goal or --weights, not both.")
    wanted: recommender.Goal = numbers((weights,)) if weights else goal or "speedup"
    advice = recommender.recommend(benchmark_of(source), wanted, study or recommender.SHIPPED, **settings)
    command = _command(advice.strategy, source, **settings)
    if as_json:
        facts = {
            "strategy": advice.strategy,
            "command": command,
            "scores": advice.scores,
            "method": "neighbours" if advice.uses_neighbours else "average",
            "evidence": {p.benchmark: p.metrics[advice.strategy].as_json() for p in advice.evidence},
            "leave_one_out": advice.accuracy._asdict(),
        }
        click.echo(json.dumps(facts))
    else:
        click.echo(f"Use the strategy {advice.strategy}:\n\n  {command}\n")
        _print_evidence(advice)


def _command(method: str, source: Source, clock_ns: float | None, backend: str) -> str:
    """One benchmark is one argument of `train`, so several files go as their URI."""
    from hls_gym.learning.comparison import split_method

    given = click.get_current_context().params
    first, *others = given["files"]
    is_plain = not (others or first.startswith("-") or any(map(given.get, vars(NO_OPTIONS))))
    strategy, agent = split_method(method)
    words = ["hls-gym", "train", first if is_plain else benchmark_of(source).uri, "--strategy", strategy]
    words += ["--agent", agent] if agent != "ppo" else []
    words += ["--clock-ns", repr(clock_ns)] if clock_ns else []
    return shlex.join(words + (["--backend", backend] if backend != DEFAULT_BACKEND else []))


def _print_evidence(advice: Recommendation) -> None:
    from hls_gym.learning.metrics import average, meanings_in

    def row(name: str) -> list[str]:
        figures = average([program.metrics[name] for program in advice.evidence]).texts()
        return [name, f"{advice.scores[name]:.2f}", *figures]

    meanings = meanings_in(terms_of(DEFAULT_ENVIRONMENT))
    titles = (meaning.title.replace("performance ", "").replace("fluctuation ", "") for meaning in meanings.values())
    print_table(("strategy", "score", *(title.replace(" ", "\n", 1) for title in titles)), map(row, advice.scores))
    names = ", ".join(program.benchmark.rpartition("/")[2] for program in advice.evidence)
    programs = (
        f"the most similar programs: {names}" if advice.uses_neighbours else f"all {len(advice.evidence)} programs"
    )
    click.echo(f"These are means over {programs}, each trained for {advice.evidence[0].trained_for}.")
    click.echo("A program's best strategy scores 1, and its worst 0.")
    near, overall, chance = advice.accuracy
    click.echo(
        f"With each program left out in turn, going by similar programs scores {near:.2f}, "
        f"going by all of them {overall:.2f}, and guessing {chance:.2f}."
    )
