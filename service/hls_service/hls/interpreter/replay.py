"""Makes a testbench's recorded calls again, and checks all that the kernel returns or writes.

A second image of memory holds what should be there. A word is compared with it before and after each call that
touches it, and all of it at the end, so a stray write cannot hide.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from hls_service.hls.interpreter.bytecode import OBJECT, PAGE_BITS, Executable, Stop
from hls_service.hls.interpreter.execute import execute
from hls_service.hls.interpreter.machine import Machine, locate
from hls_service.hls.interpreter.run import Fault, Run, run
from hls_service.hls.testbench.recording import Event, Recording
from hls_service.jit import Array, Row, entry, int64, jit, table
from hls_service.llvm.ir import IR, UNDEFINED, Kind, Op
from hls_service.primitives import peek, poke

_PORT = table("register", "mask", "is_pointer")  # a word of the arguments or of the result
_PLACE = table("call", "record")
_BITS_OF_BYTES = np.array([sum(0xFF << 8 * at for at in range(8) if bytes_ >> at & 1) for bytes_ in range(256)], uint64)
_NO_STATES = np.zeros(0, np.int64)


class Mismatch(Fault):
    """The kernel gives back something else than it gave the testbench."""


class _Calls(NamedTuple):
    records: Array
    care: Array  # the bits of each record that are compared
    found: Array  # if it is not empty, it takes how each result differs, and that is no error
    numbers: Array  # of the recording's objects in the machine
    ports: Array
    expected: Array
    locals: Array  # the objects to fill before each call
    filler: int
    states: Array  # of each block, if the cycles are wanted
    cycles: Array  # by the end of each call
    place: Array


class Replay:
    """The recorded calls, bound to one executable."""

    def __init__(self, recording: Recording, ir: IR, top: int, executable: Executable, shared: dict[int, int]) -> None:
        """`shared` has the value of each recorded object that is a live variable of the module."""
        self._recording, self._ir = recording, ir
        self._ports = _ports(ir, top, executable)
        self._numbers = np.zeros(len(recording.sizes), np.int64)
        self._numbers[list(shared)] = _objects_of(executable, list(shared.values()))
        outside = np.flatnonzero(self._numbers == 0)[1:]
        self._numbers[outside] = len(executable.objects) + np.arange(len(outside))
        self._executable = _with_objects(executable, recording.sizes[outside])

    @property
    def binding(self) -> bytes:
        """What decides a run besides the executable."""
        return self._ports.tobytes() + self._numbers.tobytes()

    def run(self, care: Array, fuel: int, states: Array = _NO_STATES) -> Run:
        """With the blocks' `states`, the run has each call's cycles."""
        return self._run(care, fuel, states, np.zeros(0, uint64), np.zeros(0, np.int64), 0)

    def first_run(self, fuel: int) -> tuple[Array, Run]:
        """Also returns the bits to compare from now on.

        Those that come from uninitialised memory, such as a struct's padding, are no values, and passes may change
        them. They are the bits that differ when local variables and undefined values start with other contents.
        """
        records, values = self._recording.records, self._ir.values
        care, (found, other) = _BITS_OF_BYTES[records["bytes"]], np.zeros((2, len(records)), uint64)
        objects = _objects_of(self._executable, np.flatnonzero(values["op"] == Op.ALLOCA.value).tolist())
        local = objects[objects > 0]
        result = self._run(care, fuel, _NO_STATES, found, local, 0x00)
        try:
            again = self._run(care, fuel, _NO_STATES, other, local, 0xFF) if len(local) or self._undefined() else None
        except Fault:
            again = None
        if again and (again.tallies == result.tallies).all():
            care &= ~(found ^ other)
        care &= ~_signs_of_nans(records["value"])
        if len(wrong := np.flatnonzero(found & care)):
            raise self._mismatch(int(wrong[0]))
        return care, result

    def _run(self, care: Array, fuel: int, states: Array, found: Array, local: Array, filler: int) -> Run:
        cycles = np.zeros(self._recording.calls if len(states) else 0, np.int64)
        places = []  # a run that reads outside a constant is tried again

        def make_calls(machine: Machine) -> int:
            places.append(place := np.zeros(1, _PLACE))
            cycles.fill(0)
            for register, bits in self._undefined() if filler else ():
                machine.registers[register] = bits
            image = np.zeros(len(machine.memory), np.uint8)
            parts = (self._numbers, self._ports, image, local, filler, states, cycles, place)
            stop = _make_calls(machine, _Calls(self._recording.records, care, found, *parts))
            if stop == Stop.WRONG_RESULT:
                raise self._mismatch(int(place["record"][0]))
            return stop

        try:
            result = run(self._ir, self._executable, fuel, make_calls)
        except Mismatch:
            raise
        except Fault as fault:
            raise Fault(f"in call {places[0]['call'][0]:,}, {fault}", fault.instructions) from None
        # What the kernel returns has been checked, and may be an address.
        return result._replace(exit_code=0, call_cycles=np.diff(cycles, prepend=0).tolist())

    def _undefined(self) -> list[tuple[int, int]]:
        """The registers of undef and poison, with all their bits set."""
        values, zeros = self._ir.values, len(self._ir.words)
        found = np.flatnonzero((values["flags"] & UNDEFINED != 0) & (values["kind"] != Kind.POINTER.value))
        homes = zip(self._executable.homes[found].tolist(), values["bits"][found].tolist(), strict=True)
        words = ((home, bits, at) for home, bits in homes if home != zeros for at in range(0, bits, 64))
        return [(home + at // 64, (1 << min(bits - at, 64)) - 1) for home, bits, at in words]

    def _mismatch(self, at: int) -> Mismatch:
        records = self._recording.records
        if at == len(records):
            return Mismatch("the kernel writes to other memory", [])
        call = np.count_nonzero(records["kind"][: at + 1] == Event.CALL.value)
        kind, _, number, word, *_ = records[at].item()
        if kind in (Event.RESULT, Event.END):
            return Mismatch(f"call {call:,} returns another value", [])
        name = self._recording.variables.get(number) or f"an array of {self._recording.sizes[number]:,} bytes"
        return Mismatch(f"call {call:,} leaves another value near byte {8 * word:,} of {name}", [])


def _objects_of(executable: Executable, values: list[int]) -> Array:
    """0 for a value that is in a register, or dead."""
    return (executable.registers[executable.homes[values]] >> uint64(32)).astype(np.int64)


def _ports(ir: IR, top: int, executable: Executable) -> Array:
    _, first, arguments, end, *_ = ir.functions[top].item()
    body = ir.values[first:end]
    returned = ir.operands["value"][body["first"][(body["op"] == Op.RET.value) & (body["count"] > 0)]][:1].tolist()
    homes = [*executable.homes[first : first + arguments].tolist(), executable.result]
    rows = []
    for (_, kind, bits, *_), home in zip(ir.values[[*range(first, first + arguments), *returned]].tolist(), homes):  # noqa: B905
        for word in range(-(-bits // 64)):
            width = 32 if kind == Kind.POINTER else bits - 64 * word
            rows.append((home + word, -1 if width >= 64 else (1 << width) - 1, kind == Kind.POINTER))
    return np.array(rows, _PORT)


def _with_objects(executable: Executable, sizes: Array) -> Executable:
    """Laid out after the module's own, in the same way."""
    objects, pages = np.zeros(len(sizes), OBJECT), (sizes >> PAGE_BITS) + 3
    objects["address"] = (len(executable.pages) + np.cumsum(pages) - pages + 1) << PAGE_BITS
    objects["size"] = objects["writable"] = sizes
    objects["place"] = executable.memory_bytes + np.cumsum(sizes) - sizes
    owners = np.repeat(len(executable.objects) + np.arange(len(sizes), dtype=np.int32), pages)
    return executable._replace(
        objects=np.concatenate([executable.objects, objects], dtype=OBJECT),
        pages=np.concatenate([executable.pages, owners]),
        memory_bytes=executable.memory_bytes + int(sizes.sum()) + 8,  # the last word may be read whole
    )


