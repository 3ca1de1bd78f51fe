"""How many generated faults `hls-gym repair` classifies and mends, in programs that its model was not trained on.

GCC and its sanitizers say what kind each fault is, and judge each fix on inputs that the repair never saw.
"""

import json
import random
import statistics
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
from common import verdict

from hls_gym.repair.examiner import Examiner, Task
from hls_gym.repair.ranking import Knowledge, load_model
from hls_gym.repair.repairing import LOGIC, RUN_TIME, SYNTAX, Repair, repair_text
from hls_gym.repair.search import size_of
from hls_gym.repair.tasks import new_task, with_solution
from hls_gym.repair.tokens import Text, lex
from hls_gym.repair.training.corpus import Exercise, disguised, exercises
from hls_gym.repair.training.faults import damaged
from hls_service.errors import InputError
from hls_service.llvm.toolchain import find_toolchain
from hls_service.service import Service

KINDS = (SYNTAX, RUN_TIME, LOGIC)
MODES = ("same structure", "other structure", "clang's fix-its")
MAX_DRAWS = 200  # in an exercise
SANITIZED = ["-fsanitize=address,bounds,integer-divide-by-zero,null", "-fno-sanitize-recover=all", "-static-libasan"]
SETTINGS = {"ASAN_OPTIONS": "detect_leaks=0:symbolize=0:max_malloc_fill_size=65536"}
LIMITS = ["prlimit", "--cpu=1", "--fsize=1000000", "--core=0"]


class Fault(NamedTuple):
    exercise: str
    solution: int
    source: str
    kind: str
    how: str
    line: int


