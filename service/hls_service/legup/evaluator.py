"""Answers questions about the states of one program by running LegUp. This is what a worker runs."""

from typing import Any

from hls_service.errors import EvaluationError, InputError
from hls_service.hls.area.estimate import estimate_area
from hls_service.hls.circuit import MAX_SIZE, build_circuit
from hls_service.hls.results import Area, Cost, Report, require_same_behaviour
from hls_service.legup.flow import Flow
from hls_service.legup.program import LegUpProgram
from hls_service.legup.trace import profile, program_output
from hls_service.llvm.module import Context
from hls_service.llvm.observe import observe_module


class LegUpEvaluator:
    """Every state is made from the unoptimised bitcode in one run of `opt`, so there is nothing to keep."""

    footprint = 0

    def __init__(self, program: LegUpProgram) -> None:
        self._program = program
        self._expected: tuple[bytes, int] | None = None
        try:
            with Flow(program.legup, program.clock_ns) as flow:
                self._bitcode = flow.link([unit.ir for unit in program.units])
                self._unoptimised = self._report(flow, self._bitcode)
        except EvaluationError as error:
            raise InputError(f"LegUp cannot take the program: {error}") from None

    def observe(self, name: str, actions: tuple[str, ...], checkpoint: int, is_last: bool) -> Any:
        if name in ("Profile", "Verilog"):
            raise InputError("only the built-in back end writes Verilog and reports. Leave out --backend legup.")
        with Flow(self._program.legup, self._program.clock_ns) as flow:
            bitcode = flow.optimise(self._bitcode, actions)
            if name in ("Cost", "Report"):
                report = self._report(flow, bitcode) if actions else self._unoptimised
                return report.cost if name == "Cost" else report
        if name in ("Parse", "Bitcode"):
            return name == "Parse" or bitcode
        with Context() as context:  # today's LLVM reads the bitcode of 3.5
            return observe_module(name, context.parse(bitcode, "LegUp's bitcode"))

    def prepare(self) -> None:
        pass

    def release(self) -> None:
        pass

    def _report(self, flow: Flow, bitcode: bytes) -> Report:
        result = flow.synthesise(bitcode)
        behaviour = program_output(result.trace), result.exit_code
        self._expected = self._expected or behaviour
        require_same_behaviour(behaviour, self._expected)
        functions = profile(result.schedule, result.trace)
        cost = Cost(sum(function.cycles for function in functions), self._area(result.bitcode))
        return Report(cost, behaviour[0].decode(errors="replace"), result.exit_code, functions, [])

    def _area(self, bitcode: bytes) -> Area | None:
        """Our estimate for the IR that LegUp scheduled. The cycles stand even if we cannot make one."""
        with Context() as context:
            try:
                circuit = build_circuit(context.parse(bitcode), self._program.clock_ns, MAX_SIZE)
            except (InputError, EvaluationError):
                return None
            return estimate_area(circuit.ir, circuit.live, circuit.top, circuit.schedule)
