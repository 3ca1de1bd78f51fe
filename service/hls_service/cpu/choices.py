"""The actions that are no pass, but a choice in how -Oz and the code generator work.

A choice holds for the whole compilation, wherever it stands among the actions. With `@function` it is reversed for that
function alone, so `no-lsr no-lsr@main` leaves out strength reduction in all but `main`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from hls_service.errors import InputError

OZ = "Oz"
OWN_PASSES = ("narrow-tables", "direct-data")
FUNCTION_NAME = re.compile(r"[\w.$]+")


class Option(NamedTuple):
    """One of LLVM's command line."""

    name: str
    value: str
    default: str


class Choice(NamedTuple):
    """It skips the pass `at`, or else runs it with `options`. Those with neither are carried out by name."""

    at: str = ""  # as LLVM 19 names the pass to its gate
    options: tuple[Option, ...] = ()
    turn: int = 0  # only the pass's nth run on a function
    then: str = ""  # function passes that follow -Oz


def _off(at: str, *names: str) -> Choice:
    return Choice(at, tuple(Option(name, "false", "true") for name in names))


def _set(at: str, name: str, value: object, default: object) -> Choice:
    return Choice(at, (Option(name, str(value), str(default)),))


_SIMPLIFY, _COMBINE, _INDVARS = "SimplifyCFGPass", "InstCombinePass", "IndVarSimplifyPass"
_SELECT = "Instruction Selection"

# Only passes that nothing depends on are here. Tail calls stay, because a program may need them to fit its stack.
IN_OZ = {
    "no-indvars": Choice(_INDVARS),
    "no-widening": _off(_INDVARS, "indvars-widen-indvars"),
    "no-licm": Choice("LICMPass"),
    "no-rotate": Choice("LoopRotatePass"),
    "no-idiom": Choice("LoopIdiomRecognizePass"),
    "no-gvn": Choice("GVNPass"),
    "no-pre": _off("GVNPass", "enable-pre", "enable-load-pre"),
    "no-early-cse": Choice("EarlyCSEPass"),
    "no-threading": Choice("JumpThreadingPass"),
    "no-correlation": Choice("CorrelatedValuePropagationPass"),
    "no-reassociate": Choice("ReassociatePass"),
    "no-slp": Choice("SLPVectorizerPass"),
    "no-instcombine": Choice(_COMBINE),
    "no-code-sinking": _off(_COMBINE, "instcombine-code-sinking"),
    "no-simplifycfg": Choice(_SIMPLIFY),
    "no-sinking": _off(_SIMPLIFY, "simplifycfg-sink-common"),
    "no-hoisting": _off(_SIMPLIFY, "simplifycfg-hoist-common"),
    "no-selects": Choice(
        _SIMPLIFY,
        (Option("phi-node-folding-threshold", "0", "2"), Option("two-entry-phi-node-folding-threshold", "0", "4")),
    ),
    **{f"no-simplifycfg-{turn}": Choice(_SIMPLIFY, turn=turn) for turn in (1, 6, 7, 8)},
    **{f"no-instcombine-{turn}": Choice(_COMBINE, turn=turn) for turn in (1, 2)},
    "then-sink": Choice(then="sink"),
    "then-rebuild": Choice(then="reg2mem,sroa"),
    "then-gvn": Choice(then="gvn,simplifycfg<sink-common-insts;hoist-common-insts>"),
    "then-combine": Choice(then="instcombine<no-verify-fixpoint>"),
    "inline-always": Choice(),
    "inline-never": Choice(),
}
IN_CODE = {
    "no-lsr": Choice("Loop Strength Reduction"),
    "no-prepare": Choice("CodeGen Prepare"),
    "no-constant-hoisting": Choice("Constant Hoisting"),
    "no-machine-licm": Choice("Early Machine Loop Invariant Code Motion"),
    "no-machine-cse": Choice("Machine Common Subexpression Elimination"),
    "no-machine-sink": Choice("Machine code sinking"),
    "no-scheduler": Choice("Machine Instruction Scheduler"),
    "no-placement": Choice("Branch Probability Basic Block Placement"),
    "no-shrink-wrap": Choice("Shrink Wrapping analysis"),
    "no-domain-fix": Choice("X86 Execution Dependency Fix"),
    "no-lea-fixup": Choice("X86 LEA Fixup"),
    "few-registers": _set(_SELECT, "pre-RA-sched", "list-burr", "default"),
    "spill-small": _set("Machine Instruction Scheduler", "split-spill-mode", "size", "speed"),
    "reverse-registers": _set("Machine Instruction Scheduler", "greedy-reverse-local-assignment", "true", "false"),
    "for-speed": Choice(),
    "frame-pointer": Choice(),
    "no-jump-tables": Choice(),
    "no-outline": Choice(),
}
# These cannot differ between functions.
OF_FILE = {
    "share-unwind": Choice(),
    "outline": Choice(),
    "outline-again": _set("", "machine-outliner-reruns", 2, 0),
    "outline-less": _set("", "outliner-benefit-threshold", 5, 1),
    "no-global-merge": _off("", "enable-global-merge"),
    "merge-constants": _set("", "global-merge-on-const", "true", "false"),
}
CHOICES = {**IN_OZ, **IN_CODE, **OF_FILE}


class Chosen(frozenset[str]):
    """The actions of a state that are choices."""

    def holds(self, name: str, function: str = "") -> bool:
        return (name in self) != (f"{name}@{function}" in self)

    def among(self, table: dict[str, Choice]) -> Chosen:
        return Chosen(action for action in self if choice_of(action) in table)

    def mentioned(self) -> dict[str, Choice]:
        """In the order of the tables."""
        names = set(map(choice_of, self))
        return {name: choice for name, choice in CHOICES.items() if name in names}


def choice_of(action: str) -> str:
    return action.partition("@")[0]


def separate(actions: Iterable[str]) -> tuple[tuple[str, ...], Chosen]:
    """The passes, and the choices.

    >>> separate(["Oz", "no-lsr@main", "gvn"])
    (('Oz', 'gvn'), Chosen({'no-lsr@main'}))
    """
    actions = tuple(actions)
    chosen = Chosen(action for action in actions if choice_of(action) in CHOICES)
    for action in chosen:
        name, mark, function = action.partition("@")
        if mark and name in OF_FILE:
            raise InputError(f"{action}: {name} holds for a whole file. Leave out the function.")
        if mark and not FUNCTION_NAME.fullmatch(function):
            raise InputError(f"{action}: a function's symbol must follow the @.")
    return tuple(action for action in actions if action not in chosen), chosen
