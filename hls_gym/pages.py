"""What our HTML pages share. A page needs no other file and runs no script."""

from collections.abc import Iterable, Sequence
from html import escape

_STYLE = """
:root { --ink: #222; --paper: #fff; --rule: #ddd }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper) }
body { max-width: 70em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2em } h3 { margin: 1em 0 0; font-size: 1em } p { max-width: 52em }
.table { overflow-x: auto } summary { cursor: pointer }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2em .8em; border-bottom: 1px solid var(--rule); text-align: right; white-space: nowrap }
th:first-child, td:first-child, .words th, .words td { text-align: left }
.legend { padding: .4em 0; display: flex; flex-wrap: wrap; gap: 0 1.2em }
.legend i { display: inline-block; width: .9em; height: .9em; margin-right: .3em; vertical-align: -.1em }
"""


def page(title: str, style: str, sections: Iterable[str]) -> str:
    """The title is text, and the sections are HTML."""
    return (
        f'<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f"<style>{_STYLE}{style}</style>\n" + "\n".join(sections) + "\n</html>\n"
    )


def table(header: Sequence[str], rows: Iterable[Sequence[str]], kind: str = "") -> str:
    """Every cell is text."""

    def line(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>\n"

    return f'<div class="table {kind}"><table>{line("th", header)}{"".join(line("td", r) for r in rows)}</table></div>'
