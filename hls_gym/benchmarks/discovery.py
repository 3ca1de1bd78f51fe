"""Finds the programs in a folder, by rules that know no suite. docs/datasets.md lists them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from hls_gym.benchmarks.dataset import Contents
from hls_gym.benchmarks.linking import Linker
from hls_gym.benchmarks.options import NO_OPTIONS, Options
from hls_gym.benchmarks.scan import Scanner
from hls_gym.benchmarks.tree import file_digest, files_in
from hls_gym.progress import map_on_all_cores, say
from hls_service.errors import InputError
from hls_service.hls.source import Source, check_defines
from hls_service.llvm.clang import is_source
from hls_service.projects.project import Project
from hls_service.projects.reading import is_project_file, project_file_in, read_project


def find_programs(root: Path, options: Options = NO_OPTIONS, subfolders: Sequence[str] = (".",)) -> Contents:
    """The programs under `root`, or in some of its subfolders. All paths are absolute."""
    check_defines(options.defines)
    files = [file for subfolder in subfolders for file in files_in(root / subfolder)]
    headers = [file for folder in options.include_dirs for file in files_in(folder)]
    scanner = Scanner(root, [*files, *headers], options.include_dirs, options.defines)
    scans = map_on_all_cores("Finding programs", scanner.scan, list(filter(is_source, files)))
    linker = Linker(scans)
    projects = list(_projects(root, files))
    places = [(main, home) for main in linker.mains for home in linker.homes(main)]
    names = _names([(main.path.relative_to(root), home.relative_to(root)) for main, home in places])
    programs = {}
    for name, (main, home) in zip(names, places, strict=True):
        parts = linker.link(main, home)
        folders = dict.fromkeys([*options.include_dirs, *(folder for part in parts for folder in part.include_dirs)])
        programs[name] = Source(tuple(part.path for part in parts), tuple(folders))
    shared = replace(options, include_dirs=())
    programs = {name: shared.over(it) for name, it in _with_projects(root, programs, projects, options).items()}
    listed = {file.path for project in projects for file in project.files}
    for files_tied, symbol in linker.ties.items():
        taken, rival = (file.relative_to(root) for file in files_tied)
        if listed.isdisjoint(files_tied):
            say(f"warning: {taken} and {rival} both define {symbol}. {taken} is used; remove it to use the other.")
    inputs = {file for scan in scans for file in (scan.path, *scan.includes)}
    inputs |= {file for it in projects for file in files if file == it.path or any(map(file.is_relative_to, it.data))}
    return Contents(root, dict(sorted(programs.items())), {file: file_digest(file) for file in sorted(inputs)})


def _projects(root: Path, files: Iterable[Path]) -> Iterator[Project]:
    for folder in dict.fromkeys(file.parent for file in files if is_project_file(file)):
        try:
            if path := project_file_in(folder):
                yield read_project(path)
        except InputError as error:
            say(f"warning: a project is left out: {str(error).replace(f'{root}/', '')}")


def _with_projects(
    root: Path, found: dict[str, Source], projects: list[Project], options: Options
) -> dict[str, Source]:
    """A project takes the place of its testbench's program. If that has all its files, it gets the others too."""
    mains = {file.path for it in projects for file in it.files if file.path.is_relative_to(it.path.parent)}
    programs = {name: source for name, source in found.items() if source.files[0] not in mains}
    for project in projects:
        source = replace(Source.of_project(project), include_dirs=options.include_dirs)
        folder = project.path.parent.relative_to(root)
        name = str(folder) if folder.name else project.top or project.path.stem
        for twin_name, twin in found.items():
            if twin.files[0] in source.files and set(source.files) <= set(twin.files):
                others = tuple(file for file in twin.files if file not in source.files)
                source = replace(source, files=source.files + others, include_dirs=twin.include_dirs)
                if programs.get(twin_name) is twin:
                    del programs[twin_name]
                break
        programs[str(folder / project.path.name) if name in programs else name] = source
    return programs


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