class Oracle:
    """Knows nothing of our interpreter."""

    def __init__(self, folder: Path, exercise: Exercise) -> None:
        self.folder, self.exercise, self.file = folder, exercise, folder / "program.c"
        self.file.write_bytes(exercise.solutions[0].data)
        inputs = exercise.inputs + exercise.held_back
        self.expected = dict(zip(inputs, self._outputs([], inputs), strict=True))

    def kind(self, data: bytes, inputs: list[bytes], sanitizes: bool = True) -> str | None:
        """None for a program that is right."""
        self.file.write_bytes(data)
        if self._clang("-fsyntax-only").returncode:
            return SYNTAX
        try:
            outputs = self._outputs(["-ftrivial-auto-var-init=zero"], inputs)
            is_right = outputs == [self.expected[it] for it in inputs]
            if None in outputs:
                return RUN_TIME
            if self._outputs(["-ftrivial-auto-var-init=pattern", *SANITIZED * sanitizes], inputs) != outputs:
                return RUN_TIME  # or else the output depends on what has no value
        except subprocess.CalledProcessError:  # from the linker
            return SYNTAX
        return None if is_right else LOGIC

    def fix_its(self, data: bytes) -> bytes:
        self.file.write_bytes(data)
        for _ in range(3):
            if not self._clang("-fsyntax-only", "-Xclang", "-fixit", "-Xclang", "-fix-what-you-can").returncode:
                break
        return self.file.read_bytes()

    def _clang(self, *flags: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run([find_toolchain().clang, *flags, self.file], capture_output=True)

    def _outputs(self, flags: list[str], inputs: list[bytes]) -> list[list[bytes] | None]:
        """Up to the first run that is stopped."""
        binary, output, outputs = self.folder / "program", self.folder / "output", []
        subprocess.run(["gcc", "-w", *flags, self.file, "-o", binary, "-lm"], check=True, capture_output=True)
        for text in inputs:
            with output.open("wb") as file:
                done = subprocess.run(
                    [*LIMITS, binary],
                    input=text,
                    stdout=file,
                    stderr=subprocess.PIPE,
                    env=SETTINGS | {"PATH": "/usr/bin"},
                )
            outputs.append(None if done.returncode < 0 or done.stderr else output.read_bytes().split())
            if outputs[-1] is None:
                break
        return outputs


def seed_faults(oracle: Oracle, count: int, seed: int) -> Iterator[Fault]:
    """The first `count` of each kind that show on the stored tests."""
    exercise, found = oracle.exercise, Counter[str | None]()
    chance = random.Random(f"{exercise.name} {seed}")
    for _ in range(MAX_DRAWS):
        if min(found[kind] for kind in KINDS) >= count:
            break
        data, how, line = damaged(disguised(exercise.solutions[which := chance.randrange(2)], chance), chance)
        found[kind := oracle.kind(data, exercise.inputs)] += 1
        if kind and found[kind] <= count:
            yield Fault(exercise.name, which, data.decode("latin-1"), kind, how, line)


def repaired(service: Service, task: Task, text: Text) -> Repair:
    examiner = Examiner(service, task, text.path, seconds=600)  # so that the machine's load makes no difference
    try:
        return repair_text(examiner, Knowledge(task.solutions, {}, load_model()), text, examiner.first_check(text.data))
    except InputError as error:
        print(f"counted as a miss: {error}")
        return Repair([], None)


def measure(service: Service, oracle: Oracle, faults: list[Fault]) -> Iterator[dict]:
    exercise, everything = oracle.exercise, list(oracle.expected)
    tasks = [with_solution(service, new_task(exercise.name, None), it, exercise.inputs) for it in exercise.solutions]
    for fault in faults:
        text = lex(oracle.file, fault.source.encode("latin-1"))
        judged: dict[bytes, bool] = {text.data: False}
        for mode, task in zip(MODES, (tasks[fault.solution], tasks[1 - fault.solution], None), strict=True):
            errors, fixed = repaired(service, task, text) if task else ([], lex(text.path, oracle.fix_its(text.data)))
            fixed = fixed if fixed and fixed.data != text.data else None
            if fixed and fixed.data not in judged:
                judged[fixed.data] = oracle.kind(fixed.data, everything) is None
            yield {
                **fault._asdict(),
                "mode": mode,
                "errors": errors,
                "classified": fault.kind == min((it.kind for it in errors), key=KINDS.index, default=None),
                "located": any(abs(it.line - fault.line) <= 1 for it in errors),
                "fixed": fixed and fixed.source,
                "repaired": bool(fixed) and judged[fixed.data],
                "size": fixed and size_of(text, fixed),
            }
    chance = random.Random(exercise.name)
    for task in tasks:
        for solution in exercise.solutions * 2:
            yield {
                "mode": "correct",
                "is_left_alone": repaired(service, task, disguised(solution, chance)) == ([], None),
            }


def report(rows: list[dict]) -> None:
    def share(chosen: list[dict], key: str) -> float:
        return 100 * statistics.mean(bool(it[key]) for it in chosen)

    for mode in MODES:
        for kind in (*KINDS, None):
            chosen = [it for it in rows if it["mode"] == mode and kind in (None, it["kind"])]
            shares = ", ".join(
                f"{key} {share(chosen, key):.0f}%" for key in ("classified", "located", "fixed", "repaired")
            )
            sizes = [it["size"] for it in chosen if it["repaired"]] or [0]
            print(f"{mode}, {len(chosen)} {kind or 'in all'}: {shares}, median size {statistics.median(sizes):g}")
        if mode == MODES[0]:
            verdict("classified, %", share(chosen, "classified"), 90, at_most=False)
            verdict("repaired, %", share(chosen, "repaired"), 80, at_most=False)
    correct = [it for it in rows if it["mode"] == "correct"]
    verdict(f"of {len(correct)} correct programs, changed", sum(not it["is_left_alone"] for it in correct), 0)


@click.command(help=__doc__)
@click.option("--group", default="unseen", type=click.Choice(["unseen", "known"]), show_default=True)
@click.option("--faults", "count", default=3, show_default=True, help="Of each kind, in each exercise.")
@click.option("--seed", default=0, show_default=True)
@click.option("--keep", type=Path, help="A folder for the faults, which are then made only once, and the results.")
def main(group: str, count: int, seed: int, keep: Path | None) -> None:
    rows = []
    with Service() as service, tempfile.TemporaryDirectory() as folder:
        (keep := keep or Path(folder)).mkdir(exist_ok=True)
        for exercise in exercises(group):
            oracle, kept = Oracle(Path(folder), exercise), keep / f"{exercise.name}-{count}-{seed}.json"
            if not kept.exists():
                kept.write_text(json.dumps(list(seed_faults(oracle, count, seed))))
            rows += measure(service, oracle, [Fault(*it) for it in json.loads(kept.read_text())])
            (keep / "results.json").write_text(json.dumps(rows))
    report(rows)


if __name__ == "__main__":
    main()
