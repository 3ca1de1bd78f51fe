"""A submission's files: its rows as CompilerGym's CSV, and beside them a JSON file that says how they were made."""

import csv
import json
import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hls_gym.envs.state import EnvState
from hls_gym.files import as_csv, read_json, write_files
from hls_service.errors import InputError

FORMAT_VERSION = 1
COLUMNS = ("benchmark", "reward", "walltime", "commandline")
MAX_BYTES = 64 << 20


@dataclass(frozen=True)
class About:
    description: str
    environment: str
    conditions: dict[str, Any]  # the compiler's version and the clock
    benchmarks: list[str]
    runs: int  # rows for each benchmark
    evaluations: int | None  # the budget of each row, if the submission has one


@dataclass
class Submission:
    about: About | None  # a CSV may come alone
    rows: list[EnvState] = field(default_factory=list)


def save(path: Path, submission: Submission) -> None:
    rows = ([getattr(row, name) for name in COLUMNS] for row in submission.rows)
    about = json.dumps({"format": FORMAT_VERSION, **vars(submission.about)}, indent=1) + "\n"
    write_files({path.with_suffix(".json"): about.encode(), path: as_csv([COLUMNS, *rows])})


def load(path: Path) -> Submission:
    rows = _read_rows(path)
    if not os.path.exists(path.with_suffix(".json")):
        return Submission(None, rows)
    with read_json(path.with_suffix(".json"), "description of a submission", FORMAT_VERSION) as facts:
        about = About(
            str(facts["description"]),
            str(facts["environment"]),
            dict(facts["conditions"]),
            list(map(str, facts["benchmarks"])),
            int(facts["runs"]),
            None if facts["evaluations"] is None else int(facts["evaluations"]),
        )
        if not about.benchmarks or about.runs < 1 or (about.evaluations is not None and about.evaluations < 1):
            raise ValueError
    return Submission(about, rows)


def _read_rows(path: Path) -> list[EnvState]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB.")
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file)
            header, *lines = [(reader.line_num, cells) for cells in reader if any(map(str.strip, cells))] or [(0, [])]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    except (UnicodeError, csv.Error):
        raise InputError(f"{path} is not CSV in UTF-8. Save it as that.") from None
    names = [name.strip().lower() for name in header[1]]
    if not set(COLUMNS) <= set(names):
        raise InputError(f"{path}: the first line must be {','.join(COLUMNS)}, with commas between the columns.")
    return [_row(f"{path}:{number}", dict(zip(names, map(str.strip, cells), strict=False))) for number, cells in lines]


def _row(place: str, cells: dict[str, str]) -> EnvState:
    try:
        reward, walltime = float(cells["reward"]), float(cells["walltime"])
        if not (math.isfinite(reward) and 0 <= walltime < math.inf):
            raise ValueError
        return EnvState(cells["benchmark"], cells["commandline"], reward, walltime)
    except KeyError as error:
        raise InputError(f"{place}: the row has no {error.args[0]}.") from None
    except ValueError:
        raise InputError(f"{place}: the reward and the walltime must be numbers, with a decimal point.") from None
