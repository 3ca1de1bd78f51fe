"""Tries the layout, and leaves all that the user's ordinary build needs to make the same program."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from hls_gym.builds.results import PROGRAMS, programs_of, save
from hls_gym.builds.timing import Timing
from hls_gym.layout.plan import layout_flags
from hls_gym.layout.project import Project, Show
from hls_service.builds.build import Image

_FORMAT = 1


class Trial(NamedTuple):
    files: dict[str, bytes]
    image: Image
    misses_before: int
    misses: int
    timing: Timing | None  # None if it is no gain

    @property
    def is_gain(self) -> bool:
        return self.misses < self.misses_before


def try_layout(project: Project, show: Show) -> Trial:
    settings = project.settings
    show(0.45, "building with the layout")
    files, image = project.make(settings.algorithms)
    show(0.75, "counting misses")
    before, after = (project.misses(each, settings.cache_kb) for each in (project.baseline, image))
    show(0.9, "timing")
    return Trial(files, image, before, after, project.time(image) if after < before else None)


def write_results(folder: Path, project: Project, trial: Trial) -> dict[str, Any]:
    """Returns the figures. A layout that is no gain is turned down, and the result is then the build as it is."""
    folder, settings, functions = folder.resolve(), project.settings, project.profile.functions
    figures = {
        "format": _FORMAT,
        "misses_before": trial.misses_before,
        "misses": min(trial.misses, trial.misses_before),
        "misses_turned_down": None if trial.is_gain else trial.misses,
        "cache_kb": settings.cache_kb,
        "timed": trial.timing and trial.timing._asdict(),
        "algorithms": [name for name, is_on in vars(settings.algorithms).items() if is_on],
        "functions": len(functions),
        "function_bytes": sum(block.size for function in functions for block in function.blocks),
        "reached_bytes": sum(f.blocks[at].size for f in functions for at in +f.counts),
        "compiler": str(project.clang.driver),
        "flags": layout_flags(folder, project.clang, settings.algorithms) if trial.is_gain else [],
        "binary": str(folder / PROGRAMS / project.binary.name),
        "folder": str(folder),
    }
    image = trial.image if trial.is_gain else project.baseline
    save(folder, trial.files, programs_of(project.build, image, project.binary, project.warnings.append), figures)
    return figures
