"""`hls-gym odg`."""

import json
from pathlib import Path

import click

from hls_gym.cli.options import json_option
from hls_gym.envs.oz_graph import CRITICAL_DEGREE, LEVELS, critical_nodes, dependence_graph, installed_pipeline, walks
from hls_gym.files import write_files
from hls_service.errors import InputError


@click.command()
@click.option("--level", default="Oz", type=click.Choice(LEVELS), show_default=True, help="The pipeline.")
@click.option("--degree", default=CRITICAL_DEGREE, show_default=True, help="The least edges of a critical node.")
@click.option("-o", "--output", default="odg.svg", type=Path, show_default=True, help="An .svg or a .dot file.")
@json_option
def odg(level: str, degree: int, output: Path, as_json: bool) -> None:
    """Draw the dependence graph of LLVM's pipeline, and list the walks that are llvm-size-speed-v0's actions."""
    from hls_gym.shrink.drawing import FORMATS

    if output.suffix not in FORMATS:
        raise InputError(f"the name of {output} must end in {' or '.join(FORMATS)}.")
    graph = dependence_graph(installed_pipeline(level))
    critical, found = {node: graph.degree[node] for node in critical_nodes(graph, degree)}, walks(graph, degree)
    write_files({output: FORMATS[output.suffix](graph, critical).encode()})
    if as_json:
        click.echo(json.dumps({"nodes": list(graph), "edges": list(graph.edges), "critical": critical, "walks": found}))
        return
    for number, walk in enumerate(found):
        click.echo(f"{number:4}  {' '.join(walk)}")
    degrees = ", ".join(f"{node} ({edges})" for node, edges in critical.items())
    click.echo(
        f"-{level} has {len(graph)} passes, {len(graph.edges)} edges and {len(found)} walks. Critical: {degrees}."
    )
    click.echo(f"The drawing is in {click.format_filename(output)}")
