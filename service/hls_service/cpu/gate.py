"""Skips passes, and sets their options, function by function.

Before each optional pass LLVM asks its context's `OptPassGate`, which is how `-opt-bisect-limit` works. The C API
cannot set a gate, so this lays one out as C++ does: it points to two destructors, `shouldRunPass` and `isEnabled`.
"""

import contextlib
import ctypes
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from ctypes import c_bool, c_size_t, c_void_p

from hls_service.cpu.choices import Choice, Chosen, Option
from hls_service.llvm import capi
from hls_service.llvm.module import Module, name_of
from hls_service.llvm.transforms.editing import set_option

_get_gate = ctypes.CFUNCTYPE(c_void_p, c_void_p)(("_ZNK4llvm11LLVMContext14getOptPassGateEv", capi.LIBRARY))
_set_gate = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)(
    ("_ZN4llvm11LLVMContext14setOptPassGateERNS_11OptPassGateE", capi.LIBRARY)
)
_ShouldRun = ctypes.CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t, c_void_p, c_size_t)
_IS_ENABLED = ctypes.CFUNCTYPE(c_bool, c_void_p)(lambda _: True)
_FUNCTION = re.compile(r"([^ ()]*)\)?$")  # of "f", "function (f)" and "loop %3 in function f"
# The code generator's loop passes do not say whose loop it is. This pass follows them, once in each function.
_AFTER_LOOPS = "Constant Hoisting"
_SELECTION = ("X86 DAG->DAG Instruction Selection", "AArch64 Instruction Selection", "x86-isel", "aarch64-isel")
# Later versions than 19 give a pass's short name.
_USUAL_NAMES = {
    **dict.fromkeys(_SELECTION, "Instruction Selection"),
    "indvars": "IndVarSimplifyPass",
    "licm": "LICMPass",
    "loop-rotate": "LoopRotatePass",
    "loop-idiom": "LoopIdiomRecognizePass",
    "gvn": "GVNPass",
    "early-cse": "EarlyCSEPass",
    "jump-threading": "JumpThreadingPass",
    "correlated-propagation": "CorrelatedValuePropagationPass",
    "reassociate": "ReassociatePass",
    "slp-vectorizer": "SLPVectorizerPass",
    "instcombine": "InstCombinePass",
    "simplifycfg": "SimplifyCFGPass",
    "codegenprepare": "CodeGen Prepare",
    "consthoist": _AFTER_LOOPS,
    "early-machinelicm": "Early Machine Loop Invariant Code Motion",
    "machine-cse": "Machine Common Subexpression Elimination",
    "machine-sink": "Machine code sinking",
    "machine-scheduler": "Machine Instruction Scheduler",
    "block-placement": "Branch Probability Basic Block Placement",
    "shrink-wrap": "Shrink Wrapping analysis",
    "x86-execution-domain-fix": "X86 Execution Dependency Fix",
    "x86-fixup-leas": "X86 LEA Fixup",
}


class _Gate:
    def __init__(self, module: Module, chosen: Chosen, only: str | None) -> None:
        self._chosen, self._only = chosen, only
        self._choices: dict[str, list[tuple[str, Choice]]] = defaultdict(list)
        for name, choice in chosen.mentioned().items():
            self._choices[choice.at].append((name, choice))
        self._to_come = [name_of(ref) for ref in module.functions() if not capi.IsDeclaration(ref)][::-1]
        self._turns: Counter[tuple[str, str]] = Counter()
        self._set: set[Option] = set()
        self.should_run("", "")  # the options of the whole file

    def ask(self, _gate: int, name: int, name_length: int, unit: int, unit_length: int) -> bool:
        at = ctypes.string_at(name, name_length).decode()
        at = _USUAL_NAMES.get(at, at)
        if at == _AFTER_LOOPS:
            del self._to_come[-1:]
        if at not in self._choices and not self._only:
            return True
        place = ctypes.string_at(unit, unit_length).decode(errors="replace")
        function = "".join(self._to_come[-1:]) if place == "loop" else _FUNCTION.findall(place)[0]
        return self._chosen.holds(self._only, function) if self._only else self.should_run(at, function)

    def should_run(self, at: str, function: str) -> bool:
        self._turns[at, function] += 1
        runs = True
        for name, choice in self._choices[at]:
            holds = self._chosen.holds(name, function)
            for option in choice.options:
                self._switch(option, holds)
            if at and holds and not choice.options and choice.turn in (0, self._turns[at, function]):
                runs = False
        return runs

    def _switch(self, option: Option, on: bool) -> None:
        if on != (option in self._set):
            self._set ^= {option}
            set_option(option.name, option.value if on else option.default)

    def restore_options(self) -> None:
        for option in list(self._set):
            self._switch(option, False)


@contextlib.contextmanager
def following(module: Module, chosen: Chosen, only: str | None = None) -> Iterator[None]:
    """With `only`, passes run on just the functions for which that choice holds."""
    gate, context = _Gate(module, chosen, only), module.context.ref
    callbacks = _ShouldRun(gate.ask), _IS_ENABLED
    table = (c_void_p * 4)(None, None, *(ctypes.cast(callback, c_void_p) for callback in callbacks))
    instance, usual = c_void_p(ctypes.addressof(table)), _get_gate(context)
    if only or any(choice.at for choice in chosen.mentioned().values()):
        _set_gate(context, ctypes.addressof(instance))
    try:
        yield
    finally:
        _set_gate(context, usual)
        gate.restore_options()
