"""Makes the scratch copy that a testbench runs in, with the files that it may read."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from hls_service.errors import InputError
from hls_service.hls.source import Source

MAX_BYTES, MAX_FILES = 1 << 30, 100_000
_SMALL_BYTES, _SMALL_FILES = 32 << 20, 1000
_STRING = re.compile(rb'^[ \t]*#[ \t]*include.*|"((?:\\.|[^"\\\n])+)"', re.MULTILINE)
_VITIS_FOLDER = "project/solution/csim/build"  # where Vitis runs a testbench, below the project's folder


def copy_data(source: Source, main: Path, texts: list[Path], working: Path, root: Path) -> tuple[Path, list[Path]]:
    """Returns the folder to run in, and the files that the project lists or the testbench names.

    The folder stands for the project's, or else for the one that holds `main`. That one is copied whole if it is
    small. It lies as deep in `root` as the original does on the disk, so `../` leads to copies too.
    """
    home = source.project.path.parent if source.project else Path(os.path.normpath(main.parent))
    folder = root / "/".join(["_"] * _VITIS_FOLDER.count("/")) / home.relative_to(home.anchor)
    sources = [Path(os.path.normpath(working / file)) for file in source.files]
    places = [home, Path(os.path.commonpath([home, *sources])), *(file.parent for file in sources), working]
    named = {
        **_existing(_names_in(texts, source.defines), places),
        **{Path(path.name): path for path in (source.project.data if source.project else ())},
        **_existing(_with_values(source.tb_args or ()), [working, *places]),
    }
    wanted = dict(islice((pair for name, path in named.items() for pair in _files(path, name)), MAX_FILES + 1))
    if _is_over(wanted, MAX_FILES, MAX_BYTES):
        limit = f"{MAX_BYTES >> 30} GB, or of {MAX_FILES:,} files"
        raise InputError(f"the testbench's data passes the limit of {limit}: {', '.join(map(str, named.values()))}.")
    rest = dict(islice(_files(home, Path()), _SMALL_FILES + 1))
    folder.mkdir(parents=True)
    for name, path in {**({} if _is_over(rest, _SMALL_FILES, _SMALL_BYTES) else rest), **wanted}.items():
        if (target := Path(os.path.normpath(folder / name))).is_relative_to(root):
            _copy(path, target)
    return folder, [path for path in wanted.values() if os.path.isfile(path)]


def _names_in(texts: list[Path], defines: Iterable[str]) -> Iterator[str]:
    """Whatever in the strings could be a path: all of one, a word of a command, or the folder before a `%d`."""
    for text in (*(path.read_bytes() for path in texts), *map(os.fsencode, defines)):
        for string in map(os.fsdecode, filter(None, _STRING.findall(text))):
            for name in (string, *string.split()):
                yield os.path.dirname(name.partition("%")[0]) if "%" in name else name


def _with_values(arguments: Iterable[str]) -> Iterator[str]:
    for argument in arguments:
        yield from (argument, argument.partition("=")[2])


def _existing(names: Iterable[str], places: list[Path]) -> dict[Path, Path]:
    """Each relative name with the first place that has it. One that is only the way to a file brings its folder."""
    found, folders = {}, list(dict.fromkeys(places))
    for name in map(Path, dict.fromkeys(names)):
        if not name.is_absolute() and name.name not in ("", "..") and "\0" not in str(name):
            from_vitis = os.path.normpath(folders[0] / _VITIS_FOLDER / name) if name.parts[0] == ".." else ""
            paths = (*(os.path.normpath(place / name) for place in folders), from_vitis)
            if path := next(filter(os.path.exists, paths), None):
                found[name] = Path(path)
    return found


def _files(path: Path, name: Path, above: frozenset[str] = frozenset()) -> Iterator[tuple[Path, Path]]:
    """A file, or a folder and all that is not hidden in it, each with its name in the copy. Links are followed."""
    if os.path.isfile(path) and os.access(path, os.R_OK):
        yield name, path
    elif os.path.isdir(path) and (real := os.path.realpath(path)) not in above:
        yield name, path
        for entry in path.glob("[!.]*"):
            yield from _files(entry, name / entry.name, above | {real})


def _is_over(files: dict[Path, Path], count: int, size: int) -> bool:
    return len(files) > count or sum(map(_size, files.values())) > size


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _copy(path: Path, target: Path) -> None:
    """Only contents, so that no link leads a write back to the user's files."""
    try:
        (target if path.is_dir() else target.parent).mkdir(parents=True, exist_ok=True)
        if not path.is_dir():
            shutil.copyfile(path, target)
            target.chmod(path.stat().st_mode | 0o600)
    except FileNotFoundError:  # another program has just removed it
        pass
    except OSError as error:
        raise InputError(f"cannot copy {path} for the testbench: {error.strerror}.") from None
