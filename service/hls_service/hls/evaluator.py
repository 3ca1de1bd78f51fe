"""Answers questions about the states of one program. This is what a worker runs."""

from functools import cached_property
from typing import Any

from hls_service.errors import EvaluationError, InputError, Miscompile
from hls_service.hls.circuit import MAX_SIZE, Circuit, build_circuit
from hls_service.hls.frontend import whole_program
from hls_service.hls.hot_spots import PROFILED, HotSpots, find_hot_spots, is_relative, resolve
from hls_service.hls.inexact_math import hide_inexact_math
from hls_service.hls.interpreter.replay import Mismatch
from hls_service.hls.interpreter.run import Fault, Run
from hls_service.hls.program import Program
from hls_service.hls.report import make_report
from hls_service.hls.runner import Runner
from hls_service.hls.synthesisable import located
from hls_service.hls.target import ENTRY
from hls_service.llvm.module import Module, name_of, parameters
from hls_service.llvm.observe import changes_module, observe_module
from hls_service.llvm.states import Actions, States, check_actions
from hls_service.llvm.transitions import Transitions

_WITH_NAMES = ("Report", "Profile", "Verilog")
_OF_THE_CIRCUIT = ("Cost", "Loops", *_WITH_NAMES)
_NOT_AS_RECORDED = (
    "{} than it did in the testbench's run. {}the kernel has undefined behaviour, such as a signed overflow, an "
    "uninitialised variable or a shift by too much."
)


class Evaluator:
    def __init__(self, program: Program) -> None:
        """Load and run the unoptimised program. Whatever is wrong with it is an `InputError`."""
        self._kernel = kernel = program.kernel
        self._bitcode = kernel.bitcode if kernel else whole_program(program.units, program.is_for_vitis)
        self._clock_ns = program.clock_ns
        self._states: States | None = None
        self._runner = Runner(kernel and kernel.recording)
        self._transitions = Transitions()
        self._max_size, self._is_loaded = MAX_SIZE, False
        try:
            with self.states.take(()) as module:
                self._measure(module)
                size = self.states.original.size = module.size
        except EvaluationError as error:
            self.release()
            raise InputError(str(error)) from None
        self._max_size = min(MAX_SIZE, 100_000 + 50 * size)
        self._is_loaded = True
        self._hide_math_if_o3_changes_it()

    def _hide_math_if_o3_changes_it(self) -> None:
        with self.states.original.clone() as module:
            hidden = module.bitcode() if hide_inexact_math(module) else None
        try:
            if hidden:
                self.observe("Cost", ("O3",), checkpoint=1, is_last=True)
        except EvaluationError as error:
            if hidden and isinstance(error, Miscompile):
                self.release()
                self._bitcode = hidden

    @property
    def states(self) -> States:
        if self._states is None:
            self._states = States(self._bitcode)
        return self._states

    @cached_property
    def _hot_spots(self) -> HotSpots:
        try:
            return find_hot_spots(self._observe("Report", PROFILED, 0, is_last=True))
        except EvaluationError:
            return find_hot_spots(self._observe("Report", (), 0, is_last=True))

    @property
    def footprint(self) -> int:
        """A measure of the memory that `release` would free."""
        return self._states.footprint + self._states.original.size if self._states else 0

    def prepare(self) -> None:
        """Get ready for another episode, while the client is busy with the last answer."""
        self.states.prepare()

    def release(self) -> None:
        """Free all that can be made again."""
        if self._states:
            self._states.close()
        self._states = None
        self._runner.forget()

    def observe(self, name: str, actions: Actions, checkpoint: int, is_last: bool) -> Any:
        """Of the state after `actions`: its Cost, Report, Profile, Loops, Verilog, any of `llvm/observe.py`, or Parse.

        Unless `is_last`, more actions will follow. For `checkpoint`, see `States.take`.
        """
        if name == "HotSpots":
            return self._hot_spots
        if any(map(is_relative, actions)):
            checkpoint, actions = len(resolve(actions[:checkpoint], self._hot_spots)), resolve(actions, self._hot_spots)
        states = self.states
        check_actions(actions, states.original)
        if name == "Parse":
            return True
        if name != "Cost" or checkpoint:
            return self._observe(name, actions, checkpoint, is_last)
        if is_last:
            self._transitions.note_episode(actions)
        actions, node = self._transitions.follow(states, actions)
        if node is None:
            return self._observe(name, actions, 0, is_last)
        node.cost = node.cost or self._observe(name, actions, 0, is_last)
        return node.cost

    def _observe(self, name: str, actions: Actions, checkpoint: int, is_last: bool) -> Any:
        states = self.states
        module = states.take_named() if name in _WITH_NAMES and not actions else states.take(actions, checkpoint)
        try:
            if not changes_module(name) or (name in _OF_THE_CIRCUIT and (is_last or not actions)):
                return self._evaluate(name, module)
            with states.copy(module) as copy:  # later passes must not see what lowering does
                return self._evaluate(name, copy)
        finally:
            if is_last:
                states.drop(module)
            else:
                states.keep(actions, module)

    def _evaluate(self, name: str, module: Module) -> Any:
        if name not in _OF_THE_CIRCUIT:
            return observe_module(name, module)
        circuit, result = self._measure(module, by_call=name in _WITH_NAMES)
        if name == "Cost":
            return circuit.cost(result)
        if name == "Loops":
            from hls_service.hls.loop_facts.survey import survey_loops

            return survey_loops(module, circuit, result, self._clock_ns)
        if name == "Profile":
            from hls_service.hls.profile import make_profile

            return make_profile(module.context, circuit, result)
        if name == "Verilog":
            from hls_service.hls.verilog.design import make_design

            arguments = parameters(self.states.original.function(self._kernel.symbol)) if self._kernel else []
            names = [name_of(argument) or f"n{position}" for position, argument in enumerate(arguments)]
            return make_design(circuit, result, self._runner.recorded, names)
        return make_report(module.context, circuit, result)

    def _measure(self, module: Module, by_call: bool = False) -> tuple[Circuit, Run]:
        circuit = build_circuit(module, self._clock_ns, self._max_size, self._kernel.symbol if self._kernel else ENTRY)
        try:
            return circuit, self._runner.run(module, circuit, by_call)
        except Mismatch as mismatch:
            causes = "Either LLVM is wrong, or " if self._is_loaded else "Probably "
            raise Miscompile(_NOT_AS_RECORDED.format(mismatch, causes)) from None
        except Fault as fault:
            raise Miscompile(located(circuit.ir, fault.instructions, str(fault))) from None
