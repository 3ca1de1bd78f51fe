"""Reads the config file of a Vitis HLS component, `hls_config.cfg`."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hls_service.errors import InputError
from hls_service.projects.directives import read_directive
from hls_service.projects.draft import Draft, Listed, named_files, period_ns, top_name
from hls_service.projects.files import Place, locate, read_text
from hls_service.projects.flags import Flags, compile_flags, link_flags, shell_words
from hls_service.projects.limits import Budget
from hls_service.projects.project import Project

_DIRECTIVE = "syn.directive."


class _Setting(NamedTuple):
    key: str
    value: str
    place: Place


def read_config(path: Path) -> Project:
    budget, draft, folders = Budget(), Draft(), (path.parent,)
    settings = [setting for setting in _settings(path, budget) if setting.value]
    for key, value, place in settings:
        if key == "syn.top":
            draft.top = top_name(_unquoted(value), place)
        elif key in ("csim.argv", "cosim.argv"):
            draft.arguments[key.partition(".")[0]] = tuple(shell_words(value, budget, place))
        elif key in ("csim.ldflags", "cosim.ldflags"):
            run = key.partition(".")[0]
            flags = link_flags(_unquoted(value), folders, budget, place)
            draft.link_flags[run] = draft.link_flags.get(run, Flags()) + flags
        elif key.startswith(_DIRECTIVE):
            words = shell_words(re.sub(r" ?= ?", "=", " ".join(value.split())), budget, place)
            draft.directives.append(read_directive(key.removeprefix(_DIRECTIVE), words, place))
    _add_clock(draft, settings)
    _add_files(draft, "syn", settings, folders, budget)
    _add_files(draft, "tb", settings, folders, budget)
    for key, value, place in settings:
        if key == "syn.blackbox.file":
            draft.add_black_box(locate(folders, _unquoted(value)), folders, budget, place)
    return draft.finish(path)


def _add_clock(draft: Draft, settings: list[_Setting]) -> None:
    last = {setting.key: setting for setting in settings}
    if clock := last.get("clock"):
        draft.clock_ns = period_ns(_unquoted(clock.value), clock.place)
    if frequency := last.get("freqhz"):
        period = period_ns(_unquoted(frequency.value).partition(":")[0], frequency.place, "hz")  # HZ[:kernel.port]
        if draft.clock_ns is None:
            draft.clock_ns = period
        elif not math.isclose(period, draft.clock_ns, rel_tol=0.01):
            draft.warnings.append(f"{frequency.place}: freqhz and clock differ, and clock is used")


def _add_files(draft: Draft, side: str, settings: list[_Setting], folders: tuple[Path, ...], budget: Budget) -> None:
    files = [
        (path, place)
        for key, value, place in settings
        if key == f"{side}.file"
        for path in named_files(_unquoted(value), folders, budget, place)
    ]
    paths = {path for path, _ in files}
    flags: dict[tuple[str, Path | None], Flags] = {}  # None stands for every file
    for key, value, place in settings:
        if not (found := re.fullmatch(rf"{side}\.(file_)?(cflags|csimflags)", key)):
            continue
        only = None
        if found[1]:
            name, comma, value = value.partition(",")
            if not comma:
                raise InputError(f"{place}: {key} has no comma. Write {key}=FILE,FLAGS.")
            only = locate(folders, _unquoted(name.strip()))
            if only not in paths:
                draft.warnings.append(f"{place}: these flags are for {only}, which is no {side}.file")
        total = flags.get((found[2], only), Flags()) + compile_flags(_unquoted(value.strip()), folders, budget, place)
        budget.spend(place, len(total.kept + total.dropped) // 16)
        flags[found[2], only] = total
    for path, place in files:
        always, simulated = (
            flags.get((kind, None), Flags()) + flags.get((kind, path), Flags()) for kind in ("cflags", "csimflags")
        )
        budget.spend(place, len(always.kept + always.dropped + simulated.kept + simulated.dropped))
        draft.listed.append(Listed(path, place, side == "tb", always, simulated))


def _settings(path: Path, budget: Budget) -> Iterator[_Setting]:
    """Those of HLS, without any `hls.` before their keys."""
    section = ""
    for line, place in _lines(path):
        key, equals, value = (part.strip() for part in line.partition("="))
        if line.startswith("[") and line.endswith("]"):
            section = line[1:-1].strip().lower()
        elif section == "hls" and not equals:
            raise InputError(f"{place}: {line[:80]!r} is no setting. Write KEY=VALUE, or begin a comment with #.")
        elif section == "hls" or (not section and key.startswith("hls.")) or key == "freqhz":
            budget.spend_on_text(place, len(line))
            yield _Setting(key.removeprefix("hls."), value, place)


def _lines(path: Path) -> Iterator[tuple[str, Place]]:
    """Without comments, and joined where they end in a backslash."""
    pieces: list[str] = []
    for number, line in enumerate([*read_text(path).split("\n"), ""], 1):
        line = _uncommented(line.strip())
        pieces.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if whole := " ".join(pieces).strip():
                yield whole, Place(path, number - len(pieces) + 1)
            pieces = []


def _uncommented(line: str) -> str:
    for found in re.finditer(r"""^[#;]|\s#|"[^"]*"|'[^']*'""", line):
        if found[0][0] not in "\"'":
            return line[: found.start()].rstrip()
    return line


def _unquoted(value: str) -> str:
    return value[1:-1] if re.fullmatch(r'"[^"]*"', value) else value