def _signs_of_nans(words: Array) -> Array:
    """The sign of a NaN depends on who computed it."""
    singles = np.ascontiguousarray(words).view(np.uint32)
    of_singles = ((singles & 0x7FFF_FFFF == 0x7FC0_0000).astype(np.uint32) << 31).view(uint64)
    return of_singles | (words << uint64(1) == uint64(0xFFF << 52)).astype(uint64) << uint64(63)


@entry
def _make_calls(m: Machine, calls: _Calls) -> int:
    place, status, first = calls.place[0], m.status[0], 0
    stop, start = Stop.FINISHED.value, 0
    for at in range(-1, len(calls.records)):  # the first turn initialises the memory
        if at >= 0:
            if at + 1 < len(calls.records) and calls.records[at].kind != Event.END:
                continue
            place.call += 1
            if not _prepare(m, calls, first, at):
                return Stop.WRONG_RESULT.value
            status.pc = start
        stop = execute(m)
        if stop != Stop.FINISHED:
            return stop
        if at < 0:
            start = status.pc + 1
            continue
        place.record = at
        if status.depth or not _check(m, calls, first, at):
            return Stop.WRONG_RESULT.value
        for block in range(len(calls.states)):
            tally = m.tallies[block]
            calls.cycles[place.call - 1] += calls.states[block] * tally.executions + tally.calls
        first = at + 1
    place.record = len(calls.records)
    return stop if _is_as_expected(m, calls) else Stop.WRONG_RESULT.value


