"""A study's charts, as SVG to put into a page."""

import io
import math
import warnings
from collections.abc import Callable
from functools import wraps

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hls_gym.learning.comparison import Comparison

_COLOURS = (*matplotlib.color_sequences["tab10"], *matplotlib.color_sequences["Set2"])
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "hls-gym",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_GROUPS_A_ROW = 9
_SMOOTHING = 60  # a curve is averaged over this share of its length


def colour(comparison: Comparison, method: str) -> str:
    if method not in comparison.strategies:
        return ("#000000", "#555555", "#999999")[comparison.methods.index(method) % 3]
    return matplotlib.colors.to_hex(_COLOURS[comparison.strategies.index(method) % len(_COLOURS)])


def _as_svg(draw: Callable[[Comparison, str], Figure]) -> Callable[[Comparison, str], str]:
    @wraps(draw)
    def chart(comparison: Comparison, subject: str) -> str:
        text = io.StringIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph")  # the browser has the fonts
            blank = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            draw(comparison, subject).savefig(text, format="svg", metadata=blank)
        return text.getvalue()[text.getvalue().index("<svg") :]

    return chart


@_as_svg
def bars(comparison: Comparison, metric: str) -> Figure:
    """One panel of Figure 7: a group of bars for each program, and one for their mean."""
    groups = [(comparison.label(program), comparison.normalised(program, metric)) for program in comparison.programs]
    groups.append(("average", comparison.mean_normalised(metric)))
    rows = math.ceil(len(groups) / _GROUPS_A_ROW)
    across = math.ceil(len(groups) / rows)
    figure = Figure((11, 1.9 * rows), layout="constrained")
    width = 0.85 / len(comparison.strategies)
    for row in range(rows):
        axes, shown = figure.add_subplot(rows, 1, row + 1), groups[row * across : (row + 1) * across]
        for at, method in enumerate(comparison.strategies):
            heights = [figures.get(method, math.nan) for _, figures in shown]
            axes.bar(
                np.arange(len(shown)) + (at + 0.5) * width - 0.425, heights, width, color=colour(comparison, method)
            )
        axes.set_xticks(range(len(shown)), [label for label, _ in shown])
        axes.set(xlim=(-0.5, across - 0.5), ylim=(None, 1.02))
    return figure


@_as_svg
def curves(comparison: Comparison, program: str) -> Figure:
    """The mean reward, drawn as a ratio of cycles. As rewards, all good curves would lie on one another."""
    figure = Figure((5.4, 3), layout="constrained")
    baseline, unit = comparison.terms
    axes = figure.add_subplot(
        title=comparison.label(program), xlabel="iteration", ylabel=f"{baseline}'s {unit} / mean {unit}"
    )
    for method in comparison.methods:
        if method in comparison.runs[program]:
            _draw_curve(axes, comparison, program, method)
    axes.axhline(1, color="#888888", linewidth=0.6, zorder=0)
    axes.set_ylim(0)
    return figure


def _draw_curve(axes: Axes, comparison: Comparison, program: str, method: str) -> None:
    runs = comparison.runs[program][method]
    reference, length = runs[0].programs[program], min(len(run.curve) for run in runs)
    rewards = np.mean([[point.mean_reward for point in run.curve[:length]] for run in runs], axis=0)
    window = math.ceil(length / _SMOOTHING)
    smooth = np.convolve(rewards, np.ones(window) / window, "valid")
    axes.plot(
        np.arange(len(smooth)) + (window + 1) / 2,
        reference.baseline / (reference.unoptimised - smooth),
        "-" if method in comparison.strategies else "--",
        color=colour(comparison, method),
        linewidth=1.1,
    )
