"""Adding programs and repairing them, with the database that both keep up to date."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hls_gym.repair.alignment import likeness
from hls_gym.repair.applying import apply_fix
from hls_gym.repair.embedding import embedded
from hls_gym.repair.examiner import Examiner, Task, Verdict
from hls_gym.repair.ranking import Knowledge, load_model
from hls_gym.repair.repairing import Error, doubt_about, repair_text
from hls_gym.repair.rules import mine
from hls_gym.repair.store import Store
from hls_gym.repair.tasks import new_task, read_inputs, with_solution
from hls_gym.repair.tokens import Text, lex, read_text
from hls_service.errors import InputError
from hls_service.service import Service

DEFAULT_SECONDS = 20.0

_TASKS = 8  # the nearest, of which a program without a tag may be a correct solution
_SAME_TASK = 0.4  # the likeness and the share of tests passed, added, from which it is taken for an attempt at one


class Report(NamedTuple):
    original: Text
    tag: str
    likeness: float  # to the nearest solution
    errors: list[Error]
    fixed: Text | None
    style: str  # in which the fix is embedded
    backup: Path | None
    tried: int  # candidates
    doubt: str | None = None  # about a program that passes the tests


def add_program(
    service: Service, store: Store, path: Path, tag: str, inputs: Iterable[Path] = (), pattern: str | None = None
) -> Task:
    text, task = read_text(path), new_task(tag, pattern)
    if (earlier := store.task(tag)) and pattern not in (None, earlier.judge.pattern):
        raise InputError(f"the tag {tag!r} has another --match. Leave it out, or remove the tag first.")
    store.save(task := with_solution(service, earlier or task, text, read_inputs(inputs)), earlier)
    return task


def repair_program(
    service: Service,
    store: Store,
    path: Path,
    tag: str | None = None,
    applies: bool = False,
    style: str = "edit",
    seconds: float = DEFAULT_SECONDS,
) -> Report:
    text = read_text(path)
    examiner, near, verdict = _choose_task(service, store, text, tag, seconds)
    task = examiner.task
    if verdict.is_right:
        if faulty := store.attempt(task.tag, path):
            store.note_success(path, mine(lex(path, faulty), text))
        return Report(
            text, task.tag, near, [], None, style, None, 0, doubt_about(examiner, text) if task.probes else None
        )
    examiner.start_clock()
    errors, fixed = repair_text(examiner, Knowledge(task.solutions, store.rules(), load_model()), text, verdict)
    rules, backup = mine(text, fixed) if fixed else [], None
    if fixed and style != "edit":
        data = embedded(text, fixed, style)
        fixed, style = (lex(path, data), style) if data and examiner.first_check(data).is_right else (fixed, "edit")
    if fixed and applies:
        backup = apply_fix(text, fixed)
        store.note_success(path, rules)
    else:
        store.note_attempt(task.tag, text)
    return Report(text, task.tag, near, errors, fixed, style, backup, examiner.tried)


def _choose_task(
    service: Service, store: Store, text: Text, tag: str | None, seconds: float
) -> tuple[Examiner, float, Verdict]:
    """One whose tests the program passes, or else the nearest in text and in output together."""
    checks = []
    for task, near in _nearest_tasks(store, text, tag):
        examiner = Examiner(service, task, text.path, seconds)
        verdict = examiner.first_check(text.data)
        if verdict.is_right:
            return examiner, near, verdict
        checks.append((near + verdict.scores.count(1) / len(task.tests), (examiner, near, verdict)))
        if verdict.errors:
            break
    nearness, best = max(checks, key=lambda it: it[0])
    if tag is None and nearness < _SAME_TASK:
        nearest = best[0].task.tag
        raise InputError(f"no stored program is much like {text.path}. The nearest is {nearest!r}. Give --tag.")
    return best


def _nearest_tasks(store: Store, text: Text, tag: str | None) -> list[tuple[Task, float]]:
    nearest: dict[str, float] = {}
    for own, solution in store.solutions(tag if tag is None else new_task(tag, None).tag):
        nearest[own] = max(nearest.get(own, 0.0), likeness(text.shapes, solution.shapes))
    if not nearest:
        which = "no program is stored" if tag is None else f"no program has the tag {tag!r} (case counts)"
        raise InputError(f"{which}. Store a correct one with `hls-gym repair add FILE --tag NAME`.")
    tags = sorted(nearest, key=lambda it: -nearest[it])[:_TASKS]
    return [(task, nearest[it]) for it in tags if (task := store.task(it))]
