"""The four measures of a run's quality, from section IV.F of the strategies' paper, and the plain ratio of cycles."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean, geometric_mean
from typing import NamedTuple

from hls_gym.envs import Terms
from hls_gym.learning.runs import Run


class Metrics(NamedTuple):
    """See `MEANINGS`. A reward is the cycles saved. A ratio of rewards is NaN where its divisor is not positive."""

    speedup: float
    learning_speed: float
    potential: float
    fluctuation: float
    cycle_ratio: float

    def texts(self) -> list[str]:
        return ["n/a" if math.isnan(x) else _format(x, MEANINGS[name].digits) for name, x in self._asdict().items()]

    def as_json(self) -> dict[str, float | None]:
        return {name: None if math.isnan(figure) else round(figure, 6) for name, figure in self._asdict().items()}


class Meaning(NamedTuple):
    title: str
    gloss: str
    higher_is_better: bool
    digits: int


MEANINGS = {
    "speedup": Meaning("speed-up over {baseline}", "the best episode's reward over {baseline}'s", True, 3),
    "learning_speed": Meaning("learning speed", "iterations to 90% of the peak mean reward", False, 0),
    "potential": Meaning("performance potential", "the peak mean reward over the best episode's", True, 3),
    "fluctuation": Meaning("fluctuation band", "the mean reward's range in the last 7% of the run", False, 0),
    "cycle_ratio": Meaning("ratio of {unit}", "{baseline}'s over the best episode's", True, 3),
}


def meanings_in(terms: Terms) -> dict[str, Meaning]:
    """`MEANINGS` in the words of one environment."""
    words = terms._asdict()
    return {
        name: m._replace(title=m.title.format(**words), gloss=m.gloss.format(**words)) for name, m in MEANINGS.items()
    }


def measure(run: Run) -> Metrics:
    """Over several programs, the ratios to -O3 are means of those of the programs that were played."""
    means = [point.mean_reward for point in run.curve]
    pairs = [(run.programs[uri], record.cost) for uri, record in run.best().items()]
    return Metrics(
        speedup=_mean(_ratio(p.unoptimised - cost, p.unoptimised - p.baseline) for p, cost in pairs),
        learning_speed=learning_speed(means),
        potential=_ratio(max(means), max(point.max_reward for point in run.curve)),
        fluctuation=fluctuation_band(means),
        cycle_ratio=geometric_mean(program.baseline / cost for program, cost in pairs),
    )


def learning_speed(mean_rewards: Sequence[float]) -> int:
    """A negative peak is reached from 10% below it.

    >>> learning_speed([10, 85, 95, 100, 70])
    3
    """
    peak = max(mean_rewards)
    return next(n for n, reward in enumerate(mean_rewards, 1) if reward >= (0.9 if peak > 0 else 1.1) * peak)


def fluctuation_band(mean_rewards: Sequence[float]) -> float:
    """
    >>> fluctuation_band(range(300))  # the last 21
    20
    """
    last = mean_rewards[-math.ceil(7 * len(mean_rewards) / 100) :]
    return max(last) - min(last)


def average(metrics: Sequence[Metrics]) -> Metrics:
    """Of several runs. The mean of the ratios of cycles is geometric."""
    means = Metrics(*map(_mean, zip(*metrics, strict=True)))
    return means._replace(cycle_ratio=geometric_mean(each.cycle_ratio for each in metrics))


def _format(figure: float, digits: int) -> str:
    return f"{figure:.2g}" if 0 < figure < 1 and not digits else f"{figure:,.{digits}f}"


def _ratio(reward: float, reference: float) -> float:
    return reward / reference if reference > 0 else math.nan


def _mean(figures: Iterable[float]) -> float:
    return fmean([figure for figure in figures if not math.isnan(figure)] or [math.nan])
