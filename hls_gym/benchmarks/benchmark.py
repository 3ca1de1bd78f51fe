"""A benchmark is a program's source under a URI. The user's own files have `file://` URIs."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote, unquote

from hls_gym.benchmarks.options import NO_OPTIONS, Options, PathLike, as_paths, make_options, parse_query
from hls_service.errors import InputError
from hls_service.hls.source import Source
from hls_service.llvm.clang import is_source
from hls_service.projects.reading import is_project_file, project_file_in, read_project
from hls_service.worker import Program


@dataclass(frozen=True, eq=False)
class Benchmark:
    """Compares equal to its URI, as CompilerGym's do."""

    uri: str
    source: Source
    compiled: Program | None = field(default=None, repr=False)  # with this it runs where its files are not

    def __str__(self) -> str:
        return self.uri

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Benchmark | str) and self.uri == str(other)

    def __hash__(self) -> int:
        return hash(self.uri)

    def with_options(self, options: Options) -> "Benchmark":
        """Its URI names them."""
        if (source := options.over(self.source)) == self.source:
            return self
        if self.uri.startswith("file://"):
            return benchmark_of(source)
        name, earlier = split_options(self.uri)
        return Benchmark(f"{name}?{(earlier | options).query()}", source)


def make_benchmark(
    files: PathLike | Iterable[PathLike],
    include_dirs: PathLike | Iterable[PathLike] = (),
    defines: str | Iterable[str] = (),
    top: str | None = None,
    tb_args: str | Iterable[str] | None = None,
) -> Benchmark:
    """One program from C, C++ or IR files, or a project. Its URI names all of it, so a state replays from one line.

    >>> make_benchmark(["/src/main.c", "/src/fir.c"], defines=["TAPS=8"], top="fir").uri
    'file:///src/main.c?file=/src/fir.c&D=TAPS%3D8&top=fir'
    """
    options = make_options(include_dirs, defines, top, tb_args)
    return benchmark_of(options.over(joined(source_at(path, options) for path in as_paths(files))))


def source_at(path: Path, options: Options = NO_OPTIONS) -> Source:
    """That of a file, a project file, or a folder. One without a project file needs a top in the `options`."""
    if os.path.isdir(path):
        if (project_file := project_file_in(path)) is None:
            if options.top and (files := [file for file in sorted(path.glob("[!.]*")) if is_source(file)]):
                return Source(tuple(files))
            raise InputError(f"{path} is a folder with no hls_config.cfg or Tcl script. Name the source files in it.")
        path = project_file
    if not is_project_file(path):
        return Source((path,))
    return Source.of_project(read_project(path))


def joined(parts: Iterable[Source]) -> Source:
    """One program of them all. A project comes first, and says what the top is."""
    sources = sorted(parts, key=lambda part: (part.project is None, part.top is None))
    if not sources:
        raise InputError("a benchmark needs at least one file.")
    first, *others = sources
    if others and others[0].project:
        raise InputError(f"{first.origin} and {others[0].origin} are two projects. Give one.")
    listed = first.files if first.project else ()
    return replace(
        first,
        files=(*first.files, *(file for part in others for file in part.files if file.resolve() not in listed)),
        include_dirs=tuple(folder for part in sources for folder in part.include_dirs),
        defines=tuple(define for part in sources for define in part.defines),
    )


def benchmark_of(source: Source) -> Benchmark:
    source = replace(source, files=_absolute(source.files), include_dirs=_absolute(source.include_dirs))
    given = Source.of_project(source.project) if source.project else Source(source.files[:1])
    changed = {
        name: getattr(source, name) for name in ("top", "tb_args") if getattr(source, name) != getattr(given, name)
    }
    query = Options(source.include_dirs, source.defines, **changed).query(source.files[len(given.files) :])
    return Benchmark(f"file://{quote(os.fsencode(source.origin))}{'?' if query else ''}{query}", source)


def benchmark_from_file_uri(uri: str) -> Benchmark:
    if not uri.startswith("file:///"):
        raise InputError(f"{uri}: a file's URI holds its absolute path, as in file:///home/me/fir.c.")
    path, _, query = uri.removeprefix("file://").partition("?")
    files, options = parse_query(uri, query)
    return make_benchmark([unquote(path, errors="surrogateescape"), *files], **vars(options))


def split_options(uri: str) -> tuple[str, Options]:
    """Those that follow the name of a dataset's benchmark, which may hold a question mark itself."""
    name, mark, query = uri.rpartition("?")
    if not (mark and "=" in query):
        return uri, NO_OPTIONS
    files, options = parse_query(uri, query)
    if files:
        raise InputError(f"{uri}: only the URI of a file can name more files.")
    return name, options


def _absolute(paths: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(path.absolute() for path in paths)
