"""Padding before hot functions. Where a loop lies in the processor's lines can change its time by percents."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from hls_gym.gcc.function_search import Place
from hls_gym.gcc.project import File
from hls_service.builds.objects import Symbol
from hls_service.gcc.orders import FileOrder, Order

_LINE = 64


def paddings_like(baseline: Iterable[Symbol], now: Iterable[Symbol], names: Collection[str]) -> dict[str, int]:
    """The bytes before each of these functions that put it where in a line the baseline has it.

    >>> paddings_like([Symbol("f", 70, 9), Symbol("g", 200, 9)], [Symbol("f", 60, 9), Symbol("g", 80, 9)], "fg")
    {'f': 10, 'g': 46}
    """
    wanted, paddings = {symbol.name: symbol.address for symbol in baseline}, dict[str, int]()
    for name, address, _ in sorted(now, key=lambda symbol: symbol.address):
        if name in names and name in wanted and name not in paddings:
            paddings[name] = (wanted[name] - address - sum(paddings.values())) % _LINE
    return paddings


def padded(orders: Mapping[File, FileOrder], paddings: Mapping[Place, int]) -> dict[File, FileOrder]:
    result = dict(orders)
    for (file, name), padding in paddings.items():
        if padding:
            functions = result[file].functions
            moved = functions.get(name, Order()).changed(padding=(str(padding),))
            result[file] = replace(result[file], functions={**functions, name: moved})
    return result
