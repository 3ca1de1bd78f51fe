"""Learning strategies: the rules of an episode, as data that any of our environments takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, NamedTuple

from hls_service.errors import InputError

MAX_PASSES = 1_000_000


@dataclass(frozen=True, repr=False)
class Strategy:
    """A setting that is None stays as the environment has it. `|` combines strategies, and the right one wins.

    >>> Strategy(passes_per_step=5) | find_strategy("o3")
    Strategy(episode_length=25, passes_per_step=5, append_baseline=True)
    """

    observation_space: str | Sequence[str] | None = None
    episode_length: int | None = None  # in passes, as are all counts here
    reward_every: int | None = None
    rewards_per_episode: int | None = None  # instead of `reward_every`
    passes_per_step: int | None = None
    stop_action: bool | None = None
    append_baseline: bool | None = None  # end each episode with the compiler's own pipeline, such as -O3

    def __post_init__(self) -> None:
        if isinstance(self.observation_space, list):
            object.__setattr__(self, "observation_space", tuple(self.observation_space))
        for name in ("episode_length", "reward_every", "rewards_per_episode", "passes_per_step"):
            if (number := getattr(self, name)) is not None:
                if not isinstance(number, Integral) or number < 1:
                    raise InputError(f"`{name}` must be a positive whole number or None, not {number!r}.")
                object.__setattr__(self, name, int(number))
        for name in ("stop_action", "append_baseline"):
            if not isinstance(getattr(self, name), bool | None):
                raise InputError(f"`{name}` must be True or False, not {getattr(self, name)!r}.")
        if self.reward_every and self.rewards_per_episode:
            raise InputError("give `reward_every` or `rewards_per_episode`, not both.")
        if (self.passes_per_step or 1) > MAX_PASSES:
            raise InputError(f"the limit is {MAX_PASSES:,} passes a step.")

    @property
    def settings(self) -> dict[str, Any]:
        """Those that are set, as keywords of `gymnasium.make`."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def changed(self, **settings: Any) -> Strategy:
        if unknown := settings.keys() - vars(self).keys():
            raise InputError(f"there is no setting {min(unknown)!r}.")
        if settings.get("reward_every") or settings.get("rewards_per_episode"):
            settings = {"reward_every": None, "rewards_per_episode": None, **settings}
        return replace(self, **settings)

    def __or__(self, other: Strategy) -> Strategy:
        return self.changed(**other.settings)

    @property
    def name(self) -> str:
        """Text that `find_strategy` turns back into this strategy.

        >>> Strategy(passes_per_step=5).name, Strategy(passes_per_step=3, stop_action=True).name
        ('tuple-5', 'tuple-3+stop')
        """
        for name, known in PAPER.items():
            if known.strategy == self:
                return name
        return "+".join(_spell(name, value) for name, value in self.settings.items())

    def __repr__(self) -> str:
        return f"Strategy({', '.join(f'{name}={value!r}' for name, value in self.settings.items())})"


class Published(NamedTuple):
    label: str  # in the paper's tables
    strategy: Strategy


# Of Shahzad et al., "Reinforcement Learning Strategies for Compiler Optimization in High level Synthesis".
PAPER = {
    "base": Published("Base", Strategy()),
    "history": Published("Strategy1_Method1", Strategy(observation_space="ActionHistory")),
    "rewards-2": Published("Strategy1_Method2_2", Strategy(rewards_per_episode=2)),
    "rewards-all": Published("Strategy1_Method2_45", Strategy(reward_every=1)),
    "tuple-2": Published("Strategy2_2", Strategy(passes_per_step=2)),
    "tuple-5": Published("Strategy2_5", Strategy(passes_per_step=5)),
    "length-25": Published("Strategy3_Method1_25", Strategy(episode_length=25)),
    "length-100": Published("Strategy3_Method1_100", Strategy(episode_length=100)),
    "stop": Published("Strategy3_Method2", Strategy(stop_action=True)),
    "o3": Published("Strategy_4", Strategy(episode_length=25, append_baseline=True)),
}
STRATEGIES = {name: published.strategy for name, published in PAPER.items()}
StrategyLike = Strategy | str

_BY_ANY_NAME = {**STRATEGIES, **{label.lower(): strategy for label, strategy in PAPER.values()}}
_WORDS = {
    "observation_space": "observe",
    "episode_length": "length",
    "reward_every": "every",
    "rewards_per_episode": "rewards",
    "passes_per_step": "tuple",
    "stop_action": "stop",
    "append_baseline": "append",
}


def find_strategy(strategy: StrategyLike) -> Strategy:
    """By its name, or by several names joined with `+`.

    >>> find_strategy("history+length-30")
    Strategy(observation_space='ActionHistory', episode_length=30)
    """
    if isinstance(strategy, Strategy):
        return strategy
    found = Strategy()
    for part in str(strategy).split("+"):
        found |= _BY_ANY_NAME.get(part.strip().lower()) or _read(part.strip())
    return found


def _spell(setting: str, value: Any) -> str:
    if isinstance(value, bool):
        return f"{'' if value else 'no-'}{_WORDS[setting]}"
    return f"{_WORDS[setting]}-{'-'.join(value) if isinstance(value, tuple) else value}"


def _read(part: str) -> Strategy:
    settings = {word: setting for setting, word in _WORDS.items()}
    match part.split("-"):
        case ["stop" | "append" as word] | ["no", "stop" | "append" as word]:
            return Strategy().changed(**{settings[word]: word == part})
        case ["observe", first, *others]:
            return Strategy(observation_space=(first, *others) if others else first)
        case ["length" | "every" | "rewards" | "tuple" as word, number] if number.isdecimal() and len(number) < 20:
            return Strategy().changed(**{settings[word]: int(number)})
    raise InputError(
        f"there is no strategy {part!r}. Choose from {', '.join(STRATEGIES)}, or from length-N, tuple-N, rewards-N, "
        "every-N, append and observe-NAME, and join several with +."
    )
