"""A study's results.json: each program's features, and each strategy's metrics on it. The recommender reads these."""

import json
import math
import os
from pathlib import Path
from typing import Any, NamedTuple

from hls_gym.files import read_json
from hls_gym.learning.comparison import Comparison
from hls_gym.learning.metrics import Metrics
from hls_gym.learning.runs import Reference
from hls_service.errors import InputError

FORMAT_VERSION = 1
FILE_NAME = "results.json"


class Studied(NamedTuple):
    benchmark: str
    reference: Reference
    metrics: dict[str, Metrics]  # by method
    trained_for: str = ""  # in words


def summarise(comparison: Comparison) -> str:
    """With a line for each program and method, so that a change reads well in a diff."""
    lines = []
    for program in comparison.programs:
        for method, runs in sorted(comparison.runs[program].items()):
            row = {
                "benchmark": program,
                "method": method,
                **{name: runs[0].settings.get(name) for name in ("episodes", "compiler", "clock_ns", "timing_model")},
                "iterations": min(len(run.curve) for run in runs),
                "seeds": len(runs),
                "metrics": comparison.metrics[program][method].as_json(),
            }
            lines.append(json.dumps(row))
    programs = [
        f"{json.dumps(uri)}: {json.dumps(next(iter(comparison.runs[uri].values()))[0].programs[uri]._asdict())}"
        for uri in comparison.programs
    ]
    by_uri, rows = ",\n".join(programs), ",\n".join(lines)
    return f'{{"format": {FORMAT_VERSION}, "programs": {{\n{by_uri}\n}}, "results": [\n{rows}\n]}}\n'


def load_summary(path: Path) -> list[Studied]:
    """From the file, or from a study's folder."""
    with read_json(path / FILE_NAME if os.path.isdir(path) else path, "summary of a study", FORMAT_VERSION) as facts:
        found = {uri: Studied(uri, Reference.from_json(program), {}) for uri, program in facts["programs"].items()}
        for row in facts["results"]:
            figures: dict[str, Any] = {name: math.nan if x is None else float(x) for name, x in row["metrics"].items()}
            found[row["benchmark"]].metrics[row["method"]] = Metrics(**figures)
            if row["clock_ns"] is None:
                raise InputError(f"{path} is not a study of hls-legup-v0, which is all that the recommender knows.")
            trained_for = f"{row['iterations']:,} iterations at {row['clock_ns']:g} ns"
            found[row["benchmark"]] = found[row["benchmark"]]._replace(trained_for=trained_for)
        if len({len(program.reference.features) for program in found.values()}) != 1:
            raise ValueError
        return list(found.values())
