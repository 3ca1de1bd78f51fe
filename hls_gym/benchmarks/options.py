"""What a user may lay over a program or a dataset: -I, -D, the top function and the testbench's arguments."""

import os
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar
from urllib.parse import parse_qs, urlencode

from hls_service.errors import InputError
from hls_service.hls.source import Source

PathLike = str | os.PathLike[str]
Item = TypeVar("Item")

_KEYS = ("file", "I", "D", "top", "tb_args")


@dataclass(frozen=True)
class Options:
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    top: str | None = None
    tb_args: tuple[str, ...] | None = None

    def __bool__(self) -> bool:
        return self != NO_OPTIONS

    def __or__(self, later: "Options") -> "Options":
        return Options(
            _extended(self.include_dirs, later.include_dirs),
            _extended(self.defines, later.defines),
            later.top or self.top,
            self.tb_args if later.tb_args is None else later.tb_args,
        )

    def over(self, source: Source) -> Source:
        return replace(source, **vars(Options(source.include_dirs, source.defines, source.top, source.tb_args) | self))

    def words(self) -> list[str]:
        """As on the command line."""
        words = [*(f"-I{folder}" for folder in self.include_dirs), *(f"-D{define}" for define in self.defines)]
        words += [f"--top={self.top}"] if self.top else []
        return words + ([] if self.tb_args is None else [f"--tb-args={shlex.join(self.tb_args)}"])

    def query(self, files: Iterable[Path] = ()) -> str:
        """As in a URI."""
        top, arguments = [self.top] if self.top else [], [] if self.tb_args is None else [shlex.join(self.tb_args)]
        parts: list[Iterable[PathLike]] = [files, map(Path.absolute, self.include_dirs), self.defines, top, arguments]
        pairs = [(key, os.fsencode(value)) for key, values in zip(_KEYS, parts, strict=True) for value in values]
        return urlencode(pairs, safe="/*")


NO_OPTIONS = Options()


def make_options(
    include_dirs: PathLike | Iterable[PathLike] = (),
    defines: str | Iterable[str] = (),
    top: str | None = None,
    tb_args: str | Iterable[str] | None = None,
) -> Options:
    """From what a user may write. `tb_args` as one text is split as a shell would."""
    if top is not None and not (isinstance(top, str) and top.strip()):
        raise InputError(f"the top must be the name of a function, not {top!r}.")
    try:
        arguments = shlex.split(tb_args) if isinstance(tb_args, str) else tb_args
    except ValueError as error:
        raise InputError(f"cannot split the testbench's arguments {tb_args!r}: {str(error).lower()}.") from None
    texts = (defines,) if isinstance(defines, str) else tuple(defines)
    options = Options(as_paths(include_dirs), texts, top, None if arguments is None else tuple(map(str, arguments)))
    if "\0" in "".join(options.words()):
        raise InputError("an option holds a zero byte. Remove it.")
    return options


def parse_query(uri: str, query: str) -> tuple[list[str], Options]:
    """The further files, and the options."""
    found = parse_qs(query, keep_blank_values=True, errors="surrogateescape")
    if unknown := found.keys() - set(_KEYS):
        raise InputError(f"{uri}: unknown parameter {min(unknown)!r}. There are {', '.join(_KEYS)}.")
    top, arguments = (found[key][-1] if key in found else None for key in ("top", "tb_args"))
    return found.get("file", []), make_options(found.get("I", ()), found.get("D", ()), top, arguments)


def as_paths(paths: PathLike | Iterable[PathLike]) -> tuple[Path, ...]:
    return tuple(map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths))


def _extended(earlier: tuple[Item, ...], later: tuple[Item, ...]) -> tuple[Item, ...]:
    """Laying the same options over a program twice changes nothing."""
    return earlier if earlier[len(earlier) - len(later) :] == later else earlier + later
