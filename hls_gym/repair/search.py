"""Searches for small edits that make a program which compiles give the right output."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hls_gym.repair.edits import Candidate, Edit, differences, line_of, written
from hls_gym.repair.examiner import Examiner, Verdict
from hls_gym.repair.ranking import MAX_EDIT_TOKENS, Knowledge, Proposals
from hls_gym.repair.tokens import Text, lex
from hls_gym.repair.variants import Setting, Variants
from hls_service.console.results import shared_start

_BATCHES = (120, 2500)  # of the best ranked candidates
_ALONE = (2, 8)  # how many of those are tried that need a compilation of their own
_BEAM, _DEPTH = 3, 3  # how many partial fixes are built on, and how many more candidates they can get
_ROUNDS = 2  # each starts afresh from the best partial fix
_CONFIRMATIONS = 6  # in a batch
_EDIT_COST, _TOKEN_COST, _DOUBT_COST = 2.0, 0.05, 3.0  # as so many probes that go wrong


class Trial(NamedTuple):
    edits: tuple[Edit, ...]
    steps: int  # candidates
    setting: Setting | None
    scores: Sequence[float]


class Fix(NamedTuple):
    """It has been compiled by itself, and has passed every test."""

    data: bytes
    doubts: int  # the probes on which it differs from the solutions
    cost: float


class Search:
    def __init__(self, examiner: Examiner, knowledge: Knowledge, origin: Text) -> None:
        """`origin` is the user's program, against which the size of an edit is measured."""
        self._examiner, self._knowledge, self._origin = examiner, knowledge, origin
        self._tests = len(examiner.task.tests)
        self._seen: set[bytes] = set()
        self._steps = 0  # taken in earlier rounds
        self.fixes: list[Fix] = []
        self.suspect: int | None = None  # the line of the most promising edit

    def run(self, text: Text) -> None:
        for _ in range(_ROUNDS):
            if (verdict := self._examiner.check(text.data)).errors:
                return
            best = self._round(text, verdict)
            if self._is_over or not best:
                return
            text, self._steps = lex(text.path, written(text, best.edits)), self._steps + best.steps

    @property
    def _is_over(self) -> bool:
        return any(not fix.doubts for fix in self.fixes) or not self._examiner.has_time

    def _round(self, text: Text, verdict: Verdict) -> Trial | None:
        """Returns the best partial fix, if there is one to go on from."""
        proposals = Proposals(text, self._knowledge, verdict.evidence(text))
        ranked, start = proposals.ranked(), Trial((), 0, {}, verdict.scores)
        trials, alone = list[Trial](), set[Candidate]()
        for size, singly in zip(_BATCHES, _ALONE, strict=True):
            variants = Variants(text, proposals.outline, ranked[:size])
            self._examiner.compile(variants)
            trials = [it for it in trials if it.setting is None] + self._extend(variants, start)
            self._confirm(text, trials)
            for candidate in (it for it in variants.others[:singly] if it not in alone and not self._is_over):
                alone.add(candidate)
                if sum(scores := self._check(text, Trial(candidate.edits, 1, None, ()))) > sum(start.scores):
                    trials.append(Trial(candidate.edits, 1, None, scores))
            if self._is_over:
                break
        latest = trials
        for _ in range(_DEPTH):
            if self._is_over:
                break
            bases = {tuple(it.scores): it for it in reversed(self._best(it for it in latest if it.setting))}
            latest = [it for base in self._best(bases.values())[:_BEAM] for it in self._extend(variants, base)]
            self._confirm(text, latest)
            trials = trials + latest
        best = next(iter(self._best(trials)), None)
        if self.suspect is None and ranked:
            passes_more = best and best.scores.count(1) > start.scores.count(1)
            self.suspect = line_of(text, (best if best and passes_more else ranked[0]).edits[0])
        return None if self.fixes else best

    def _extend(self, variants: Variants, base: Trial) -> list[Trial]:
        """The trials that do better with one more candidate."""
        taken, room = base.setting or {}, MAX_EDIT_TOKENS - sum(edit.size for edit in base.edits)
        fitting = [(it, own) for it, own in variants.settings.items() if it.size <= room]
        pairs = [(it, taken | own) for it, own in fitting if not taken or variants.are_apart([*taken, *own])]
        scores = self._examiner.screen(variants, [setting for _, setting in pairs], base.scores)
        return [
            Trial(tuple(sorted(base.edits + it.edits)), base.steps + 1, setting, found)
            for (it, setting), found in zip(pairs, scores, strict=True)
            if found
        ]

    def _best(self, trials: Iterable[Trial]) -> list[Trial]:
        """Equal ones stay in the model's order."""
        return sorted(trials, key=lambda it: it.steps * 0.5 - sum(it.scores) - sum(it.scores[: self._tests]))

    def _cost(self, trial: Trial, size: int) -> float:
        doubts = self._doubts(trial.scores)
        return (
            doubts + _DOUBT_COST * bool(doubts) + _EDIT_COST * (self._steps + trial.steps) + _TOKEN_COST * max(size, 6)
        )

    def _doubts(self, scores: Sequence[float]) -> int:
        return sum(score < 1 for score in scores[self._tests :])

    def _confirm(self, text: Text, trials: list[Trial]) -> None:
        """A variant is not quite the edited text, and has had only one kind of garbage."""
        passing = [it for it in trials if all(score == 1 for score in it.scores[: self._tests])]
        costs = sorted((self._cost(it, sum(edit.size for edit in it.edits)), at) for at, it in enumerate(passing))
        for cost, at in costs[:_CONFIRMATIONS]:
            if any(fix.cost <= cost for fix in self.fixes):
                break
            self._check(text, passing[at])

    def _check(self, text: Text, trial: Trial) -> Sequence[float]:
        if (data := written(text, trial.edits)) in self._seen:
            return ()
        self._seen.add(data)
        verdict = self._examiner.check(data)
        if verdict.is_right and is_small(self._origin, size := size_of(self._origin, lex(text.path, data))):
            self.fixes.append(
                Fix(data, self._doubts(verdict.scores), self._cost(trial._replace(scores=verdict.scores), size))
            )
        return verdict.scores


def size_of(origin: Text, fixed: Text) -> int:
    """In tokens, or in characters if those are fewer: closing a comment changes every token after it."""
    old, new = origin.source, fixed.source
    characters = max(len(old), len(new)) - min(
        shared_start(old, new) + shared_start(old[::-1], new[::-1]), len(old), len(new)
    )
    return min(sum(edit.size for edit in differences(origin.words, fixed.words)), characters)


def is_small(origin: Text, size: int) -> bool:
    return size <= min(MAX_EDIT_TOKENS, max(len(origin.words) // 3, 8))
