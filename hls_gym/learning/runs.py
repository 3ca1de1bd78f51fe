"""The record of a run: what was trained, its learning curve, and each pass list that beat all before it."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from hls_gym.envs import DEFAULT_ENVIRONMENT, Terms, terms_of
from hls_gym.files import read_json

FORMAT_VERSION = 1


class Reference(NamedTuple):
    """What a program's results are measured against."""

    unoptimised: int
    baseline: int  # the cost after the baseline, such as -O3
    digest: str  # of its files
    features: list[int]  # of the unoptimised program, for the recommender

    @staticmethod
    def from_json(facts: dict[str, Any]) -> Reference:
        found = Reference(
            int(facts["unoptimised"]), int(facts["baseline"]), str(facts["digest"]), list(map(int, facts["features"]))
        )
        if min(found.unoptimised, found.baseline, sum(found.features)) <= 0:
            raise ValueError
        return found


class Point(NamedTuple):
    """One iteration. Its counts and seconds are those of the run so far."""

    iteration: int
    episodes: int
    evaluations: int
    failures: int
    seconds: float
    mean_reward: float
    max_reward: float


class Record(NamedTuple):
    benchmark: str
    cost: int
    passes: list[str]
    evaluations: int  # spent when it was found
    seconds: float


@dataclass
class Run:
    """The curve's reward is the paper's, the cycles saved. Over several programs it is the share of them saved."""

    settings: dict[str, Any]  # all that decides the outcome
    programs: dict[str, Reference]
    curve: list[Point] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)

    @property
    def last(self) -> Point:
        return self.curve[-1] if self.curve else Point(0, 0, 0, 0, 0.0, 0.0, 0.0)

    @property
    def terms(self) -> Terms:
        return terms_of(self.settings.get("environment", DEFAULT_ENVIRONMENT))

    def best(self, evaluations: float = float("inf")) -> dict[str, Record]:
        """By benchmark, among the first so many evaluations. A program that was not played has none."""
        return {record.benchmark: record for record in self.records if record.evaluations <= evaluations}

    def differences(self, other: Run) -> list[str]:
        """Why `other` cannot continue this run."""
        ours, theirs = self.settings, other.settings
        found = [
            f"{name} is {ours.get(name)}, not {theirs.get(name)}"
            for name in {**ours, **theirs}
            if ours.get(name) != theirs.get(name)
        ]
        if list(self.programs) != list(other.programs):
            return [*found, "it has other benchmarks"]
        return found or [
            f"{uri} has changed since" for uri in self.programs if self.programs[uri] != other.programs[uri]
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT_VERSION,
            "settings": self.settings,
            "programs": {uri: program._asdict() for uri, program in self.programs.items()},
            "records": [record._asdict() for record in self.records],
            "curve": dict(zip(Point._fields, map(list, zip(*self.curve, strict=True)), strict=False)),
        }

    @staticmethod
    def from_json(facts: dict[str, Any]) -> Run:
        run = Run(
            dict(facts["settings"]),
            {uri: Reference.from_json(program) for uri, program in facts["programs"].items()},
            [Point(*row) for row in zip(*(facts["curve"].get(name, ()) for name in Point._fields), strict=True)],
            [Record(**record) for record in facts["records"]],
        )
        if not (run.curve and run.records and {"strategy", "agent"} <= run.settings.keys()):
            raise ValueError
        return run


def load_run(path: Path) -> Run:
    """From a run.json."""
    with read_json(path, "run", FORMAT_VERSION) as facts:
        return Run.from_json(facts)
