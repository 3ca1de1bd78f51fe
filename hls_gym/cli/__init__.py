"""The `hls-gym` command. Each module here is one subcommand, and only parses and prints."""

import sys
from typing import Any

import click

from hls_gym.cli.cycles import cycles
from hls_gym.cli.datasets import datasets
from hls_gym.cli.doctor import doctor
from hls_gym.cli.gcc import gcc
from hls_gym.cli.layout import layout
from hls_gym.cli.leaderboard import leaderboard
from hls_gym.cli.odg import odg
from hls_gym.cli.portfolio import portfolio
from hls_gym.cli.recommend import recommend
from hls_gym.cli.repair import repair
from hls_gym.cli.shrink import shrink
from hls_gym.cli.simulate import simulate
from hls_gym.cli.study import study
from hls_gym.cli.synthesize import synthesize
from hls_gym.cli.train import train
from hls_gym.cli.tune import tune
from hls_gym.cli.unroll import unroll
from hls_gym.cli.verilog import verilog
from hls_gym.cli.vocabulary import vocabulary
from hls_service.errors import HlsGymError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HlsGymError as error:
            click.echo(f"error: {error}", err=True)
            sys.exit(1)


@click.group(
    cls=_Commands,
    commands=[
        *(tune, gcc, shrink, layout, odg, repair, cycles, unroll, verilog, simulate, synthesize),
        *(train, study, recommend, leaderboard, datasets, vocabulary, portfolio, doctor),
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="hls-gym")
def main() -> None:
    """Find compiler pass orders that turn C into faster circuits, or into smaller binaries."""
