"""Finds the programs in a folder, by rules that know no suite. docs/datasets.md lists them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from hls_gym.benchmarks.dataset import Contents
from hls_gym.benchmarks.linking import Linker
from hls_gym.benchmarks.scan import Scanner
from hls_gym.benchmarks.tree import file_digest, files_in, is_source
from hls_gym.progress import map_on_all_cores, say
from hls_service.hls.program import Source, check_defines


def find_programs(
    root: Path, include_dirs: Sequence[Path] = (), defines: Sequence[str] = (), subfolders: Sequence[str] = (".",)
) -> Contents:
    """The programs under `root`, or in some of its subfolders. All paths are absolute."""
    check_defines(defines)
    files = [file for subfolder in subfolders for file in files_in(root / subfolder)]
    headers = [file for folder in include_dirs for file in files_in(folder)]
    scanner = Scanner(root, [*files, *headers], include_dirs, defines)
    scans = map_on_all_cores("Finding programs", scanner.scan, list(filter(is_source, files)))
    linker = Linker(scans)
    places = [(main, home) for main in linker.mains for home in linker.homes(main)]
    names = _names([(main.path.relative_to(root), home.relative_to(root)) for main, home in places])
    programs = {}
    for name, (main, home) in zip(names, places, strict=True):
        parts = linker.link(main, home)
        folders = dict.fromkeys([*include_dirs, *(folder for part in parts for folder in part.include_dirs)])
        programs[name] = Source(tuple(part.path for part in parts), tuple(folders), tuple(defines))
    for files_tied, symbol in linker.ties.items():
        taken, rival = (file.relative_to(root) for file in files_tied)
        say(f"warning: {taken} and {rival} both define {symbol}. {taken} is used; remove it to use the other.")
    inputs = {file for scan in scans for file in (scan.path, *scan.includes)}
    return Contents(root, dict(sorted(programs.items())), {file: file_digest(file) for file in sorted(inputs)})


def _names(places: list[tuple[Path, Path]]) -> list[str]:
    """A name for each file with a `main` and the folder that it is the program of.

    >>> _names([(Path(file), Path(file).parent) for file in ("fir.c", "sha/driver.c", "fft/fft.c", "fft/test.c")])
    ['fir', 'sha', 'fft', 'fft/test']
    """
    programs_in = Counter(home for _, home in places)

    def short(main: Path, home: Path) -> Path:
        stands_for_folder = programs_in[home] == 1 or main.stem == home.name or main.parent != home
        return home if home.name and stands_for_folder else home / main.stem

    def long(main: Path, home: Path) -> Path:
        return main if main.parent == home else home / main

    uses = Counter(short(*place) for place in places)
    return [str(short(*place) if uses[short(*place)] == 1 else long(*place)) for place in places]
