"""Ranks the submissions on one dataset, from their replayed rows."""

import os
import re
from pathlib import Path
from statistics import fmean, geometric_mean

from hls_gym.envs import env_class, terms_of
from hls_gym.files import reading
from hls_gym.leaderboard.results import About
from hls_gym.leaderboard.validation import Verdict, validate_all
from hls_service.errors import InputError

_MARK = "<!-- Made by `hls-gym leaderboard table`. -->\n"


def table_file(folder: Path) -> tuple[Path, str]:
    """Where the table belongs, and its Markdown."""
    path = folder / "README.md"
    if not os.path.isdir(folder):
        raise InputError(f"{folder} is not a folder.")
    with reading(path, "table"):
        if path.exists() and not path.read_bytes().startswith(_MARK.strip().encode()):
            raise InputError(f"{path} is not a table of ours, and would be overwritten. Name a folder of results.")
    verdicts = validate_all(sorted(folder.glob("*.csv")))
    about = _common_ground(verdicts)
    ranked = sorted(verdicts, key=lambda verdict: -geometric_mean(judged.ratio for judged in verdict.replayed))
    baseline, unit = terms_of(about.environment)
    conditions = ", ".join(f"{name} {value}" for name, value in about.conditions.items())
    return path, (
        f"{_MARK}# {_escape(folder.resolve().name)}\n\n"
        f"{len(about.benchmarks)} programs in `{about.environment}`; {_escape(conditions)}. Every row was replayed.\n\n"
        f"The ratio is {baseline}'s {unit} over the submission's. {env_class(about.environment).RANKING_MEANING}\n"
        "Both are geometric means. Evaluations and seconds are those of one run on one program.\n\n"
        "| | submission | ratio | reward | evaluations | seconds | runs | what it is |\n"
        "|--:|---|--:|--:|--:|--:|--:|---|\n"
    ) + "".join(_line(place, verdict) for place, verdict in enumerate(ranked, 1))


def _common_ground(verdicts: list[Verdict]) -> About:
    found = []
    for verdict in verdicts:
        if verdict.faults:
            raise InputError(f"{verdict.path}: {verdict.faults[0]}")
        if not (about := verdict.submission.about) or not verdict.replayed:
            raise InputError(f"{verdict.path} needs rows, and the .json file that its script wrote beside it.")
        found.append(about)
        if (about.conditions, set(about.benchmarks)) != (found[0].conditions, set(found[0].benchmarks)):
            raise InputError(f"{verdict.path} and {verdicts[0].path} differ in their benchmarks or their clock.")
    return found[0]


def _line(place: int, verdict: Verdict) -> str:
    about, rows = verdict.submission.about, [judged.row for judged in verdict.replayed]
    assert about
    rewards = [row.reward or 0 for row in rows]
    cells = [
        str(place),
        _escape(verdict.path.stem),
        f"{geometric_mean(judged.ratio for judged in verdict.replayed):.3f}",
        f"{geometric_mean(rewards) if min(rewards) > 0 else 0:.3f}",
        "" if about.evaluations is None else f"{about.evaluations:,}",
        f"{fmean(row.walltime for row in rows):.1f}",
        str(about.runs),
        _escape(about.description),
    ]
    return f"| {' | '.join(cells)} |\n"


def _escape(text: str) -> str:
    return re.sub(r"[\\`*<>\[\]|&!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
