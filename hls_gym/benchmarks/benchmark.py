"""A benchmark is a program's source under a URI. The user's own files have `file://` URIs."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qs, quote, unquote, urlencode, urlsplit

from hls_service.errors import InputError
from hls_service.hls.program import Source
from hls_service.worker import Program

PathLike = str | os.PathLike[str]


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


def make_benchmark(
    files: PathLike | Iterable[PathLike],
    include_dirs: PathLike | Iterable[PathLike] = (),
    defines: str | Iterable[str] = (),
) -> Benchmark:
    """One program from C, C++ or IR files. Its URI names all of it, so a state replays from one line.

    >>> make_benchmark(["/src/main.c", "/src/fir.c"], defines=["TAPS=8"]).uri
    'file:///src/main.c?file=/src/fir.c&D=TAPS%3D8'
    """
    source = Source(_absolute(files), _absolute(include_dirs), as_texts(defines))
    if not source.files:
        raise InputError("a benchmark needs at least one file.")
    parts: dict[str, Iterable[PathLike]] = {"file": source.files[1:], "I": source.include_dirs, "D": source.defines}
    query = urlencode([(key, os.fsencode(value)) for key, values in parts.items() for value in values], safe="/")
    return Benchmark(f"file://{quote(os.fsencode(source.files[0]))}{'?' if query else ''}{query}", source)


def benchmark_from_file_uri(uri: str) -> Benchmark:
    if not uri.startswith("file:///"):
        raise InputError(f"{uri}: a file's URI holds its absolute path, as in file:///home/me/fir.c.")
    parts = urlsplit(uri)
    query = parse_qs(parts.query, errors="surrogateescape")
    if unknown := query.keys() - {"file", "I", "D"}:
        raise InputError(f"{uri}: unknown parameter {min(unknown)!r}. There are `file`, `I` and `D`.")
    files = [unquote(parts.path, errors="surrogateescape"), *query.get("file", ())]
    return make_benchmark(files, query.get("I", ()), query.get("D", ()))


def as_paths(paths: PathLike | Iterable[PathLike]) -> tuple[Path, ...]:
    return tuple(map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths))


def as_texts(texts: str | Iterable[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _absolute(paths: PathLike | Iterable[PathLike]) -> tuple[Path, ...]:
    return tuple(path.absolute() for path in as_paths(paths))
