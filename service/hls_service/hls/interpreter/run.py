"""Runs an executable on a fresh machine, and says how that went."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from hls_service.hls.interpreter import printing, wide
from hls_service.hls.interpreter.bytecode import ADDRESS_MASK, Code, Executable, Stop
from hls_service.hls.interpreter.execute import execute
from hls_service.hls.interpreter.machine import STATUS, TALLY, Machine
from hls_service.jit import Array
from hls_service.llvm.ir import IR, Op
from hls_service.llvm.source import function_name

MAX_OUTPUT_BYTES = 16 << 20

Driver = Callable[[Machine], int]  # takes a fresh machine to its stop

_FILLERS = (0x00, 0xFF, 0x5A)
_FAULTS = {
    Stop.READ_ONLY: "this writes to a constant. Copy it into an array first.",
    Stop.DIVISION_BY_ZERO: "division by zero. Check the divisor first.",
    Stop.UNREACHABLE: "the program gets to code that must never run. Is a `return` missing?",
    Stop.ABORTED: "an assertion fails, or the program aborts. Its test data must let it finish.",
    Stop.BAD_FORMAT: "printf's format does not fit its arguments, or has an unknown conversion.",
    Stop.TOO_MUCH_OUTPUT: f"the output passes the limit of {MAX_OUTPUT_BYTES >> 20} MB. Is this loop endless?",
}
_MISUSES = {
    "__hls_stream.empty": "an empty stream is read. Functions run one after another, so its writer must come first.",
    "__hls_stream.full": "a stream overflows. Make room with -D HLS_STREAM_DEPTH=N, for a larger power of two.",
}


class Run(NamedTuple):
    output: bytes
    exit_code: int
    operations: int
    tallies: Array  # for each block
    warning: tuple[str, list[int]] | None = None  # a fault that made no difference
    call_cycles: Sequence[int] = ()


class Fault(Exception):
    """The program did something that it must not."""

    def __init__(self, message: str, instructions: list[int]) -> None:
        super().__init__(message)
        self.instructions = instructions  # the one at fault, then the calls that led to it


class _OutOfBounds(Fault):
    pass


def fingerprint(executable: Executable) -> bytes:
    """Equal for executables whose runs are equal."""
    digest = hashlib.sha256(executable.code.view(np.uint8).data)
    digest.update(executable.registers.data)
    digest.update(executable.objects.tobytes())
    return digest.digest()


def run(ir: IR, executable: Executable, fuel: int, drive: Driver = execute) -> Run:
    """Run for at most `fuel` IR instructions.

    Copying from beyond the end of a constant table is a fault only if the run depends on what was copied.
    Old benchmarks do this, and a circuit does not mind. Any other access outside a variable is a fault.
    """
    try:
        return _run_once(ir, executable, fuel, np.zeros(len(executable.code), np.bool_), 0, drive)
    except _OutOfBounds as fault:
        copies = _copying_loads(ir)[executable.origins]
        try:
            first, *others = (_run_once(ir, executable, fuel, copies, filler, drive) for filler in _FILLERS)
        except Fault:
            raise fault from None
        if any(other[:2] != first[:2] or (other.tallies != first.tallies).any() for other in others):
            raise
        return first._replace(warning=(f"{fault} It has no effect on this run.", fault.instructions))


def _copying_loads(ir: IR) -> Array:
    """Which values are loaded only to be stored."""
    values = ir.values
    is_stored = np.zeros(len(values), np.bool_)
    is_stored[ir.operands["value"][values["first"][values["op"] == Op.STORE.value]]] = True
    return is_stored & (values["op"] == Op.LOAD.value) & (values["uses"] == 1)


def _run_once(ir: IR, executable: Executable, fuel: int, tolerated: Array, filler: int, drive: Driver) -> Run:
    machine = new_machine(ir, executable, tolerated)
    machine.status[0] = (0, 0, fuel, 0, 0, filler)
    stop = drive(machine)
    pc, depth, left, printed, exit_code, _ = machine.status[0].item()
    in_progress = [pc, *machine.stack[depth - 1 : 0 : -1].tolist()] if depth else []
    if stop != Stop.FINISHED:
        kind = _OutOfBounds if stop == Stop.OUT_OF_BOUNDS else Fault
        origins = executable.origins[in_progress].tolist()
        misuse = stop == Stop.ABORTED and _MISUSES.get(function_name(ir, ir.values["detail"][origins[0]]))
        raise kind(misuse or explain(machine, Stop(stop), pc, fuel), origins)
    for instruction in in_progress:  # `exit` left these blocks unfinished
        machine.tallies["executions"][machine.code["c"][instruction]] += 1
    return Run(machine.output[:printed].tobytes(), exit_code, fuel - left, machine.tallies[:-1])


@cache
def _output_buffer() -> Array:
    return np.empty(MAX_OUTPUT_BYTES, np.uint8)


def new_machine(ir: IR, executable: Executable, tolerated: Array) -> Machine:
    scratch = printing.SCRATCH_REGISTERS + wide.SCRATCH_NUMBERS * (executable.widest + 1)
    registers = np.zeros(len(executable.registers) + scratch, np.uint64)
    registers[:-scratch] = executable.registers
    return Machine(
        code=executable.code,
        registers=registers,
        limbs=registers.view(np.uint32),
        scratch=len(executable.registers),
        objects=executable.objects,
        memory=np.zeros(executable.memory_bytes, np.uint8),
        pages=executable.pages,
        stack=np.empty(len(ir.functions) + 1, np.int64),
        tallies=np.zeros(len(ir.blocks) + 1, TALLY),  # the last takes the call that starts the run
        tolerated=tolerated,
        output=_output_buffer(),
        status=np.zeros(1, STATUS),
    )


def explain(machine: Machine, stop: Stop, pc: int, fuel: int) -> str:
    if stop == Stop.OUT_OF_FUEL:
        return f"still running here after the limit of {fuel:,} operations. Is this loop endless?"
    if stop != Stop.OUT_OF_BOUNDS:
        return _FAULTS[stop]
    instruction = machine.code[pc]
    if instruction["code"] == Code.HOST:
        return "out-of-bounds read: a string to print is null, or lacks its terminating zero."
    pointer = int(machine.registers[instruction["a"]])
    if not pointer >> 32:
        return "out-of-bounds access through a null or uninitialised pointer."
    variable = machine.objects[pointer >> 32]
    offset = (pointer & ADDRESS_MASK) - int(variable["address"])
    offset -= (1 << 32) * (offset >= 1 << 31)
    return f"out-of-bounds access at byte {offset:,} of a variable of {variable['size']:,} bytes. Check the index."
