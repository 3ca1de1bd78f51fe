"""From a module to its circuit: lowered, checked and scheduled."""

from typing import NamedTuple

from hls_service.errors import SizeLimit, Unsynthesisable
from hls_service.hls.area.estimate import estimate_area
from hls_service.hls.calls import function_roles
from hls_service.hls.clock import estimate_period
from hls_service.hls.interpreter.run import Run
from hls_service.hls.library import link_library
from hls_service.hls.lower import lower
from hls_service.hls.results import Cost
from hls_service.hls.schedule import Schedule, schedule
from hls_service.hls.synthesisable import why_not_synthesisable
from hls_service.hls.target import ENTRY
from hls_service.jit import Array
from hls_service.llvm.analysis import function_number, live_values
from hls_service.llvm.ir import IR
from hls_service.llvm.module import Module

MAX_SIZE = 2_000_000  # instructions and constants


class Circuit(NamedTuple):
    ir: IR
    roles: Array
    live: Array
    top: int  # the function that the run starts in
    schedule: Schedule

    def block_cycles(self, run: Run) -> Array:
        return self.schedule.states * run.tallies["executions"] + run.tallies["calls"]

    def cost(self, run: Run) -> Cost:
        area = estimate_area(self.ir, self.live, self.top, self.schedule)
        return Cost(
            int(self.block_cycles(run).sum()), area, estimate_period(self.ir, self.live, self.schedule, area.dsps)
        )


def build_circuit(module: Module, clock_ns: float, max_size: int, entry: str = ENTRY) -> Circuit:
    """Lowers the module in place. The circuit refers to it for names and lines."""
    ir = lower(module, link_library)
    if module.size > max_size:
        raise SizeLimit(f"the program has {module.size:,} instructions and constants; the limit is {max_size:,}.")
    roles = function_roles(ir)
    top = function_number(ir, module.function(entry))
    if top < 0:
        raise Unsynthesisable(
            f"there is no function {entry}. Add a testbench that calls the kernel, and name that with --top."
        )
    live = live_values(ir, top)
    if reason := why_not_synthesisable(ir, roles, live):
        raise Unsynthesisable(reason)
    return Circuit(ir, roles, live, top, schedule(ir, roles, live, clock_ns))
