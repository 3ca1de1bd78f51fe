"""`hls-gym gcc`."""

import click

from hls_gym.cli.gcc.measure import measure
from hls_gym.cli.gcc.train import train
from hls_gym.cli.gcc.tune import tune


@click.group(commands=[tune, measure, train])
def gcc() -> None:
    """Make GCC's binaries smaller, and no slower."""
