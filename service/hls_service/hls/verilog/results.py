"""A circuit as files. Clients import this, so it imports nothing heavy."""

from collections.abc import Sequence
from typing import NamedTuple

from hls_service.hls.results import Area

TESTBENCH = "test/testbench.v"


class Design(NamedTuple):
    top: str  # the outermost module
    files: dict[str, str]  # by relative path. Those under test/ are only for simulation.
    cycles: int  # as predicted
    call_cycles: Sequence[int]
    estimate: Area

    @property
    def sources(self) -> list[str]:
        """The synthesisable Verilog."""
        return [name for name in self.files if name.endswith(".v") and "/" not in name]
