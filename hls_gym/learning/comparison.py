"""Sets a study's runs side by side: the figures of the paper's Figure 7 and Table I."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean, geometric_mean
from urllib.parse import unquote

from hls_gym.envs.strategy import STRATEGIES
from hls_gym.learning.metrics import MEANINGS, average, meanings_in, measure
from hls_gym.learning.runs import Run
from hls_gym.search.baselines import SEARCHES
from hls_service.errors import InputError

TIE = 1e-4  # figures that differ by less than this share count as equal


class Comparison:
    """A method is a strategy with an agent, or a search. Figures are means over the seeds."""

    def __init__(self, runs: Iterable[Run]) -> None:
        self.runs: dict[str, dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
        for run in runs:
            self.runs[next(iter(run.programs))][_method(run)].append(run)
        if not self.runs:
            raise InputError("the study has no runs.")
        self.programs = sorted(self.runs)
        self.terms = run.terms
        self.meanings = meanings_in(self.terms)
        order = {name: at for at, name in enumerate([*STRATEGIES, *SEARCHES])}
        found = {method for methods in self.runs.values() for method in methods}
        self.methods = sorted(found, key=lambda name: (is_search(name), order.get(name, len(order)), name))
        self.strategies = [method for method in self.methods if not is_search(method)] or self.methods
        self.metrics = {
            program: {method: average(list(map(measure, runs))) for method, runs in methods.items()}
            for program, methods in self.runs.items()
        }

    def label(self, program: str) -> str:
        """The last part of its URI, if no other program has the same."""
        short = [unquote(uri.partition("?")[0].rpartition("/")[2]) for uri in (program, *self.programs)]
        return short[0] if short.count(short[0]) == 2 else unquote(program.partition("://")[2])

    def figures(self, program: str, metric: str) -> dict[str, float]:
        """By strategy, where it has one."""
        found = self.metrics[program]
        figures = {name: getattr(found[name], metric) for name in self.strategies if name in found}
        return {name: figure for name, figure in figures.items() if not math.isnan(figure)}

    def normalised(self, program: str, metric: str) -> dict[str, float]:
        """As a share of the program's largest. Learning speed is inverted first, so that more is faster."""
        figures = self.figures(program, metric)
        if metric == "learning_speed":
            figures = {name: 1 / iterations for name, iterations in figures.items()}
        largest = max(map(abs, figures.values()), default=0) or 1
        return {name: figure / largest for name, figure in figures.items()}

    def mean_normalised(self, metric: str) -> dict[str, float]:
        rows = [self.normalised(program, metric) for program in self.programs]
        columns = {name: [row[name] for row in rows if name in row] for name in self.strategies}
        return {name: fmean(column) for name, column in columns.items() if column}

    def best(self, program: str, metric: str) -> list[str]:
        figures = self.figures(program, metric)
        best = (max if MEANINGS[metric].higher_is_better else min)(figures.values(), default=0)
        return [name for name, figure in figures.items() if math.isclose(figure, best, rel_tol=TIE)]

    def spread(self, metric: str) -> tuple[float, str]:
        """The most that the choice of strategy changes a metric, as a factor, and the program where it does."""
        return max((_factor(self.figures(program, metric)), program) for program in self.programs)

    def equal_budget(self) -> int:
        """The evaluations that every run has reached."""
        return min(run.last.evaluations for methods in self.runs.values() for runs in methods.values() for run in runs)

    def cycle_ratios(self, method: str, evaluations: float = math.inf) -> dict[str, float]:
        """By program, -O3's cycles over the fewest found within so many evaluations."""

        def ratio(program: str, run: Run) -> float:
            reference, record = run.programs[program], run.best(evaluations).get(program)
            return reference.baseline / (record.cost if record else reference.unoptimised)

        return {
            program: geometric_mean(ratio(program, run) for run in self.runs[program][method])
            for program in self.programs
            if method in self.runs[program]
        }

    def table_one(self) -> list[list[str]]:
        """A row for each program, with the columns of `TABLE_ONE`."""
        return [[self.label(program), *(self._name_best(program, m) for m in TABLE_ONE)] for program in self.programs]

    def _name_best(self, program: str, metric: str) -> str:
        best = self.best(program, metric)
        if len(best) <= 2:
            return ", ".join(best) or "none"
        return "all" if len(best) == len(self.figures(program, metric)) else f"multiple ({len(best)})"


TABLE_ONE = ("learning_speed", "potential", "fluctuation", "speedup")


def _method(run: Run) -> str:
    strategy, agent = run.settings["strategy"], run.settings["agent"]
    if agent in SEARCHES and strategy == "base":
        return agent
    return strategy if agent == "ppo" else f"{strategy} ({agent})"


def split_method(method: str) -> tuple[str, str]:
    """The strategy and the agent: the reverse of `_method`.

    >>> split_method("o3"), split_method("random"), split_method("stop (dqn)")
    (('o3', 'ppo'), ('base', 'random'), ('stop', 'dqn'))
    """
    strategy, _, agent = method.removesuffix(")").partition(" (")
    return ("base", method) if method in SEARCHES else (strategy, agent or "ppo")


def is_search(method: str) -> bool:
    return split_method(method)[1] in SEARCHES


def _factor(figures: Mapping[str, float]) -> float:
    low, high = min(figures.values(), default=1), max(figures.values(), default=1)
    return 1.0 if low == high else high / low if low > 0 else math.inf
