"""Finds a folder's project file, and reads a project file of either format."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from hls_service.errors import InputError
from hls_service.projects.files import absolute, read_text
from hls_service.projects.project import Project

_CONFIG = "hls_config.cfg"
_USUAL_SCRIPTS = ("run_hls.tcl", "script.tcl")


def is_project_file(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() in (".cfg", ".tcl")


def read_project(path: str | os.PathLike[str]) -> Project:
    # Clients import this module at start-up, and most of them read no project.
    from hls_service.projects.config import read_config
    from hls_service.projects.script import read_script

    path = _absolute(path)
    if not is_project_file(path):
        raise InputError(f"{path} is no project file. Give a .cfg or a .tcl file.")
    return read_config(path) if path.suffix.lower() == ".cfg" else read_script(path)


def project_file_in(folder: str | os.PathLike[str]) -> Path | None:
    """A project that cannot be read still counts, so that reading it tells the user why."""
    folder = _absolute(folder)
    try:
        names = sorted(name for name in os.listdir(folder) if name.lower().endswith((".cfg", ".tcl")))
    except (OSError, ValueError):
        return None
    paths = [folder / name for name in names if os.path.isfile(folder / name)]
    configs = [path for path in paths if path.suffix.lower() == ".cfg"]
    scripts = [path for path in paths if path.suffix.lower() == ".tcl"]
    return (
        next((path for path in reversed(configs) if path.name.lower() == _CONFIG), None)
        or _only([path for path in configs if _is_hls_config(path)])
        or _only(_kept(scripts, lambda path: path.name.lower() in _USUAL_SCRIPTS))
        or _only(_kept(scripts, lambda path: path.name.lower() not in _USUAL_SCRIPTS))
    )


def _absolute(path: str | os.PathLike[str]) -> Path:
    return absolute(Path("/"), str(Path(path).absolute()))


def _code(path: Path) -> str:
    """Without lines of comment, and empty if the file cannot be read."""
    try:
        return re.sub(r"(?m)^[ \t]*#.*", "", read_text(path))
    except InputError:
        return ""


def _is_hls_config(path: Path) -> bool:
    return bool(re.search(r"(?m)^[ \t]*(hls\.)?(syn|tb)\.file[ \t]*=", _code(path)))


def _kept(scripts: list[Path], is_wanted: Callable[[Path], bool]) -> list[Path]:
    """The wanted scripts that add sources, without those that are only a part of another."""
    code = {path: _code(path) for path in scripts if is_wanted(path)}
    found = [path for path in code if _adds_sources(path, code[path])]
    sourcing = {path: " ".join(re.findall(r"\bsource\s.*", code[path])) for path in found}
    mentioned = {path: set(re.split(r"""[\s/"{}\[\];]""", text)) for path, text in sourcing.items()}
    return [
        path for path in found if not any(path.name in mentioned[other] for other in found if other != path)
    ] or found


def _adds_sources(script: Path, code: str) -> bool:
    # Vivado's own scripts have `add_files` too, but none of the commands of HLS.
    adds = re.search(r"\badd_files?\s", code)
    if adds and re.search(r"\b(set_top|open_solution|open_component|csynth_design|csim_design)\b", code):
        return True
    return bool(adds or re.search(r"\bsource\s", code)) and _read_quietly(script) is not None


def _read_quietly(path: Path) -> Project | None:
    try:
        return read_project(path)
    except InputError:
        return None


def _only(candidates: list[Path]) -> Path | None:
    if len(candidates) > 1:
        from hls_service.projects.draft import same_project

        first, *others = map(_read_quietly, candidates)
        if not all(first and other and same_project(first, other) for other in others):
            names = ", ".join(path.name for path in candidates)
            raise InputError(f"{candidates[0].parent} has several projects: {names}. Give the file of one.")
    return candidates[0] if candidates else None
