"""A compiled program in the interpreter, to be run on one input after another."""

from functools import cached_property
from pathlib import Path

import numpy as np

from hls_service.console.adapting import adapt
from hls_service.console.loading import HEAP_BLOCKS, HEAP_BYTES, MAX_DEPTH, NEEDS, load, reachable
from hls_service.console.results import MAX_OUTPUT_BYTES, Diagnostic, Failure, Outcome
from hls_service.errors import InputError
from hls_service.hls.calls import Role, function_roles
from hls_service.hls.interpreter.bytecode import Code, Stop
from hls_service.hls.interpreter.hosting import DEAD, Need, runner
from hls_service.hls.interpreter.run import explain
from hls_service.hls.library import link_library
from hls_service.hls.lower import lower
from hls_service.hls.own_routines import library_names
from hls_service.hls.synthesisable import MAX_MEMORY_BYTES, MAX_OBJECTS
from hls_service.hls.target import ENTRY
from hls_service.jit import Array
from hls_service.llvm import capi
from hls_service.llvm.analysis import function_number
from hls_service.llvm.ir import Kind, Op
from hls_service.llvm.module import Context, name_of
from hls_service.llvm.source import function_name

UNINITIALISED = "this reads a variable that has no value yet, and the output depends on it."

_NO_BLOCK = "this frees memory that is free already, or that did not come from malloc."
_REFUSALS = {
    Need.NONE: "an assertion fails, or the program aborts.",
    Need.CALL: f"the calls nest too deeply (the limit is {MAX_DEPTH:,}), or this pointer is no function.",
    Need.ALLOCATE: f"the heap passes the limit of {HEAP_BYTES >> 20} MB, or of {HEAP_BLOCKS:,} blocks in all.",
    Need.PUSH: "this array's length is negative, or too large for the stack.",
    Need.FREE: _NO_BLOCK,
    Need.SIZE: _NO_BLOCK,
}


class LinkError(Exception):
    def __init__(self, line: int, name: str) -> None:
        self.diagnostic = Diagnostic(line, -1, f"undefined reference to '{name}'")


