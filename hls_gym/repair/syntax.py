"""Gets a program through the compiler, one error at a time."""

from collections.abc import Sequence
from typing import NamedTuple

from hls_gym.repair.edits import Candidate, line_of, written
from hls_gym.repair.examiner import Examiner, Verdict
from hls_gym.repair.ranking import Knowledge, Proposals
from hls_gym.repair.slips import HEADER
from hls_gym.repair.tokens import Text, lex
from hls_service.console.compiling import find_errors
from hls_service.console.results import Diagnostic

_BATCHES = (slice(0, 10), slice(10, 80), slice(80, 400))  # of the ranked candidates
_MAX_RUNS = 12  # of those in a batch that compile
_MAX_ERRORS = 10


class Step(NamedTuple):
    before: Text
    error: Diagnostic
    line: int  # of the edit, or else of the error


def mend_syntax(
    examiner: Examiner, knowledge: Knowledge, text: Text, errors: Sequence[Diagnostic]
) -> tuple[list[Step], Text, Verdict | None]:
    """The errors, the text without as many as could be mended, and its verdict if it compiles."""
    steps: list[Step] = []
    while len(steps) < _MAX_ERRORS:
        candidate, errors_left, verdict = _best_edit(examiner, Proposals(text, knowledge, errors), errors)
        steps.append(Step(text, errors[0], _line_of(text, candidate, errors[0]) if candidate else errors[0].line))
        if not candidate:
            break
        text, errors = lex(text.path, written(text, candidate.edits)), errors_left
        if verdict:
            return steps, text, verdict
    return steps, text, None


def _line_of(text: Text, candidate: Candidate, error: Diagnostic) -> int:
    """clang notices a missing bracket or semicolon only later. For a missing declaration, its line is the better."""
    lines = [line_of(text, edit) for edit in candidate.edits]
    is_addition = all(edit.start == edit.end for edit in candidate.edits)
    return error.line if error.line in lines or (is_addition and "undeclared" in error.message) else lines[0]


def _best_edit(
    examiner: Examiner, proposals: Proposals, errors: Sequence[Diagnostic]
) -> tuple[Candidate | None, Sequence[Diagnostic], Verdict | None]:
    text, ranked = proposals.text, sorted(proposals.ranked(), key=lambda it: it.family != HEADER)  # no guess, so first
    compiling, partial = list[tuple[Candidate, Verdict]](), list[tuple[Candidate, Sequence[Diagnostic]]]()
    for batch in _BATCHES:
        if not examiner.has_time or (batch.start >= _BATCHES[-1].start and (compiling or partial)):
            break
        texts, runs = [written(text, it.edits) for it in ranked[batch]], 0
        for candidate, data, left in zip(ranked[batch], texts, find_errors(text.path, texts), strict=True):
            if not left and (runs := runs + 1) <= _MAX_RUNS and examiner.has_time:
                verdict = examiner.check(data)
                if not (left := list(verdict.errors)):  # only linking finds some
                    compiling.append((candidate, verdict))
                if verdict.is_right and min(verdict.scores) == 1:
                    return candidate, (), verdict
            if left and _is_progress(
                errors, left, len(data) - len(text.source), text.source.count("\n") - data.count(b"\n")
            ):
                partial.append((candidate, left))
        if any(verdict.is_right for _, verdict in compiling):
            break
    if compiling:
        candidate, verdict = max(compiling, key=lambda it: (it[1].is_right, it[1].scores.count(1)))
        return candidate, (), verdict
    return (*partial[0], None) if partial else (None, errors, None)


def _is_progress(before: Sequence[Diagnostic], after: Sequence[Diagnostic], growth: int, lines_lost: int) -> bool:
    """The first error is gone, and the next is on a later line, or there are fewer."""
    is_same = (after[0].message, after[0].offset - growth) == (before[0].message, before[0].offset)
    is_later = after[0].line + lines_lost > before[0].line + 1 and len(after) <= len(before) + 1
    return not is_same and (is_later or (len(after) < len(before) and after[0].offset - growth > before[0].offset))
