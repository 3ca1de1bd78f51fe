"""The options that `train` and `study` share."""

import functools
from collections.abc import Callable
from typing import Any

import click
from click.core import ParameterSource

from hls_gym import ENVIRONMENTS
from hls_gym.benchmarks.options import Options
from hls_gym.cli.options import backend_options, pool_options, source_options
from hls_gym.envs import DEFAULT_ENVIRONMENT
from hls_gym.envs.strategy import Strategy
from hls_gym.impact import DEFAULT_ALPHA
from hls_service.errors import InputError
from hls_service.hls.hardware_actions import ACTION_SPACES

AGENTS = click.Choice(["ppo", "dqn", "pg", "random", "greedy", "genetic"])

_OPTIONS = (
    click.argument("names", nargs=-1, required=True, metavar="BENCHMARK..."),
    click.option("--iterations", type=int, help="Train until there are this many.  [default: 300]"),
    click.option("--evaluations", type=int, help="Train until this many are spent instead."),
    click.option("--episodes", default=10, show_default=True, help="In each iteration."),
    click.option("--observation", multiple=True, metavar="NAME", help="What the agent sees. Repeat it for several."),
    click.option(
        "--actions",
        "passes",
        type=click.Choice(list(ACTION_SPACES)),
        help="The table of actions.  [default: autophase]",
    ),
    click.option("--episode-length", type=int, metavar="N", help="Passes in an episode."),
    click.option("--passes-per-step", type=int, metavar="N", help="Passes in an action."),
    click.option("--rewards-per-episode", type=int, metavar="N", help="Rewards in an episode, evenly spaced."),
    click.option("--reward-every", type=int, metavar="N", help="Passes between rewards, instead."),
    click.option("--stop-action/--no-stop-action", default=None, help="Let the agent end an episode."),
    click.option("--append-baseline/--no-append-baseline", default=None, help="End each episode with -O3 or -O2."),
    click.option(
        "--reward",
        "reward_space",
        metavar="NAME",
        help="What the agent learns from.  [default: CyclesLog or SizeSpeed]",
    ),
    click.option(
        "--alpha", type=float, help=f"The weight of cycles against area in --reward Impact.  [default: {DEFAULT_ALPHA}]"
    ),
    click.option("--timeout", type=float, help="Seconds for an evaluation.  [default: 2, more for a large program]"),
    click.option("--set", "changes", multiple=True, metavar="NAME=NUMBER", help="Change a setting of the agent."),
    click.option("--env", "environment", default=DEFAULT_ENVIRONMENT, type=click.Choice(list(ENVIRONMENTS))),
    click.option("--cc", "compiler", metavar="GCC", help="The compiler of gcc-reorder-v0.  [default: gcc]"),
    source_options,
    backend_options,
    pool_options,
)


def learning_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets `benchmarks`, `changed` to lay over each strategy, and the keywords of `train` and `study`."""

    @functools.wraps(command)
    def with_settings(
        names: tuple[str, ...],
        options: Options,
        observation: tuple[str, ...],
        changes: tuple[str, ...],
        **settings: Any,
    ) -> None:
        if settings["alpha"] is not None and settings["reward_space"] != "Impact":
            raise InputError("only the reward Impact has an alpha. Add --reward Impact.")
        observed = observation[0] if len(observation) == 1 else observation or None
        changed = Strategy(observed, **{name: settings.pop(name) for name in vars(Strategy()) if name in settings})
        settings |= vars(options) if options else {}
        for name in ("clock_ns", "backend"):  # which only one environment has
            if click.get_current_context().get_parameter_source(name) is ParameterSource.DEFAULT:
                del settings[name]
        given = {name: value for name, value in settings.items() if value is not None or name == "output"}
        command(benchmarks=list(names), changed=changed, agent_settings=numbers(changes), **given)

    decorated: Callable[..., None] = with_settings
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def numbers(assignments: tuple[str, ...]) -> dict[str, float]:
    """
    >>> numbers(("a=1,b=0.5", "c=2"))
    {'a': 1.0, 'b': 0.5, 'c': 2.0}
    """
    found = {}
    for assignment in (part for text in assignments for part in text.split(",")):
        name, _, number = assignment.partition("=")
        try:
            found[name.strip()] = float(number)
        except ValueError:
            raise InputError(f"cannot read {assignment!r}. Write NAME=NUMBER.") from None
    return found
