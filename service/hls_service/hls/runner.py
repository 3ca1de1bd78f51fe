"""Runs a program's circuits, and holds each to what the first one did."""

from collections import OrderedDict

import numpy as np

from hls_service.hls.circuit import Circuit
from hls_service.hls.interpreter.assemble import assemble
from hls_service.hls.interpreter.bytecode import Executable
from hls_service.hls.interpreter.replay import Replay
from hls_service.hls.interpreter.run import Run, fingerprint, run
from hls_service.hls.results import require_same_behaviour
from hls_service.hls.testbench.recording import Recording
from hls_service.jit import Array
from hls_service.llvm.module import Module

MAX_OPERATIONS = 2_000_000_000
_REMEMBERED_RUNS = 128


class Runner:
    """With a recording, a run is all its calls. Without one it is `main`."""

    def __init__(self, recording: Recording | None = None) -> None:
        self._recording = recording
        self._runs: OrderedDict[bytes, Run] = OrderedDict()
        self._fuel = MAX_OPERATIONS
        self._expected: Run | None = None
        self._care: Array | None = None

    def run(self, module: Module, circuit: Circuit, by_call: bool = False) -> Run:
        """Raises `Fault` or `Miscompile`. `by_call` asks for each recorded call's cycles."""
        executable = assemble(circuit.ir, circuit.roles, circuit.live, circuit.top, self._recording is not None)
        replay = self._bind(self._recording, module, circuit, executable) if self._recording else None
        if replay and by_call and self._care is not None:
            return self._checked(replay.run(self._care, self._fuel, circuit.schedule.states))
        key = (
            fingerprint(executable) + len(circuit.ir.blocks).to_bytes(4, "little") + (replay.binding if replay else b"")
        )
        if key not in self._runs:
            self._runs[key] = self._checked(self._replay(replay) if replay else run(circuit.ir, executable, self._fuel))
            if len(self._runs) > _REMEMBERED_RUNS:
                self._runs.popitem(last=False)
        self._runs.move_to_end(key)
        return self._runs[key]

    @property
    def recorded(self) -> tuple[Recording, Array] | None:
        """The calls, with the bits of each record that count."""
        return (self._recording, self._care) if self._recording and self._care is not None else None

    def forget(self) -> None:
        self._runs.clear()

    @staticmethod
    def _bind(recording: Recording, module: Module, circuit: Circuit, executable: Executable) -> Replay:
        refs = circuit.ir.values["ref"]
        found = {number: np.flatnonzero(refs == module.variable(name)) for number, name in recording.variables.items()}
        shared = {number: int(at[0]) for number, at in found.items() if len(at) and circuit.live[at[0]]}
        return Replay(recording, circuit.ir, circuit.top, executable, shared)

    def _replay(self, replay: Replay) -> Run:
        if self._care is not None:
            return replay.run(self._care, self._fuel)
        self._care, result = replay.first_run(self._fuel)
        return result

    def _checked(self, result: Run) -> Run:
        if self._expected is None:
            self._expected, self._fuel = result, 1_000_000 + 20 * result.operations
        require_same_behaviour(result[:2], self._expected[:2])
        is_same = result.output == self._expected.output
        return result._replace(output=self._expected.output) if is_same else result  # one copy serves them all
