"""The built-in back end against what real LegUp 4.0 answered. No case is excused."""

import gzip
import json
from pathlib import Path

import pytest
from support import cli_json, report

with gzip.open(Path(__file__).parent / "data" / "legup-cases.jsonl.gz") as file:
    CASES = [json.loads(line) for line in file]


def test_every_case_is_there():
    assert len(CASES) == 138


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_equals_legup(case, service, write):
    result = report(service, write(case["ir"], "case.ll"), clock_ns=case["clock_ns"])
    assert result.blocks() == case["blocks"]
    assert (result.cost.cycles, result.output) == (case["cycles"], case["output"])


def test_the_command_prints_a_case_in_the_same_form(write):
    case = next(case for case in CASES if case["clock_ns"] == 10)
    answer = cli_json("cycles", write(case["ir"], "case.ll"), "--clock-ns", 10)
    for key in ("cycles", "output", "blocks"):
        assert answer[key] == case[key]
