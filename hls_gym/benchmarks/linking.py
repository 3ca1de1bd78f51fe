"""Chooses the files that make a program of a `main`, much as a linker chooses among libraries."""

import ctypes
import ctypes.util
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from hls_gym.benchmarks.scan import Scan
from hls_gym.benchmarks.tree import best_of, nearness
from hls_service.hls.target import ENTRY


class Linker:
    def __init__(self, scans: Sequence[Scan]) -> None:
        self._included = {file for scan in scans for file in scan.includes}
        self.mains = [scan for scan in scans if ENTRY in scan.defines and scan.path not in self._included]
        self._parts = [scan for scan in scans if ENTRY not in scan.defines]
        self.ties: dict[tuple[Path, Path], str] = {}  # the file taken and its equal, with a symbol that both define
        self._definers: dict[str, list[Scan]] = defaultdict(list)
        for scan in self._parts:
            for symbol in scan.defines | scan.defaults:
                self._definers[symbol].append(scan)

    def homes(self, main: Scan) -> list[Path]:
        """The folders that `main` is the program of.

        That is its own, unless it is a harness: several others have an equal claim to define what it calls.
        """
        for symbol in sorted(main.needs) if main.compiles else ():
            candidates = self._candidates(symbol, main, main.folder, [main])
            folders = sorted(
                {scan.folder for scan in best_of(candidates, lambda it: self._fit(it, main.folder, [main]))}
            )
            if len(folders) > 1 and not _in_c_library(symbol):
                return folders
        return [main.folder]

    def link(self, main: Scan, home: Path) -> list[Scan]:
        chosen = [main]
        if [other for other in self.mains if other.folder == home] == [main]:
            # Nothing refers to a constructor, so it can only belong to a folder's one program.
            neighbours = (scan for scan in self._parts if scan.folder == home and scan.path not in self._included)
            chosen += [scan for scan in neighbours if scan.has_constructors]
        for scan in chosen:  # which grows
            for symbol in sorted(scan.needs | scan.defaults):
                if symbol in self._definers and (candidates := self._candidates(symbol, scan, home, chosen)):
                    best, *rivals = best_of(candidates, lambda it: (*self._fit(it, home, chosen), -self._unmet(it)))
                    if any(symbol in rival.defines for rival in rivals):
                        self.ties.setdefault((best.path, rivals[0].path), symbol)
                    chosen.append(best)
        return chosen

    def _candidates(self, symbol: str, user: Scan, home: Path, chosen: list[Scan]) -> list[Scan]:
        """The files that could supply a symbol to `user`. There are none if the program has it already."""
        if any(symbol in scan.defines for scan in chosen):
            return []
        candidates = self._definers.get(symbol, [])
        is_optional = _in_c_library(symbol) or any(symbol in scan.defaults for scan in chosen)

        def will_do(scan: Scan) -> bool:
            if is_optional and not (scan.compiles and symbol in scan.defines):
                return False
            # A program must not get the `getopt` of some other program, or a stranger's file on a guess.
            may_be_stranger = scan.compiles and user.compiles and not is_optional
            return may_be_stranger or scan.folder in (home, user.folder) or _shares_header(scan, chosen)

        return [scan for scan in candidates if will_do(scan) and not any(_clash(scan, other) for other in chosen)]

    def _fit(self, scan: Scan, home: Path, chosen: list[Scan]) -> tuple[int, ...]:
        is_whole = scan.path not in self._included
        return nearness(scan.folder, home), _shares_header(scan, chosen), scan.compiles, is_whole, scan.folder == home

    def _unmet(self, scan: Scan) -> int:
        """Tells the file for this system from its twins for others."""
        return sum(symbol not in self._definers and not _in_c_library(symbol) for symbol in scan.needs)


def _shares_header(scan: Scan, others: Iterable[Scan]) -> bool:
    return any(scan.includes & other.includes for other in others)


def _clash(one: Scan, other: Scan) -> bool:
    defined_twice = one.compiles and other.compiles and not one.defines.isdisjoint(other.defines)
    return defined_twice or one.path in other.includes


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(ctypes.util.find_library("m"))  # a look-up in libm goes on into libc


@cache
def _in_c_library(symbol: str) -> bool:
    return symbol.isascii() and hasattr(_c_library(), symbol)
