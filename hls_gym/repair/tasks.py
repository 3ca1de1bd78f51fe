"""Makes a task of a correct program and its inputs, or adds to one."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from hls_gym.files import reading
from hls_gym.repair import probes
from hls_gym.repair.examiner import Task
from hls_gym.repair.tokens import Text
from hls_service.console.jobs import Check
from hls_service.console.results import MAX_OPERATIONS, Case, Judge, Outcome
from hls_service.errors import InputError
from hls_service.service import Service

MAX_INPUT_BYTES, MAX_INPUTS = 16 << 20, 1000

_READERS = frozenset(("scanf", "getchar", "gets", "stdin"))
_PROBE_OPERATIONS = 300_000  # a probe is run for many candidates


def read_inputs(paths: Iterable[Path]) -> list[bytes]:
    """A folder stands for its files that end in .in, or for all of them if none does."""
    files: list[Path] = []
    for path in paths:
        found = [path]
        if path.is_dir():
            found = sorted(path.glob("*.in")) or sorted(it for it in path.glob("[!.]*") if it.is_file())
        if not found:
            raise InputError(f"{path} holds no inputs.")
        files += found
    if len(files) > MAX_INPUTS:
        raise InputError(f"there are {len(files):,} inputs, and the limit is {MAX_INPUTS:,}.")
    return [_read_input(path) for path in files]


def _read_input(path: Path) -> bytes:
    with reading(path, "test"), path.open("rb") as file:
        data = file.read(MAX_INPUT_BYTES + 1)
    if len(data) > MAX_INPUT_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_INPUT_BYTES >> 20} MB.")
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")  # as a program on Windows would get it


def with_solution(service: Service, task: Task, text: Text, inputs: Sequence[bytes]) -> Task:
    """Every solution must give every test's output. A probe is kept only if all agree on it."""
    known = [case.input for case in task.tests]
    new = [it for it in dict.fromkeys(inputs or [b""] * (not known)) if it not in known]
    if not known and not inputs and not _READERS.isdisjoint(text.words):
        raise InputError(f"{text.path} reads input. Give it some with --input FILE, once for each test.")
    is_known = any(it.words == text.words for it in task.solutions)
    if is_known and not new:
        raise InputError(f"the tag {task.tag!r} has this program already.")
    tests = list(task.tests)
    for at, outcome in enumerate(_run(service, text, [*known, *new], MAX_OPERATIONS)):
        if outcome.failure:
            raise InputError(f"{text.path}:{outcome.failure.line}: on test {at + 1}, {outcome.failure.message}")
        if at >= len(known):
            tests.append(Case(new[at - len(known)], *outcome[:3]))
        elif task.judge.score(tests[at], outcome) < 1:
            raise _disagreement(task, text, at)
    if task.judge.pattern and not any(re.search(task.judge.pattern.encode(), it.output) for it in tests):
        raise InputError(f"--match finds nothing in the output of {text.path}, so any program would pass.")
    cases = [*tests, *_probes(service, text, tests)]
    for other in task.solutions:
        outcomes = _run(
            service, Text(text.path, other.source, other.tokens), [it.input for it in cases], MAX_OPERATIONS
        )
        agrees = [task.judge.score(*pair) == 1 for pair in zip(cases, outcomes, strict=True)]
        if not all(agrees[: len(tests)]):
            raise _disagreement(task, text, agrees.index(False))
        cases = [case for case, does in zip(cases, agrees, strict=True) if does]
    solutions = [*task.solutions, *[text] * (not is_known)]
    return Task(task.tag, task.judge, solutions, tests, cases[len(tests) :])


def new_task(tag: str, pattern: str | None) -> Task:
    if not tag.strip() or not tag.isprintable():
        raise InputError(f"{tag!r} cannot be a tag. Use letters, digits or punctuation.")
    try:
        re.compile((pattern or "").encode())
    except (re.error, UnicodeError) as error:
        raise InputError(f"--match is not a regular expression: {error}.") from None
    return Task(tag, Judge(pattern), [], [], [])


def _disagreement(task: Task, text: Text, test: int) -> InputError:
    return InputError(
        f"the tag {task.tag!r} is taken by a program whose output differs from that of {text.path} on test {test + 1}. "
        "Choose another tag, or repair the program."
    )


def _probes(service: Service, text: Text, tests: list[Case]) -> list[Case]:
    inputs = probes.varied_inputs([it.input for it in tests], text.words)
    fuel = min(4 * max(it.operations for it in tests) + 5000, _PROBE_OPERATIONS)
    pairs = zip(inputs, _run(service, text, inputs, fuel), strict=True)
    return [Case(given, *outcome[:3]) for given, outcome in pairs if not outcome.failure][: probes.COUNT]


def _run(service: Service, text: Text, inputs: Sequence[bytes], fuel: int) -> list[Outcome]:
    errors, outcomes = service.run(Check(text.path, text.data, [(it, fuel) for it in inputs]))
    if errors:
        raise InputError(f"{text.path}:{errors[0].line}: {errors[0].message}. Only a correct program can be stored.")
    return outcomes
