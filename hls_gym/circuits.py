"""A program's circuit as Verilog: making it, and saving it."""

import os
from collections.abc import Sequence
from pathlib import Path

from hls_gym.files import write_files, writing
from hls_service.errors import InputError
from hls_service.hls.program import CompiledSource
from hls_service.hls.verilog.results import Design
from hls_service.service import Service

MANIFEST = "written-by-hls-gym.txt"
_SECONDS = 600  # text takes far longer than an evaluation


def make_design(service: Service, program: CompiledSource, passes: Sequence[str]) -> Design:
    return service.observe(program, tuple(passes), "Verilog", is_last=True, timeout=_SECONDS)


def save_design(design: Design, folder: Path) -> None:
    """In place of any earlier one, so that `*.v` is always one circuit. No other file is touched."""
    earlier = _written(folder)
    for name in design.files.keys() - earlier:
        if os.path.lexists(folder / name):
            raise InputError(f"the circuit would overwrite {folder / name}. Choose another folder with -o.")
    files = {**design.files, MANIFEST: "".join(f"{name}\n" for name in design.files)}
    write_files({folder / name: text.encode() for name, text in files.items()})
    _remove(folder, earlier - files.keys())


def remove_design(folder: Path) -> None:
    _remove(folder, _written(folder) | {MANIFEST})


def _written(folder: Path) -> set[str]:
    with writing(folder):
        return set((folder / MANIFEST).read_text(errors="replace").split()) if (folder / MANIFEST).is_file() else set()


def _remove(folder: Path, names: set[str]) -> None:
    """Whatever the list says, nothing outside the folder."""
    for path in [*folder.glob("*.*"), *folder.glob("test/*.*")]:
        if str(path.relative_to(folder)) in names:
            with writing(path):
                path.unlink()
