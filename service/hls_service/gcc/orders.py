"""Orders for a program, a file or a function, and the order file that the plug-in reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from hls_service.gcc.passes import REGIONS, Passes, Pipeline

FORMAT_VERSION = 1


class Order(NamedTuple):
    """The movable passes of each region, and options. None leaves that part to the file, and in the end to GCC."""

    ipa: Passes | None = None
    early: Passes | None = None
    gimple: Passes | None = None
    loop: Passes | None = None
    rtl: Passes | None = None
    late: Passes | None = None
    early_options: tuple[str, ...] | None = None  # until inlining is done
    options: tuple[str, ...] | None = None  # from then on
    padding: tuple[str, ...] | None = None  # the number of bytes to leave before the function

    def changed(self, **parts: tuple[str, ...] | None) -> Order:
        return self._replace(**parts)

    def lines(self, pipeline: Pipeline) -> Iterator[str]:
        for key, words in self._asdict().items():
            if words is not None:
                text = pipeline.spell(key, words) if key in REGIONS else " ".join(words)
                yield f"{key.replace('_', '-')} {text}".rstrip()


@dataclass(frozen=True)
class FileOrder:
    order: Order = field(default_factory=Order)
    functions: Mapping[str, Order] = field(default_factory=dict)
    fingerprints: Mapping[str, Iterable[str]] = field(default_factory=dict)  # of the bodies that the orders are for

    def lines(self, pipeline: Pipeline) -> Iterator[str]:
        yield from self.order.lines(pipeline)
        for name, order in self.functions.items():
            if order != Order():
                yield " ".join(["function", name, *self.fingerprints.get(name, ())])
                yield from (f"  {line}" for line in order.lines(pipeline))


def order_file(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in (f"hls-gym order {FORMAT_VERSION}", *lines)).encode(errors="surrogateescape")


def lines_of_files(files: Mapping[str, FileOrder], pipeline: Pipeline) -> Iterator[str]:
    for name, order in files.items():
        yield from ("", f"file {name}")
        yield from (f"  {line}" for line in order.lines(pipeline))
