"""Copies a program's files into a folder, with pragmas for the predicted factors."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from hls_gym.files import reading, write_files
from hls_gym.unroll.c_text import find_macros
from hls_gym.unroll.pragmas import DIALECTS, HAS_PRAGMA, add_pragmas
from hls_gym.unroll.prediction import Prediction
from hls_service.errors import InputError
from hls_service.hls.compiling import own_inputs, own_text
from hls_service.hls.program import CompiledSource
from hls_service.hls.source import Source
from hls_service.llvm.clang import is_source
from hls_service.projects.reading import read_project

_MAX_SCRIPT_BYTES = 1 << 20


class Annotated(NamedTuple):
    changed: list[Path]
    copied: list[Path]  # as they were: the other sources, headers and data, and the project file
    left_out: dict[str, str]  # why, by place
    warnings: list[str]


def write_annotated(
    source: Source,
    program: CompiledSource,
    predictions: Sequence[Prediction],
    dialect: str,
    folder: Path,
    may_replace: bool = False,
) -> Annotated:
    """The copies lie to each other as the originals do, so that their includes and the project still work."""
    if not program.is_current():
        raise InputError("the program's files have changed since it was compiled. Run the command again.")
    originals = {path: _read(path) for path in _all_files(source, program)}
    data = set(_normalised(program.kernel.data if program.kernel else ()))
    texts = {path: originals[path] for path in _normalised(own_text(program.units)) if path not in data}
    definitions = "\n".join(f"#define {it.replace('=', ' ', 1)}" for it in source.defines)
    macros = find_macros([definitions, *(text.decode("latin-1") for text in texts.values())])
    by_file, left_out = _by_file(predictions, texts)
    contents = dict(originals)
    for path, factors in by_file.items():
        contents[path], reasons = add_pragmas(texts[path], factors, DIALECTS[dialect], macros)
        left_out |= {f"{_name(path)}:{line}": reason for line, reason in sorted(reasons.items())}
    root = os.path.commonpath([path.parent for path in originals])
    targets = {path: folder / path.relative_to(root) for path in originals}
    _check_targets({targets[path]: content for path, content in contents.items()}, originals, may_replace)
    write_files({targets[path]: content for path, content in contents.items()})
    changed = [targets[path] for path in originals if contents[path] != originals[path]]
    warnings = _check_project(targets[source.project.path], changed) if source.project else []
    return Annotated(changed, [it for it in targets.values() if it not in changed], left_out, warnings)


def _all_files(source: Source, program: CompiledSource) -> list[Path]:
    listed = [source.project.path, *source.project.data, *_beside(source.project.path)] if source.project else []
    paths = [*source.files, *own_inputs(program.units), *listed]
    return _normalised(it for path in paths for it in (path, *sorted(path.rglob("*"))) if it.is_file())


def _beside(project_file: Path) -> list[Path]:
    """A script may read others, under any name. Vitis keeps a solution's directives two folders down."""
    found = [*project_file.parent.glob("[!.]*"), *project_file.parent.glob("*/*/directives.tcl")]
    readable = (it for it in sorted(found) if it.is_file() and os.access(it, os.R_OK))
    return [it for it in readable if it.stat().st_size <= _MAX_SCRIPT_BYTES]


def _check_project(copy: Path, changed: list[Path]) -> list[str]:
    try:
        listed = {file.path for file in read_project(copy).files}
    except InputError as error:
        return [f"the copy of the project lacks something: {error}"]
    if any(is_source(path) for path in changed) and listed.isdisjoint(_normalised(changed)):
        return [f"{copy} still names the original files. Make its paths relative."]
    return []


def _normalised(paths: Iterable[Path]) -> list[Path]:
    return list(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))


def _read(path: Path) -> bytes:
    with reading(path, "file"):
        return path.read_bytes()


def _name(path: Path) -> str:
    """As LLVM gives it back."""
    return os.fsencode(path.name).decode(errors="replace")


def _by_file(
    predictions: Sequence[Prediction], files: Iterable[Path]
) -> tuple[dict[Path, dict[int, int]], dict[str, str]]:
    """The factors by line, and why any loop has none."""
    factors: dict[Path, dict[int, int]] = defaultdict(dict)
    left_out = {}
    for it in predictions:
        name, _, line = it.place.rpartition(":")
        paths = [path for path in files if _name(path) == name]
        if it.is_fixed:
            left_out[it.place] = HAS_PRAGMA
        elif len(paths) != 1:
            left_out[it.place] = "several files have that name" if paths else "it is not in your C or C++ files"
        else:
            factors[paths[0]][int(line)] = it.factor
    return factors, left_out


def _check_targets(contents: dict[Path, bytes], originals: Iterable[Path], may_replace: bool) -> None:
    for target in filter(os.path.exists, contents):
        if any(target.samefile(path) for path in originals):
            raise InputError(f"{target} is one of the program's own files. Choose another folder with -o.")
        if not may_replace and _read(target) != contents[target]:
            raise InputError(f"{target} exists. Choose another folder with -o, or replace it with --force.")
