"""The folder that a tuning leaves: all that the user's ordinary build needs to make the same program."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from hls_gym.files import write_files
from hls_gym.gcc.finalists import Finalist
from hls_gym.gcc.project import Project
from hls_service.errors import InputError
from hls_service.gcc.objects import looking_beside_itself
from hls_service.gcc.orders import lines_of_files, order_file
from hls_service.gcc.toolchain import PLUGIN_NAME, PLUGIN_SOURCES

ORDER, FLAGS, RESULT, PLUGIN, LEVEL = "order.txt", "flags", "result.json", f"{PLUGIN_NAME}.so", "level.specs"
FILES = (ORDER, FLAGS, RESULT, PLUGIN, LEVEL)


def write_results(folder: Path, project: Project, result: Finalist, figures: dict[str, Any]) -> dict[str, Any]:
    """Returns the figures, with the paths."""
    folder = folder.resolve()
    binary = folder / "bin" / project.binary.name
    flags = [f"-fplugin={folder / PLUGIN}", f"-fplugin-arg-{PLUGIN_NAME}-order={folder / ORDER}"]
    contents = {
        folder / ORDER: order_file(_order_lines(project, result)),
        folder / PLUGIN: project.plugin.read_bytes(),
        **{folder / "plugin-source" / file.name: file.read_bytes() for file in PLUGIN_SOURCES.iterdir()},
    }
    if result.flags:  # a plain -Os would lose to a later -O of the build's own
        contents[folder / LEVEL] = f"*cc1_options:\n+ {' '.join(result.flags)}\n\n".encode()
        flags.append(f"-specs={folder / LEVEL}")
    programs = {folder / "bin" / name: made for name, made in _programs(project, result).items()}
    figures = {**figures, "binary": str(binary), "order": str(folder / ORDER), "flags": flags, "folder": str(folder)}
    contents[folder / FLAGS] = os.fsencode(" ".join(re.sub(r"""[\s'"\\]""", r"\\\g<0>", flag) for flag in flags) + "\n")
    write_files({**contents, **programs, folder / RESULT: (json.dumps(figures, indent=1) + "\n").encode()})
    for path in programs:
        mode = path.stat().st_mode
        path.chmod(mode | (mode & 0o444) >> 2)
    return figures


def _programs(project: Project, result: Finalist) -> dict[str, bytes]:
    """By name: what was linked, the other names of its libraries, and what was made from the binary, such as a .hex."""
    binary, copy = project.binary, project.build.tree.copy
    linked = {path: looking_beside_itself(result.image[path], copy) for path in project.build.linked}
    found = {path.name: made for path, made in result.image.items() if path.with_suffix("") == binary.with_suffix("")}
    for path, made in linked.items():
        found |= dict.fromkeys((link.name for link in path.parent.glob("*.so*") if link.resolve() == path), made)
        found[path.name] = made
    found[binary.name] = linked.get(binary) or next(
        made for step, made in result.objects.items() if step.object == binary
    )
    if os.fsencode(copy) in found[binary.name]:
        project.warnings.append(f"{binary.name} holds the path of a temporary copy. Use your own build with the flags.")
    return found


def check_folder_is_ours(folder: Path) -> None:
    """An earlier result may be replaced, and nothing else."""
    taken = [folder / name for name in (*FILES, "bin", "plugin-source") if os.path.lexists(folder / name)]
    if taken and not (folder / PLUGIN in taken and folder / ORDER in taken):
        raise InputError(f"the results would overwrite {taken[0]}. Choose another folder with -o.")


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
