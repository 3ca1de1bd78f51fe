"""Collects what a project file says, in either format, and checks it into a `Project`."""

import json
import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from hls_service.errors import InputError
from hls_service.llvm.clang import is_source
from hls_service.projects.files import Place, is_header, locate, matches, read_text
from hls_service.projects.flags import Flags, compile_flags
from hls_service.projects.limits import CHARACTERS_A_STEP, Budget
from hls_service.projects.project import Directive, Project, ProjectFile

_NANOSECONDS = {"ps": 1e-3, "ns": 1.0, "us": 1e3}
_HERTZ = {"hz": 1.0, "khz": 1e3, "mhz": 1e6, "ghz": 1e9}
_STEPS_A_FILE = 10


@dataclass(frozen=True)
class Listed:
    path: Path
    place: Place
    is_testbench: bool = False
    flags: Flags = field(default_factory=Flags)
    simulation_flags: Flags = field(default_factory=Flags)


@dataclass
class Draft:
    listed: list[Listed] = field(default_factory=list)
    top: str | None = None
    clock_ns: float | None = None
    arguments: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by "csim" or "cosim"
    link_flags: dict[str, Flags] = field(default_factory=dict)  # likewise
    directives: list[Directive] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def has_design(self) -> bool:
        return any(is_source(file.path) and not file.is_testbench for file in self.listed)

    def add_black_box(self, description: Path, folders: tuple[Path, ...], budget: Budget, place: Place) -> None:
        text = read_text(description, place)
        budget.spend(place, len(text) // CHARACTERS_A_STEP)
        folders = (*folders, description.parent)
        for name, flags in _c_models(text, description, place):
            budget.spend(place, _STEPS_A_FILE)
            self.listed.append(Listed(locate(folders, name), place, flags=compile_flags(flags, folders, budget, place)))
        self.warnings.append(f"{place}: the C model of the black box {description.name} is counted in place of its RTL")

    def finish(self, path: Path) -> Project:
        listed = self._each_once()
        sources = [file for file in listed if is_source(file.path)]
        if not sources:
            raise InputError(f"{path} names no C or C++ source. Give the main project file, or the sources and --top.")
        for file in sources:
            if not os.path.isfile(file.path):
                raise InputError(
                    f"{file.place}: the source {file.path} is missing. Correct the path, or make the file."
                )
        data = [file for file in listed if not is_source(file.path) and (file.is_testbench or not is_header(file.path))]
        link = self.link_flags.get("csim", self.link_flags.get("cosim", Flags()))
        missing = [f"{file.place}: {file.path} is missing" for file in data if not os.path.exists(file.path)]
        return Project(
            path=path,
            files=tuple(map(_project_file, sources)),
            top=self.top,
            clock_ns=self.clock_ns,
            data=tuple(file.path for file in data if os.path.exists(file.path)),
            arguments=self.arguments.get("csim", self.arguments.get("cosim", ())),
            link_flags=link.kept,
            directives=tuple(self.directives),
            warnings=tuple(dict.fromkeys([*self.warnings, *missing, *_dropped_flags(path, sources, link)])),
        )

    def _each_once(self) -> list[Listed]:
        """The design's files first. A file that is listed again keeps its position and takes the later flags."""
        design = {file.path: file for file in self.listed if not file.is_testbench}
        testbench = {file.path: file for file in self.listed if file.is_testbench}
        design = {path: file for path, file in design.items() if is_source(path) or path not in testbench}
        return [*design.values(), *(file for path, file in testbench.items() if path not in design)]


def same_project(first: Project, second: Project) -> bool:
    return replace(first, path=second.path, warnings=second.warnings) == second


def named_files(name: str, folders: tuple[Path, ...], budget: Budget, place: Place) -> list[Path]:
    """The file of this name, or else those that it matches as a pattern."""
    budget.spend(place, _STEPS_A_FILE)
    path = locate(folders, name)
    if os.path.exists(path) or not re.search(r"[*?]", name):
        return [path]
    found = matches(folders[0], name, budget, place)
    budget.spend(place, _STEPS_A_FILE * len(found))
    return [locate(folders, match) for match in found] or [path]


def top_name(text: str, place: Place) -> str:
    if not re.fullmatch(r"(::)?[A-Za-z_][\w:<>, ]*", text := text.strip()):
        raise InputError(f"{place}: {text[:80]!r} is no function's name. Name the top function.")
    return text


def period_ns(text: str, place: Place, unit: str = "ns") -> float:
    """A period or a frequency. `unit` is that of a bare number."""
    if found := re.fullmatch(r"([0-9]{1,20}(?:\.[0-9]*)?|\.[0-9]+)(e[+-]?[0-9]{1,2})? *([a-z]*)", text.strip().lower()):
        number, unit = float(found[1] + (found[2] or "")), found[3] or unit
        if number > 1e-30 and unit in _NANOSECONDS:
            return number * _NANOSECONDS[unit]
        if number > 1e-30 and unit in _HERTZ:
            return 1e9 / (number * _HERTZ[unit])
    raise InputError(f"{place}: {text[:80]!r} is no clock. Give a period such as 5ns, or a frequency such as 200MHz.")


def _project_file(file: Listed) -> ProjectFile:
    flags, simulation_flags = file.flags.for_source(file.path), file.simulation_flags.for_source(file.path)
    return ProjectFile(file.path, file.is_testbench, flags, simulation_flags)


def _dropped_flags(path: Path, sources: list[Listed], link: Flags) -> list[str]:
    dropped = [flag for file in sources for flag in file.flags.dropped + file.simulation_flags.dropped]
    names = ", ".join(dict.fromkeys([*dropped, *link.dropped]))
    return [f"{path}: these flags are not passed on: {names}"] if names else []


def _c_models(text: str, description: Path, place: Place) -> list[tuple[str, str]]:
    """The name and the flags of each file."""
    try:
        models = [(entry["c_file"], entry.get("cflag", "")) for entry in json.loads(text)["c_files"]]
    except json.JSONDecodeError as error:
        raise InputError(f"{description}:{error.lineno}: this is not JSON: {error.msg}. Correct it.") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        models = []
    if not models or not all(isinstance(word, str) and word.isprintable() for model in models for word in model):
        raise InputError(f'{place}: {description} names no C model. Give it "c_files": [{{"c_file": "model.cpp"}}].')
    return models
