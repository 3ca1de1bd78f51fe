"""Replays a submission's rows, and says what is false in them."""

import contextlib
import math
import os
import shlex
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hls_gym.benchmarks import find_benchmark
from hls_gym.envs import DEFAULT_ENVIRONMENT
from hls_gym.envs.state import EnvState
from hls_gym.leaderboard import results
from hls_gym.leaderboard.judge import Judge, Judged
from hls_gym.leaderboard.results import About, Submission
from hls_gym.learning.folder import CURVE
from hls_gym.pools import Pool, open_pool
from hls_gym.progress import tracked
from hls_service.errors import EvaluationError, InputError
from hls_service.session import Session

_TOLERANCE = 1e-6  # a spreadsheet keeps nine digits or more


class Verdict(NamedTuple):
    path: Path
    submission: Submission
    faults: list[str]
    replayed: list[Judged]  # the true rows


def validate_all(paths: Iterable[Path]) -> list[Verdict]:
    """Of CSV files, and of those under folders. A file that cannot be checked has that as its one fault."""
    files = [file for path in paths for file in (_submissions(path) if os.path.isdir(path) else [path])]
    if not files:
        raise InputError("there is no CSV file to validate.")
    verdicts = []
    with contextlib.closing(Session()), open_pool() as pool:  # the session keeps the workers between files
        for file in tracked("validating", files):
            try:
                verdicts.append(_validate(file, pool))
            except InputError as error:
                verdicts.append(Verdict(file, Submission(None), [f"cannot be checked: {error}"], []))
    return verdicts


def _submissions(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*.csv") if file.name != CURVE)


def _validate(path: Path, pool: Pool) -> Verdict:
    submission = results.load(path)
    about = submission.about
    settings = {"clock_ns": about.conditions["clock_ns"]} if about and "clock_ns" in about.conditions else {}
    with contextlib.closing(Judge(about.environment if about else DEFAULT_ENVIRONMENT, **settings)) as judge:
        if about and about.conditions != judge.env.conditions:
            theirs, ours = (
                ", ".join(f"{k} {v}" for k, v in c.items()) for c in (about.conditions, judge.env.conditions)
            )
            raise InputError(f"it was made with {theirs}, and cannot be replayed with {ours}. See HLS_GYM_LLVM.")
        for uri in about.benchmarks if about else ():
            find_benchmark(uri)  # a dataset that is not installed makes no row false
        outcomes = [future.result() for future in [pool.submit(_replay, judge, row) for row in submission.rows]]
    faults = [
        f"row {at} ({row.benchmark}): {outcome}"
        for at, (row, outcome) in enumerate(zip(submission.rows, outcomes, strict=True), 1)
        if isinstance(outcome, str)
    ]
    faults += _coverage_faults(about, submission.rows)
    return Verdict(path, submission, faults, [outcome for outcome in outcomes if isinstance(outcome, Judged)])


def _replay(judge: Judge, row: EnvState) -> Judged | str:
    """The row as it should be, or else what is wrong with it."""
    try:
        judged = judge.judge(row.benchmark, judge.passes_of(row.commandline), row.walltime)
        if shlex.split(row.commandline)[:-1] != shlex.split(judged.row.commandline)[:-1]:
            return f"its command must be {judged.row.commandline}"
    except (ValueError, EvaluationError) as error:
        return str(error)
    if not math.isclose(row.reward or 0, judged.row.reward or 0, rel_tol=_TOLERANCE, abs_tol=1e-9):
        return f"the reward is {judged.row.reward}, not {row.reward}."
    return judged


def _coverage_faults(about: About | None, rows: list[EnvState]) -> list[str]:
    """True rows still make a false mean if the poor ones are left out."""
    if about is None:
        return [] if rows else ["it has no rows."]
    found, wanted = Counter(row.benchmark for row in rows), Counter(dict.fromkeys(about.benchmarks, about.runs))
    return [
        f"{uri} has {found[uri]} rows, not {wanted[uri]}." for uri in {**wanted, **found} if found[uri] != wanted[uri]
    ]
