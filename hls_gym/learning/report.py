"""A study as one HTML page that needs no other file and runs no script."""

import math
from html import escape
from statistics import geometric_mean

from hls_gym.envs.strategy import PAPER
from hls_gym.learning import charts
from hls_gym.learning.comparison import TABLE_ONE, Comparison
from hls_gym.learning.metrics import Meaning
from hls_gym.pages import page, table

_STYLE = """
svg { width: 100%; height: auto }
.curves { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(26em, 100%), 1fr)); gap: 1em }
.legend { position: sticky; top: 0; background: #fffe }
"""
_PANELS = (*TABLE_ONE, "cycle_ratio")
_PAPER_SPREADS = {"learning_speed": "23x", "potential": "4x", "fluctuation": "7,700x", "speedup": "3x"}


def report(comparison: Comparison) -> str:
    sections = (_introduction, _best, _spreads, _equal_budget, _charts, _all_figures)
    return page(
        "hls-gym study", _STYLE, ["<h1>Learning strategies</h1>", *(section(comparison) for section in sections)]
    )


def _introduction(comparison: Comparison) -> str:
    runs = [run for methods in comparison.runs.values() for found in methods.values() for run in found]

    def values(name: str) -> str:
        return escape(" or ".join(sorted({str(run.settings.get(name)) for run in runs})))

    clock = f" Clock: {values('clock_ns')} ns." if "clock_ns" in runs[0].settings else ""
    fewest, most = min(len(run.curve) for run in runs), max(len(run.curve) for run in runs)
    return (
        f"<p>Runs: {len(runs):,}. Programs: {len(comparison.programs):,}. "
        f"Iterations: {f'{fewest:,} to ' if fewest < most else ''}{most:,}, of {values('episodes')} episodes each. "
        f"Compiler: {values('compiler')}.{clock}</p>"
        f"<p>A reward is the {comparison.terms.unit} saved. Figures are means over the seeds. "
        "The agent is PPO unless another is named. "
        "The metrics, Table I and Figure 7 follow Shahzad et al., "
        "<i>Reinforcement Learning Strategies for Compiler Optimization in High level Synthesis</i>.</p>"
    )


def _best(comparison: Comparison) -> str:
    header = ["program", *(comparison.meanings[metric].title for metric in TABLE_ONE)]
    return "<h2>Table I: the best strategy</h2>" + table(header, comparison.table_one(), "words")


def _spreads(comparison: Comparison) -> str:
    rows = []
    for metric in _PANELS:
        factor, program = comparison.spread(metric)
        shown = f"{factor:,.2f}x" if factor < math.inf else "unbounded"
        rows.append(
            [comparison.meanings[metric].title, shown, comparison.label(program), _PAPER_SPREADS.get(metric, "")]
        )
    return "<h2>How much the strategy matters</h2>" + table(["metric", "best to worst", "on", "in the paper"], rows)


def _equal_budget(comparison: Comparison) -> str:
    budget, rows = comparison.equal_budget(), []
    for method in comparison.methods:
        ratios = comparison.cycle_ratios(method, budget)
        means = (geometric_mean(found.values()) for found in (ratios, comparison.cycle_ratios(method)))
        rows.append([method, *(f"{mean:.3f}" for mean in means), str(len(ratios))])
    return (
        "<h2>At an equal number of evaluations</h2>"
        f"<p>{comparison.terms.baseline}'s {comparison.terms.unit} over the fewest found, "
        "as a geometric mean over the programs.</p>"
    ) + table(["method", f"after {budget:,} evaluations", "at the end", "programs"], rows)


def _charts(comparison: Comparison) -> str:
    legend = "".join(
        f'<span title="{PAPER[method].label if method in PAPER else ""}">'
        f'<i style="background: {charts.colour(comparison, method)}"></i>{escape(method)}</span>'
        for method in comparison.methods
    )
    panels = "".join(
        f"<h3>{_heading(metric, comparison.meanings[metric])}</h3>{charts.bars(comparison, metric)}"
        for metric in _PANELS
    )
    curves = "".join(charts.curves(comparison, program) for program in comparison.programs)
    return (
        "<section><h2>Figure 7: each metric, as a share of the program's largest</h2>"
        f'<div class="legend">{legend}</div>{panels}'
        "<h2>Learning curves</h2>"
        "<p>Each iteration's mean over its episodes, slightly smoothed. "
        f"Above 1, the average episode beats {comparison.terms.baseline}. "
        f'Searches are dashed.</p><div class="curves">{curves}</div></section>'
    )


def _heading(metric: str, meaning: Meaning) -> str:
    title, gloss, *_ = meaning
    gloss = f"the inverse of the {gloss}" if metric == "learning_speed" else gloss
    return f"{title[0].upper()}{title[1:]}: {gloss}. {'Lower' if metric == 'fluctuation' else 'Higher'} is better."


def _all_figures(comparison: Comparison) -> str:
    header = ["method", *(meaning.title for meaning in comparison.meanings.values()), "seeds", "iterations"]
    parts = [
        f"<h2>All figures</h2><p>Learning speed is in iterations, "
        f"and the fluctuation band in {comparison.terms.unit}.</p>"
    ]
    for program in comparison.programs:
        rows = [
            [method, *comparison.metrics[program][method].texts(), str(len(runs)), str(min(len(r.curve) for r in runs))]
            for method in comparison.methods
            if (runs := comparison.runs[program].get(method))
        ]
        parts.append(f"<details><summary>{escape(comparison.label(program))}</summary>{table(header, rows)}</details>")
    return "".join(parts)
