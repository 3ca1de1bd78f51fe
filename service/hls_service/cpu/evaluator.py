"""Answers questions about the states of one program on a processor. This is what a worker runs."""

from __future__ import annotations

from collections import OrderedDict
from functools import cached_property
from typing import Any

from hls_service.cpu.choices import IN_CODE, IN_OZ, OF_FILE, OWN_PASSES, OZ, Chosen, separate
from hls_service.cpu.data import address_directly, narrow_tables
from hls_service.cpu.measurement import measure
from hls_service.cpu.program import Program
from hls_service.cpu.stages import assemble, generate_code, run_oz
from hls_service.cpu.targets import Target
from hls_service.cpu.throughput import reciprocal_throughput
from hls_service.errors import CompilerCrash, InputError
from hls_service.llvm import capi
from hls_service.llvm.module import Context, LlvmError, Module, name_of
from hls_service.llvm.observe import changes_module, observe_module
from hls_service.llvm.states import Actions, States, check_actions
from hls_service.llvm.transforms.editing import option
from hls_service.llvm.transitions import fingerprint

_MAX_REMEMBERED = 8  # results of the code generator, for the many actions that change nothing


class _States(States):
    """An action that starts with -Oz goes on with the choices that -Oz is to follow."""

    def __init__(self, bitcode: bytes, program: Program) -> None:
        super().__init__(bitcode)
        self._program, self._bitcode = program, bitcode
        # In LLVM's clone of a module, a table of labels for `goto *` still points into the original.
        self._has_labels = "blockaddress(" in self.original.text()

    def exact_copy(self, module: Module) -> Module:
        return self.context.parse(module.bitcode()) if self._has_labels else super().exact_copy(module)

    def _copy_original(self) -> Module:
        return self.context.parse(self._bitcode) if self._has_labels else self.exact_copy(self.original)

    def copy(self, module: Module) -> Module:
        self.footprint += module.size
        return self.exact_copy(module)

    def _run(self, module: Module, actions: Actions) -> Module:
        for action in actions:
            name, *choices = action.split(" ")
            if name == OZ:
                run_oz(module, self._program.target, Chosen(choices))
            elif name == "narrow-tables":
                narrow_tables(module)
            elif name == "direct-data":
                address_directly(module, self._program.neighbours)
            else:
                super()._run(module, (action,))
        return module


class _Code:
    """One result of the code generator. Each of its attributes is an observation."""

    def __init__(self, assembly: str, target: Target) -> None:
        self.assembly, self._target = assembly, target

    @cached_property
    def object(self) -> bytes:
        return assemble(self.assembly, self._target)

    @cached_property
    def size(self) -> int:
        return measure(self.object).size

    @cached_property
    def code_size(self) -> int:
        return measure(self.object).code

    @cached_property
    def measurement(self) -> Any:
        return measure(self.object, self.assembly)

    @cached_property
    def throughput(self) -> float:
        return reciprocal_throughput(self.assembly, self._target)


class Evaluator:
    def __init__(self, program: Program) -> None:
        self._program, self._bitcode = program, _linked(program)
        self._states: States | None = None
        self._codes: OrderedDict[tuple[bytes, Chosen], _Code] = OrderedDict()
        self.observe("Autophase", () if program.start else (OZ,), 0, False)  # which time limits are a multiple of

    @property
    def states(self) -> States:
        if self._states is None:
            self._states = _States(self._bitcode, self._program)
        return self._states

    @property
    def footprint(self) -> int:
        return self._states.footprint + self._states.original.size if self._states else 0

    def prepare(self) -> None:
        pass

    def release(self) -> None:
        if self._states:
            self._states.close()
        self._states = None
        self._codes.clear()

    def observe(self, name: str, actions: Actions, checkpoint: int, is_last: bool) -> Any:
        """An attribute of `_Code`, any of `llvm/observe.py`, Parse, Callees, or Roomy for `counting.py`."""
        states, (passes, chosen) = self.states, separate((*self._program.start, *actions))
        check_actions(tuple(action for action in passes if action not in OWN_PASSES), states.original)
        if name == "Parse":
            return True
        if name == "Callees":
            return [
                name_of(ref)
                for ref in states.original.functions()
                if capi.GetFirstUse(ref) and not capi.IsDeclaration(ref)
            ]
        oz = " ".join([OZ, *sorted(chosen.among(IN_OZ))])
        steps = tuple(oz if action == OZ else action for action in passes)
        module = states.take(steps, len(separate((*self._program.start, *actions[:checkpoint]))[0]))
        try:
            return self._evaluate(name, module, chosen.among(IN_CODE | OF_FILE))
        except LlvmError as error:
            raise CompilerCrash(f"the code generator failed: {error}") from None
        finally:
            states.keep(steps, module)

    def _evaluate(self, name: str, module: Module, chosen: Chosen) -> Any:
        if name == "Roomy":
            with option("aarch64-enable-compress-jump-tables", "false", "true"):
                return self._generate(module, chosen).assembly
        if name.islower():
            key = fingerprint(module), chosen
            self._codes[key] = code = self._codes.pop(key, None) or self._generate(module, chosen)
            if len(self._codes) > _MAX_REMEMBERED:
                self._codes.popitem(last=False)
            return getattr(code, name)
        if not changes_module(name):
            return observe_module(name, module)
        with self.states.copy(module) as copy:
            return observe_module(name, copy)

    def _generate(self, module: Module, chosen: Chosen) -> _Code:
        with self.states.copy(module) as copy:
            copy.renumber_symbols()
            return _Code(generate_code(copy, self._program.target, chosen), self._program.target)


def _linked(program: Program) -> bytes:
    first, *others = program.units
    if not others:
        return first.ir
    with Context() as context:
        module = context.parse(first.ir)
        for unit in others:
            try:
                module.link(context.parse(unit.ir))
            except LlvmError as error:
                raise InputError(f"cannot link {unit.name}: {error}") from None
        return module.bitcode()
