"""What every folder of results has: the compiler's flags, the programs as they were checked, and the figures."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from hls_gym.files import write_files
from hls_service.builds.build import Build, Image
from hls_service.builds.objects import looking_beside_itself
from hls_service.errors import InputError

FLAGS, RESULT, PROGRAMS = "flags", "result.json", "bin"


def response_file(flags: Iterable[str]) -> bytes:
    """As GCC and clang read it after an @."""
    return os.fsencode(" ".join(re.sub(r"""[\s'"\\]""", r"\\\g<0>", flag) for flag in flags) + "\n")


def programs_of(build: Build, image: Image, binary: Path, warn: Callable[[str], None]) -> dict[str, bytes]:
    """By name: what was linked, the other names of its libraries, and what was made from the binary, such as a .hex."""
    copy = build.tree.copy
    linked = {path: looking_beside_itself(image[path], copy) for path in build.linked}
    found = {path.name: made for path, made in image.items() if path.with_suffix("") == binary.with_suffix("")}
    for path, made in linked.items():
        found |= dict.fromkeys((link.name for link in path.parent.glob("*.so*") if link.resolve() == path), made)
        found[path.name] = made
    found[binary.name] = linked.get(binary) or image[binary]
    if os.fsencode(copy) in found[binary.name]:
        warn(f"{binary.name} holds the path of a temporary copy. Use your own build with the flags.")
    return found


def save(folder: Path, files: Mapping[str, bytes], programs: Mapping[str, bytes], figures: Mapping[str, Any]) -> None:
    """The flags are those of the figures."""
    files = {**files, FLAGS: response_file(figures["flags"]), RESULT: (json.dumps(figures, indent=1) + "\n").encode()}
    executables = {folder / PROGRAMS / name: made for name, made in programs.items()}
    write_files({**executables, **{folder / name: contents for name, contents in files.items()}})
    for path in executables:
        mode = path.stat().st_mode
        path.chmod(mode | (mode & 0o444) >> 2)


def check_folder_is_ours(folder: Path, always: Sequence[str], others: Sequence[str] = ()) -> None:
    """An earlier result, which is known by the files that it `always` has, may be replaced, and nothing else."""
    taken = [name for name in (*always, FLAGS, RESULT, *others, PROGRAMS) if os.path.lexists(folder / name)]
    if taken and not set(always) <= set(taken):
        raise InputError(f"the results would overwrite {folder / taken[0]}. Choose another folder with -o.")