class Process:
    """Raises `LinkError`, or `InputError` if the program needs what we lack. Unless it `is_strict`, a call of a
    function that nobody defines fails only when it is made.
    """

    def __init__(self, path: Path, bitcode: bytes, watches: bool = False, is_strict: bool = True) -> None:
        self._path, self._context = path, Context()
        self._module = module = self._context.parse(bitcode)
        adapt(module, watches)
        self._ir = ir = lower(module, link_library)
        if (main := function_number(ir, module.function(ENTRY))) < 0:
            raise LinkError(1, ENTRY)
        self._live, taken = reachable(ir, main)
        if is_strict:
            self._refuse_undefined_functions()
        self._refuse_what_cannot_run()
        self._executable, self._machine, self._host = load(ir, self._live, taken, main)
        self._own_memory = self._machine.memory[: self._executable.memory_bytes]
        self._run = runner(self._machine, self._host)

    def __del__(self) -> None:
        self._context.close()

    def integers(self, name: str) -> Array:
        """A global array of int, which the caller may fill between `clear` and `go`."""
        [index] = np.flatnonzero(self._ir.values["ref"] == self._module.variable(name))
        variable = self._executable.objects[int(self._executable.registers[self._executable.homes[index]]) >> 32]
        return self._own_memory[variable["place"] :][: variable["size"]].view(np.int32)

    def clear(self) -> None:
        self._own_memory.fill(0)

    def go(self, text: bytes, fuel: int, filler: int) -> tuple[Stop, bytes, int]:
        """How the run stopped, its output, and its exit status. `filler` is the byte in what has no value yet."""
        stop = self._run(text, fuel, filler)
        _, _, _, printed, exit_code, _ = self._machine.status.item(0)
        return stop, self._machine.output[:printed].tobytes(), exit_code

    def run(self, text: bytes, fuel: int, filler: int) -> Outcome:
        """From a clear machine, with all that can be told of the run."""
        self.clear()
        self._machine.tallies.fill(0)
        stop, output, exit_code = self.go(text, fuel, filler)
        pc, depth, left, *_ = self._machine.status.item(0)
        origins = self._executable.origins
        in_progress = origins[
            [it for it in (pc, *self._machine.stack[1:depth][::-1][:64].tolist()) if it < len(origins)]
        ]
        has_run = np.append(self._machine.tallies["executions"][:-1] > 0, False)  # the last is for no block
        has_run[self._ir.values["block"][in_progress]] = True
        lines = frozenset(self._lines[has_run[self._ir.values["block"]]].tolist())
        line = next(filter(None, self._lines[in_progress].tolist()), 1)
        if stop in (Stop.OUT_OF_FUEL, Stop.TOO_MUCH_OUTPUT):
            line = self._busy_loop(in_progress) or line
        failure = None if stop == Stop.FINISHED else Failure(line, self._explain(Stop(stop), pc, fuel))
        return Outcome(output, exit_code, fuel - left, failure, lines)

    def _busy_loop(self, in_progress: Array) -> int:
        """The first line that has run very often, in the outermost function that has one."""
        executions, blocks = self._machine.tallies["executions"], self._ir.values["block"]
        is_busy = (executions[blocks] > max(executions.max() // 1000, 20)) & (self._lines > 0)
        functions = self._ir.blocks["function"][blocks]
        found = (self._lines[is_busy & (functions == it)] for it in functions[in_progress[::-1]])
        return next((int(lines.min()) for lines in found if len(lines)), 0)

    @cached_property
    def _lines(self) -> Array:
        rows = self._ir.values[["block", "ref"]].tolist()
        return np.array([capi.GetDebugLocLine(ref) if block >= 0 else 0 for block, ref in rows])

    def _explain(self, stop: Stop, pc: int, fuel: int) -> str:
        machine, instruction = self._machine, self._machine.code[pc]
        if stop == Stop.ABORTED:
            callee = self._ir.values["detail"][self._executable.origins[pc]]
            is_garbage = callee >= 0 and function_name(self._ir, callee) == "__uninitialised"
            return UNINITIALISED if is_garbage else _REFUSALS[Need(self._host.requests["need"][pc])]
        if stop == Stop.TOO_MUCH_OUTPUT:
            return f"the output passes the limit of {MAX_OUTPUT_BYTES >> 20} MB. Is this loop endless?"
        is_access = stop == Stop.OUT_OF_BOUNDS and instruction["code"] != Code.HOST
        if is_access and machine.objects["size"][int(machine.registers[instruction["a"]]) >> 32] == DEAD:
            return "this uses memory that has been freed, or a variable of a function that has returned."
        return explain(machine, stop, pc, fuel)

    def _refuse_undefined_functions(self) -> None:
        ir, live, values, op = self._ir, self._live, self._ir.values, self._ir.values["op"]
        for function in np.flatnonzero((function_roles(ir) == Role.UNDEFINED.value) & live[ir.functions["value"]]):
            if (name := function_name(ir, int(function))) not in NEEDS and name != "__uninitialised":
                lines = self._lines[live & (op == Op.CALL.value) & (values["detail"] == function)].tolist()
                if name.encode() not in library_names() and not name.startswith(("llvm.", "__")):
                    raise LinkError(min(lines, default=0) or 1, name)
                if lines:  # its address alone does no harm
                    raise InputError(f"{self._path}:{lines[0]}: {name} cannot run here. Use only stdin and stdout.")

    def _refuse_what_cannot_run(self) -> None:
        live, values = self._live, self._ir.values
        op, is_instruction = values["op"], values["block"] >= 0
        for ref in values["ref"][live & (op == Op.GLOBAL.value) & (values["detail"] < 0)].tolist():
            raise LinkError(1, name_of(ref))
        is_strange = (op == Op.OPAQUE.value) & (values["kind"] == Kind.POINTER.value)
        is_strange |= is_instruction & ((values["kind"] == Kind.OTHER.value) | ~np.isin(op, list(Op)))
        is_variable = live & ((op == Op.GLOBAL.value) | (op == Op.ALLOCA.value))
        if (live & is_strange).any() or (values["detail"][is_variable] < 0).any():
            raise InputError(f"{self._path}: assembly, computed gotos, alloca and 128-bit floats cannot run here.")
        if values["detail"][is_variable].sum(dtype=float) > MAX_MEMORY_BYTES or is_variable.sum() > MAX_OBJECTS // 4:
            raise InputError(f"{self._path}: the variables pass the limit of {MAX_MEMORY_BYTES >> 20} MB.")