@jit
def _prepare(m: Machine, calls: _Calls, first: int, last: int) -> bool:
    for number in calls.locals:
        variable = m.objects[number]
        for at in range(variable.place, variable.place + variable.size):
            m.memory[at] = calls.filler
    for at in range(first, last + 1):
        record = calls.records[at]
        if record.kind == Event.ARGUMENT:
            port = calls.ports[record.word]
            value = _value(m, calls, record) & uint64(port.mask)
            m.registers[port.register] = locate(m.pages, value) if port.is_pointer else value
        elif record.object:
            offset, bits = _offset(m, calls, record), _BITS_OF_BYTES[record.bytes]
            if (_read(m.memory, offset) ^ _read(calls.expected, offset)) & bits:
                calls.place[0].record = len(calls.records)
                return False
            if record.kind == Event.INPUT:
                _write(m.memory, offset, _value(m, calls, record), bits)
                _write(calls.expected, offset, _value(m, calls, record), bits)
    return True


@jit
def _check(m: Machine, calls: _Calls, first: int, last: int) -> bool:
    for at in range(first, last + 1):
        record = calls.records[at]
        if record.kind == Event.RESULT:
            port = calls.ports[record.word]
            difference = (m.registers[port.register] ^ _value(m, calls, record)) & uint64(port.mask)
        elif record.kind == Event.OUTPUT:
            offset = _offset(m, calls, record)
            _write(calls.expected, offset, _read(m.memory, offset), _BITS_OF_BYTES[record.bytes])
            difference = _read(m.memory, offset) ^ _value(m, calls, record)
        else:
            continue
        if len(calls.found):
            calls.found[at] = difference
        elif difference & calls.care[at]:
            calls.place[0].record = at
            return False
    return True


@jit
def _is_as_expected(m: Machine, calls: _Calls) -> bool:
    differences = 0
    for number in calls.numbers:
        variable = m.objects[number]
        actual, expected = m.memory[variable.place :], calls.expected[variable.place :]
        for at in range(variable.writable):
            differences |= actual[at] ^ expected[at]
    return differences == 0


@jit
def _value(m: Machine, calls: _Calls, record: Row) -> uint64:
    return record.value + uint64(m.objects[calls.numbers[record.target]].address)


@jit
def _offset(m: Machine, calls: _Calls, record: Row) -> int:
    return m.objects[calls.numbers[record.object]].place + 8 * int64(record.word)


@jit
def _read(memory: Array, offset: int) -> uint64:
    return peek(int64(memory.ctypes.data) + offset, np.uint64)


@jit
def _write(memory: Array, offset: int, value: uint64, bits: uint64) -> None:
    poke(int64(memory.ctypes.data) + offset, _read(memory, offset) & ~bits | value & bits)
