"""`hls-gym gcc measure`."""

import json
import os
from pathlib import Path

import click

from hls_gym.benchmarks import benchmark_of
from hls_gym.benchmarks.options import make_options
from hls_gym.cli.options import compiler_options, gcc_option, json_option, source_of
from hls_gym.cli.printing import print_table
from hls_gym.files import write_files
from hls_service.errors import InputError


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--passes", metavar="LIST", help="Actions of gcc-reorder-v0, such as 'gimple:fre gimple:dce'.")
@click.option("--policy", metavar="PATH", help="Take them from what `hls-gym train` saved.")
@gcc_option
@compiler_options
@click.option("-o", "--output", metavar="FILE", type=Path, help="Write the order file.")
@json_option
def measure(
    files: tuple[str, ...],
    passes: str | None,
    policy: str | None,
    compiler: str,
    include_dirs: tuple[str, ...],
    defines: tuple[str, ...],
    output: Path | None,
    as_json: bool,
) -> None:
    """Size and run time of a program under one order, as gcc-reorder-v0 counts them.

    FILE is C, C++, or a benchmark such as kernels-v0/fir.
    """
    from hls_gym.envs.gcc import GccEnv
    from hls_gym.policies.policy import load_policy

    if passes is not None and policy is not None:
        raise InputError("give --passes or --policy, not both.")
    benchmark = benchmark_of(source_of(files, make_options(include_dirs, defines)))
    if output and output.exists() and any(os.path.samefile(output, f) for f in benchmark.source.files if f.exists()):
        raise InputError(f"the order would overwrite {output}.")
    if policy is not None:
        passes = " ".join(load_policy(policy, "gcc-reorder-v0").orders(benchmark, compiler=compiler)[0])
    with GccEnv(compiler=compiler) as plain:
        names = [*plain.default_order, plain.BASELINE]
    with GccEnv(benchmark=benchmark, compiler=compiler, passes=names, episode_length=None) as env:
        env.reset()
        env.multistep(env.commandline_to_actions(passes or ""))
        figures = {key: env.observation[name] for key, name in _OBSERVATIONS.items()}
        reward = env.reward["SizeSpeed"]
        if output:
            write_files({output: env.order_file()})
        if as_json:
            click.echo(
                json.dumps({**figures, "reward": reward, "passes": env.spelled_passes(), "plugin": str(env.gcc.plugin)})
            )
            return
    rows = ([key, f"{figures[f'{key}_o2']:,}", f"{figures[key]:,}"] for key in ("size", "runtime"))
    print_table(("", "-O2", "this order"), rows)
    click.echo(f"The size gained less the speed lost is {reward:+.2%}.")


_OBSERVATIONS = {"size_o2": "SizeO2", "size": "Size", "runtime_o2": "RuntimeO2", "runtime": "Runtime"}
