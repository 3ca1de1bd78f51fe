"""Seeds faults in the exercises, and finds which of the candidates mend each."""

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hls_gym.repair.edits import edited, written
from hls_gym.repair.examiner import Examiner, Task
from hls_gym.repair.ranking import Knowledge, Proposals
from hls_gym.repair.tasks import new_task, with_solution
from hls_gym.repair.tokens import Text, lex
from hls_gym.repair.training.corpus import Exercise, disguised
from hls_gym.repair.training.faults import damaged
from hls_gym.repair.variants import Variants
from hls_gym.unroll.trees import Array
from hls_service.errors import InputError
from hls_service.service import Service

_SECONDS = 600


class Example(NamedTuple):
    exercise: str
    rows: Array  # the features of each candidate
    mends: Array


def label_faults(service: Service, exercise: Exercise, count: int) -> Iterator[Example]:
    """`count` faults that compile, and as many that do not. For half, the stored solution is the other one."""
    chance, inputs = random.Random(exercise.name), exercise.inputs + exercise.held_back
    task = with_solution(service, new_task(exercise.name, None), exercise.solutions[0], inputs)._replace(probes=[])
    wanted = {True: count, False: count}
    while any(wanted.values()):
        correct = disguised(chance.choice(exercise.solutions), chance)
        for _ in range(8):
            text = lex(correct.path, damaged(correct, chance).data)
            try:
                example = _label(
                    service, task._replace(solutions=[chance.choice(exercise.solutions)]), correct, text, wanted
                )
            except InputError:  # the damage has named something that cannot run here
                continue
            if example and example.mends.any():
                yield example


def _label(service: Service, task: Task, correct: Text, text: Text, wanted: dict[bool, int]) -> Example | None:
    examiner = Examiner(service, task, text.path, _SECONDS)
    verdict = examiner.check(text.data)
    if verdict.is_right or not wanted[bool(verdict.errors)]:
        return None
    wanted[bool(verdict.errors)] -= 1
    proposals = Proposals(text, Knowledge(task.solutions, {}, None), verdict.errors or verdict.evidence(text))
    goal = b"".join(correct.data.split())
    mending = {it for it in proposals.candidates if edited(text.words, it.edits) == correct.words}
    mending |= {
        it
        for it in proposals.candidates
        if it.family in ("quote", "fix-it") and b"".join(written(text, it.edits).split()) == goal
    }
    if not verdict.errors:
        examiner.compile(variants := Variants(text, proposals.outline, proposals.candidates))
        scores = examiner.screen(variants, list(variants.settings.values()), verdict.scores)
        mending |= {it for it, found in zip(variants.settings, scores, strict=True) if found and min(found) == 1}
    return Example(task.tag, proposals.rows(), np.array([it in mending for it in proposals.candidates], bool))
