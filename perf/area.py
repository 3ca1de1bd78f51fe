"""Fits the area estimate to Yosys, and measures it on other programs (docs/synthesis.md).

`area.py fit` writes the weights, and `area.py measure` prints the accuracy. Each first synthesises the circuits that
its file under area/ lists, and writes Yosys's figures back there. With `--reuse` it takes them as they stand.
"""

import argparse
import csv
import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from common import verdict

from hls_gym.benchmarks import find_benchmark
from hls_gym.circuits import make_design
from hls_service.hls.area.estimate import WEIGHTS, Parts, find_parts, own_area, whole_area
from hls_service.hls.area.parts import WEIGHED
from hls_service.hls.circuit import MAX_SIZE, build_circuit
from hls_service.hls.program import Program
from hls_service.hls.results import Area
from hls_service.hls.target import ENTRY
from hls_service.hls.verilog.yosys import area_of, find_yosys, map_design, map_unit, shared_units
from hls_service.jit import Array
from hls_service.llvm.module import Context
from hls_service.llvm.passes import split_actions
from hls_service.service import Service

FOLDER = Path(__file__).with_name("area")
FIGURES = ("luts", "registers", "dsps")
# What each part would take by its structure. The fit leaves these only as far as the circuits give it reason to.
EXPECTED = {
    **dict.fromkeys(WEIGHED, 1.0),
    **dict.fromkeys(("requests", "request_constant", "equality_constant", "phi_constant"), 1 / 3),
    **dict.fromkeys(("request_first", "request_further", "phi_further", "equality"), 2 / 3),
    **{"select_constant": 0.5, "chained_logic": 0.6, "order": 1.5, "order_constant": 1.2, "float_compare": 3.0},
}
PULL = 0.1  # doubling a weight costs as much as a circuit that is off by this share


class Sample(NamedTuple):
    program: str
    parts: Parts
    own: Area  # by Yosys, without the shared units
    whole: Area


def load_samples(service: Service, path: Path, reuse: bool) -> list[Sample]:
    with path.open() as file:
        rows = list(csv.DictReader(file))
    samples = []
    for row in rows:
        program, passes = Program(find_benchmark(row["program"]).source, None, service), split_actions(row["passes"])
        if not reuse:
            print(row["program"], row["variant"], file=sys.stderr)
            mapped = map_design(make_design(service, program, passes))
            for prefix, area in (("own_", area_of(mapped.top)), ("", area_of(mapped.top, *mapped.units.values()))):
                row |= {prefix + name: getattr(area, name) for name in FIGURES}
        own, whole = (Area(*(int(row[prefix + name]) for name in FIGURES), 0) for prefix in ("own_", ""))
        samples.append(Sample(row["program"], parts_of(service, program, passes), own, whole))
    if not reuse:
        with path.open("w") as file:
            writer = csv.DictWriter(file, rows[0], lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
    return samples


def parts_of(service: Service, program: Program, passes: list[str]) -> Parts:
    bitcode = service.observe(program, tuple(passes), "Bitcode", is_last=True)
    entry = program.kernel.symbol if program.kernel else ENTRY
    with Context() as context:
        circuit = build_circuit(context.parse(bitcode), program.clock_ns, MAX_SIZE, entry)
        return find_parts(circuit.ir, circuit.live, circuit.top, circuit.schedule)


def fit_weights(samples: list[Sample]) -> dict[str, int]:
    """Least squares of the relative error."""
    shares = np.array([sample.parts.weighed / sample.own.luts for sample in samples])
    expected = np.array([EXPECTED[name] for name in WEIGHED])
    normal = shares.T @ shares + np.diag((PULL / expected) ** 2)
    weights = expected + np.linalg.solve(normal, shares.T @ (1 - shares @ expected))
    return {name: round(1000 * weight) for name, weight in zip(WEIGHED, weights.tolist(), strict=True)}


def measure_units(service: Service) -> dict[str, list[int]]:
    design = make_design(service, Program(find_benchmark(FOLDER / "units.c").source, None, service), ())
    return {unit.name: list(area_of(map_unit(design, unit))[: len(FIGURES)]) for unit in shared_units(design)}


def fit(service: Service, reuse: bool) -> bool:
    weights = fit_weights(load_samples(service, FOLDER / "fitted.csv", reuse))
    tables = {"luts_per_thousand": weights, "units": dict(sorted(measure_units(service).items()))}
    lines = [f'  "yosys": "{find_yosys().version}"']
    for name, entries in tables.items():  # an entry a line
        listed = ",\n".join(f'    "{key}": {json.dumps(value)}' for key, value in entries.items())
        lines.append(f'  "{name}": {{\n{listed}\n  }}')
    WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return True


def ranks(figures: list[int]) -> Array:
    """Equal figures share the mean of their ranks."""
    return (np.greater.outer(figures, figures).sum(1) + np.greater_equal.outer(figures, figures).sum(1)) / 2


def compare(label: str, triples: list[tuple[str, int, int]]) -> tuple[float, float]:
    """Of (program, estimate, Yosys's figure). Returns the median error and the median rank correlation."""
    errors = [abs(estimate - true) / max(true, 1) for _, estimate, true in triples]
    by_program = defaultdict(list)
    for program, *pair in triples:
        by_program[program].append(pair)
    columns = {program: list(zip(*pairs, strict=True)) for program, pairs in by_program.items()}
    correlations = {
        program: float(np.corrcoef(ranks(estimates), ranks(true))[0, 1]) if len(set(estimates)) > 1 else 0.0
        for program, (estimates, true) in columns.items()
        if len(set(true)) > 1
    }
    worst, middle = min(correlations, key=correlations.get), median(correlations.values())
    figures = "".join(f"{it:8.1%}" for it in (median(errors), np.quantile(errors, 0.9), max(errors)))
    print(f"{label:26}{figures}{middle:10.2f}{correlations[worst]:8.2f}  {worst}")
    return median(errors), round(middle, 6)


def measure(service: Service, reuse: bool) -> bool:
    samples = load_samples(service, FOLDER / "unseen.csv", reuse)
    print(f"{len(samples)} circuits of {len({it.program for it in samples})} programs")
    print(f"{'':26}{'error':>8}{'90%':>8}{'worst':>8}{'Spearman':>10}{'worst':>8}")
    results = {}
    for scope, areas in (
        ("", [(it.program, whole_area(it.parts), it.whole) for it in samples]),
        (" without units", [(it.program, own_area(it.parts), it.own) for it in samples]),
    ):
        for name in ("logic", *FIGURES):
            triples = [(program, getattr(ours, name), getattr(true, name)) for program, ours, true in areas]
            results[name + scope] = compare(name + scope, triples)
    errors = [verdict(f"median error of {name}", results[name][0], 0.15) for name in ("luts", "logic")]
    orders = [verdict(f"median Spearman of {name}", results[name][1], 0.9, False) for name in ("luts", "logic")]
    return all(errors + orders)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("fit", "measure"))
    parser.add_argument("--reuse", action="store_true", help="take Yosys's figures from the file")
    arguments = parser.parse_args()
    with Service() as service:
        sys.exit(not {"fit": fit, "measure": measure}[arguments.job](service, arguments.reuse))


if __name__ == "__main__":
    main()
