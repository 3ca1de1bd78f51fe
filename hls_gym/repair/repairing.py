"""From a program and its task to its errors, each with a kind and a line, and a verified fix."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from hls_gym.repair.edits import Edit, differences, line_of, unmatched, written
from hls_gym.repair.examiner import Examiner, Verdict
from hls_gym.repair.ranking import Knowledge
from hls_gym.repair.search import Search, is_small, size_of
from hls_gym.repair.syntax import mend_syntax
from hls_gym.repair.tokens import Text, lex
from hls_gym.unroll.c_text import NEWLINE
from hls_service.console.results import shared_start

SYNTAX, RUN_TIME, LOGIC = "syntax", "run-time", "logic"

_SHOWN = 60  # characters of an input or output


class Error(NamedTuple):
    kind: str
    line: int
    message: str


class Repair(NamedTuple):
    """A correct program has neither errors nor a fix."""

    errors: list[Error]
    fixed: Text | None


def repair_text(examiner: Examiner, knowledge: Knowledge, original: Text, verdict: Verdict) -> Repair:
    """`verdict` is that of the examiner's first check."""
    text, errors = original, []
    if verdict.errors:
        steps, text, mended = mend_syntax(examiner, knowledge, original, verdict.errors)
        errors = [Error(SYNTAX, _line_in(original, it.before, it.line), it.error.message) for it in steps]
        errors = sorted({it.line: it for it in reversed(errors)}.values())  # the first of each line
        if not mended or not is_small(original, size_of(original, text)):
            return Repair(errors, None)
        verdict = mended if mended.is_right else examiner.first_check(text.data)
    if verdict.is_right:
        return Repair(errors, text if errors else None)
    search = Search(examiner, knowledge, original)
    search.run(text)
    found = [Error(RUN_TIME, *failure) for failure in verdict.failures]
    if not search.fixes:
        found = found or [Error(LOGIC, search.suspect or 1, _wrong_output(examiner, verdict))]
        # What follows an unverified guess at the syntax may be that guess's doing.
        return Repair(errors or found, None)
    fixed = lex(text.path, min(search.fixes, key=lambda fix: fix.cost).data)
    fixed, logic = _blame(examiner, text, fixed, verdict)
    later = [it._replace(line=_line_in(original, text, it.line)) for it in (*found, *logic)]
    mended_lines = {it.line for it in errors}
    return Repair(errors + sorted((it for it in later if it.line not in mended_lines), key=lambda it: it.line), fixed)


def doubt_about(examiner: Examiner, text: Text) -> str | None:
    """Where a program that passes the tests differs from the solutions on a probe."""
    verdict = examiner.check(text.data)
    verdict = verdict._replace(
        scores=[max(s, bool(it.failure)) for s, it in zip(verdict.scores, verdict.outcomes, strict=True)]
    )
    return _wrong_output(examiner, verdict) if min(verdict.scores, default=1) < 1 else None


def _blame(examiner: Examiner, text: Text, fixed: Text, verdict: Verdict) -> tuple[Text, list[Error]]:
    """Leaves out each changed line in turn. It is needless, or mends a fault, or else mends an error of logic."""
    changes = _changes(text, fixed)
    if len(changes) == 1:
        return fixed, [] if verdict.failures else [Error(LOGIC, min(changes), _wrong_output(examiner, verdict))]
    errors, best = [], sum(examiner.check(fixed.data).scores)
    for line in list(changes):
        data = written(text, (edit for other, edits in changes.items() if other != line for edit in edits))
        without = examiner.check(data)
        if without.is_right and sum(without.scores) >= best:
            fixed = lex(text.path, data)
            del changes[line]
        elif not without.errors and not without.failures and not (without.is_right and verdict.failures):
            errors.append(Error(LOGIC, line, _wrong_output(examiner, without)))
    if not errors and not verdict.failures:  # the changes only work together
        errors.append(Error(LOGIC, min(changes), _wrong_output(examiner, verdict)))
    return fixed, errors


def _changes(text: Text, fixed: Text) -> dict[int, list[Edit]]:
    lines = itertools.groupby(differences(text.words, fixed.words), lambda edit: line_of(text, edit))
    return {line: list(edits) for line, edits in lines}


def _wrong_output(examiner: Examiner, verdict: Verdict) -> str:
    cases = [*examiner.task.tests, *examiner.task.probes]
    at = next(at for at, score in enumerate(verdict.scores) if score < 1)
    case, outcome, judge = cases[at], verdict.outcomes[at], examiner.task.judge
    given, wanted = judge.answer(outcome.output, outcome.exit_code), judge.answer(case.output, case.exit_code)
    where = f"for the input {_quoted(case.input.split())}, " if case.input else ""
    if not (outcome.output or case.output):
        return f"{where}the exit status is {outcome.exit_code} and should be {case.exit_code}."
    start = max(shared_start(given, wanted) - 3, 0)
    given = given if outcome.output else []
    return (
        f"{where}the output is {_quoted(given, start)} and should be {_quoted(wanted if case.output else [], start)}."
    )


def _quoted(words: Sequence[bytes], start: int = 0) -> str:
    text = b" ".join(words[start : start + _SHOWN]).decode(errors="replace")
    return repr("..." * bool(start) + text[:_SHOWN] + "..." * (len(text) > _SHOWN))


def _line_in(original: Text, edited: Text, line: int) -> int:
    """Where a line of the edited text was."""
    old, new = (tuple(NEWLINE.split(it.source)) for it in (original, edited))
    for a, b, c, d in reversed(unmatched(old, new)):
        if line > c:
            return max(min(a + line - c, b) if line <= d else line - d + b, 1)
    return line
