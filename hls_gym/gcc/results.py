"""The folder that a tuning leaves: all that the user's ordinary build needs to make the same program."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from hls_gym.builds.results import PROGRAMS, programs_of, save
from hls_gym.gcc.finalists import Finalist
from hls_gym.gcc.project import Project
from hls_service.gcc.orders import lines_of_files, order_file
from hls_service.gcc.toolchain import PLUGIN_NAME, PLUGIN_SOURCES

ORDER, PLUGIN, LEVEL, SOURCES = "order.txt", f"{PLUGIN_NAME}.so", "level.specs", "plugin-source"


def write_results(folder: Path, project: Project, result: Finalist, figures: dict[str, Any]) -> dict[str, Any]:
    """Returns the figures, with the paths."""
    folder = folder.resolve()
    binary = folder / PROGRAMS / project.binary.name
    flags = [f"-fplugin={folder / PLUGIN}", f"-fplugin-arg-{PLUGIN_NAME}-order={folder / ORDER}"]
    files = {
        ORDER: order_file(_order_lines(project, result)),
        PLUGIN: project.plugin.read_bytes(),
        **{f"{SOURCES}/{file.name}": file.read_bytes() for file in PLUGIN_SOURCES.iterdir()},
    }
    if result.flags:  # a plain -Os would lose to a later -O of the build's own
        # Without the last space, -save-temps joins the next flag on.
        files[LEVEL] = f"*cc1_options:\n+ {' '.join(result.flags)} \n\n".encode()
        flags.append(f"-specs={folder / LEVEL}")
    made = {step.object: contents for step, contents in result.objects.items() if step.object == project.binary}
    programs = programs_of(project.build, made | result.image, project.binary, project.warnings.append)
    figures = {**figures, "binary": str(binary), "order": str(folder / ORDER), "flags": flags, "folder": str(folder)}
    save(folder, files, programs, figures)
    return figures


def _order_lines(project: Project, result: Finalist) -> Iterator[str]:
    yield f"# Made by `hls-gym gcc tune` for {project.gcc}. Whatever has no line here is left to GCC."
    yield "# The digits after a function's name identify its body. Once that changes, it gets GCC's own order."
    files = {}
    for file, order in result.orders.items():
        found = [function for step in file.steps for function in result.listings[step].functions.values()]
        fingerprints: dict[str, list[str]] = {}
        for function in found:
            fingerprints.setdefault(function.name, []).append(function.fingerprint)
        files[file.name] = replace(order, fingerprints=fingerprints)
    yield from lines_of_files(dict(sorted(files.items())), project.pipeline)
