"""The source text, with each line's cycles beside it."""

from collections.abc import Sequence
from html import escape

from hls_gym.search.tuner import Profiles
from hls_gym.tune_report.lines import Owner, cycles_by_line
from hls_gym.tune_report.sources import Sources
from hls_gym.tune_report.svg import legend
from hls_service.hls.profile_results import Place

_CONTEXT = 2  # lines around one that has cycles
_MAX_COLUMNS = 400
_OPEN_SHARE = 0.02  # a file with less of the cycles starts folded
_LONG = 150  # rows, beyond which the costliest lines are listed first
_COSTLIEST = 10


class Listing:
    def __init__(self, profiles: Profiles, sources: Sources) -> None:
        self._sources, self._totals = sources, [profile.cycles for profile in profiles]
        columns = [cycles_by_line(profile, sources) for profile in profiles]
        self._cycles = {owner: [it.get(owner, 0) for it in columns] for column in columns for owner in column}
        self._longest_bar = max(map(self._weight, self._cycles))
        self._places = sorted(owner for owner in self._cycles if isinstance(owner, Place))
        self._texts = {file: sources.text(file) for file in {place.file for place in self._places}}

    def html(self) -> str:
        by_file = {file: [place for place in self._places if place.file == file] for file in sorted(self._texts)}
        files = sorted(by_file.values(), key=lambda places: -sum(map(self._weight, places)))
        return "".join(
            [
                f"<h2>Cycles by {'line' if files else 'function'}</h2><p>{self._introduction()}</p>",
                legend({"o3": "-O3", "tuned": "tuned"}),
                self._costliest() if len(self._places) > _LONG / (1 + _CONTEXT) else "",
                *map(self._file, files),
                self._without_line(),
                f'<table class="source total">{_row("", "<td>All cycles</td>", self._totals, "")}</table>',
            ]
        )

    def _introduction(self) -> str:
        if not self._places:
            return "The program has no line tables. A function's cycles leave out the functions that it calls."
        changed = " <b>The files have changed since they were compiled, so their text is left out.</b>"
        return (
            "Each state is split evenly among the operations at work in it. Library code counts for the line that "
            "calls it, and your own functions for their own lines."
        ) + changed * self._sources.have_changed

    def _weight(self, owner: Owner) -> int:
        """The unoptimised count has no say, or it would dwarf the two that are compared."""
        return max(self._cycles[owner][1:])

    def _costliest(self) -> str:
        places = sorted(self._places, key=self._weight, reverse=True)[:_COSTLIEST]
        rows = [self._line(place, f"<small>{escape(self._sources.name(place.file))}</small> ") for place in places]
        return _folder("The costliest lines, which are also in their files below", rows, True, "digest")

    def _file(self, places: Sequence[Place]) -> str:
        file, length = places[0].file, len(self._texts[places[0].file])
        near = {place.line + step for place in places for step in range(-_CONTEXT, _CONTEXT + 1)}
        shown = {place.line for place in places} | {line for line in near if 0 < line <= length}
        shown |= {line + 1 for line in shown if line + 2 in shown and line < length}  # a gap would be no shorter
        rows: list[str] = []
        for line in sorted(shown):
            if rows and length and line - 1 not in shown:
                rows.append('<tr class="gap"><td>⋮</td><td colspan="5"></td></tr>')
            rows.append(self._line(Place(file, line)))
        is_open = sum(map(self._weight, places)) >= _OPEN_SHARE * self._totals[2] and len(rows) <= _LONG
        tuned = sum(self._cycles[place][2] for place in places) / self._totals[2]
        note = f"{tuned:.0%} of the tuned cycles{'' if length else '; its text is not at hand'}"
        return _folder(f"{escape(self._sources.name(file))} <small>{note}</small>", rows, is_open)

    def _line(self, place: Place, prefix: str = "") -> str:
        text = "".join(self._texts[place.file][place.line - 1 : place.line])
        text = (text.strip() if prefix else text)[:_MAX_COLUMNS] + "…" * (len(text) > _MAX_COLUMNS)
        return self._figures(place, str(place.line), prefix + escape(text))

    def _without_line(self) -> str:
        functions = sorted((it for it in self._cycles if isinstance(it, str)), key=self._weight, reverse=True)
        rows = [self._figures(function, "", escape(function)) for function in functions]
        return _folder("With no line <small>by function</small>", rows, True) if rows else ""

    def _figures(self, owner: Owner, number: str, text: str) -> str:
        cycles = self._cycles.get(owner, [0, 0, 0])
        bars = "".join(
            f'<i class="{kind}" style="width:{figure / self._longest_bar:.1%}"></i>'
            for kind, figure in zip(("o3", "tuned"), cycles[1:], strict=True)
            if any(cycles[1:])
        )
        heat = f' style="--heat:{max(cycles[1:]) / self._longest_bar:.2f}"' if bars else ""
        return _row(number, f'<td class="code"{heat}>{text}</td>', cycles, bars)


def _row(number: str, text_cell: str, cycles: Sequence[int], bars: str) -> str:
    figures = "".join(f"<td>{figure:,}</td>" if figure else f"<td>{'&ndash;' * any(cycles)}</td>" for figure in cycles)
    kind = "" if any(cycles) else ' class="idle"'
    return f'<tr{kind}><td>{number}</td>{text_cell}{figures}<td class="bars">{bars}</td></tr>\n'


def _folder(title: str, rows: Sequence[str], is_open: bool, kind: str = "lines") -> str:
    header = "<tr><th></th><th></th><th>unoptimised</th><th>-O3</th><th>tuned</th><th></th></tr>"
    return (
        f"<details{' open' * is_open}><summary>{title}</summary>"
        f'<table class="source {kind}">{header}{"".join(rows)}</table></details>'
    )
