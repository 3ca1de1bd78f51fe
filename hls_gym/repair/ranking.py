"""Gathers the candidate fixes for a program, and orders them by a learnt model."""

import io
import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from hls_gym.files import check_version, reading
from hls_gym.repair.alignment import Alignment, likeness
from hls_gym.repair.edits import Candidate, line_of
from hls_gym.repair.features import Evidence, Features
from hls_gym.repair.mutations import mutations
from hls_gym.repair.outline import Outline
from hls_gym.repair.rules import Rule, uses
from hls_gym.repair.slips import corrections, place_of
from hls_gym.repair.tokens import Text
from hls_gym.unroll.trees import Array, Trees
from hls_service.console.results import Diagnostic

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("model.npz")
MAX_EDIT_TOKENS = 30

_SOLUTIONS = 3  # the nearest, which are borrowed from
_MAX_PLACES = 1200  # tokens that are mutated, in a long program
_RULE_ODDS = 4.0  # what a rule that has been mined once adds to the log of the odds


class Knowledge(NamedTuple):
    solutions: Sequence[Text]
    rules: Mapping[Rule, int]  # how often each has been mined
    model: Trees | None  # without one, candidates stay in the order of their making


class Proposals:
    """For the first of some `errors`, or else for the runs in `evidence`."""

    def __init__(self, text: Text, knowledge: Knowledge, cause: Sequence[Diagnostic] | Evidence) -> None:
        self.text, self.outline, self._knowledge = text, Outline.of(text), knowledge
        nearest = sorted(knowledge.solutions, key=lambda it: -likeness(text.shapes, it.shapes))[:_SOLUTIONS]
        self._alignments = [Alignment(text, it) for it in nearest]
        self._evidence = cause if isinstance(cause, Evidence) else Evidence(0, place_of(text, cause[0]))
        self._mined: Counter[object] = Counter()
        made = [it for it in self._make(() if isinstance(cause, Evidence) else cause) if self._is_useful(it)]
        self._proposers = Counter(it.edits for it in made)
        first = {it.edits: it for it in reversed(made)}
        self.candidates = [first[edits] for edits in self._proposers]

    def _make(self, errors: Sequence[Diagnostic]) -> Iterator[Candidate]:
        text, outline, places = self.text, self.outline, self._places()
        for alignment in self._alignments:
            yield from (it for it in alignment.adoptions() if not errors or _is_one_change(text, it))
        if errors:
            yield from corrections(text, outline, errors)
        else:
            yield from mutations(text, outline, (word for it in self._alignments for word in it.words), places)
            for alignment in self._alignments:
                yield from alignment.borrowings(outline)
        for rule, count in self._knowledge.rules.items():
            for candidate in uses(rule, text, outline, places):
                self._mined[candidate.edits] += count
                yield candidate

    def _places(self) -> list[int]:
        """In a long program, those nearest to a difference from the solution, or to where it stopped."""
        marks = np.array(sorted({self._evidence.place, *(it.start for it in self._alignments[0].differences)}))
        places = np.arange(len(self.text.words))
        following = np.minimum(np.searchsorted(marks, places), len(marks) - 1)
        distances = np.minimum(abs(marks[following] - places), abs(marks[following - 1] - places))
        return sorted(np.argsort(distances, kind="stable")[:_MAX_PLACES].tolist())

    def _is_useful(self, candidate: Candidate) -> bool:
        edits, words = candidate.edits, self.text.words
        is_in_order = all(one.end <= other.start for one, other in itertools.pairwise(edits))
        changes = all(0 <= it.start <= it.end <= len(words) and words[it.start : it.end] != it.new for it in edits)
        return bool(edits) and is_in_order and changes and candidate.size <= MAX_EDIT_TOKENS

    def rows(self) -> Array:
        features = Features(self.text, self.outline, self._alignments[0], self._evidence)
        return np.array([features.of(it, self._proposers[it.edits]) for it in self.candidates], np.float32)

    def ranked(self) -> list[Candidate]:
        if not self.candidates:
            return []
        model = self._knowledge.model
        odds = model.predict(self.rows()) if model else np.zeros(len(self.candidates))
        for at, candidate in enumerate(self.candidates if self._mined else ()):
            if count := self._mined[candidate.edits]:
                odds[at] += _RULE_ODDS + math.log(count)
        return [self.candidates[at] for at in np.argsort(-odds, kind="stable")]


def _is_one_change(text: Text, candidate: Candidate) -> bool:
    """On one line, or a move. More would mend other errors unseen, along with one of syntax."""
    old = (word for edit in candidate.edits for word in text.words[edit.start : edit.end])
    is_move = sorted(old) == sorted(word for edit in candidate.edits for word in edit.new)
    return is_move or len({line_of(text, edit) for edit in candidate.edits}) == 1


def model_bytes(trees: Trees) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, format=FORMAT_VERSION, **trees._asdict())
    return file.getvalue()


@cache
def load_model(path: Path = SHIPPED) -> Trees:
    with reading(path, "model", EOFError, BadZipFile), np.load(path, allow_pickle=False) as arrays:
        check_version(path, int(arrays["format"]), FORMAT_VERSION)
        return Trees._make(arrays[name] for name in Trees._fields)
