"""What a design takes on a real FPGA, and how fast it runs there (docs/synthesis.md)."""

from typing import NamedTuple

from hls_service.errors import ToolError
from hls_service.hls.results import Area
from hls_service.hls.verilog.nextpnr import Timing, place_and_route, require_room
from hls_service.hls.verilog.results import Design
from hls_service.hls.verilog.yosys import area_of, map_design

DEFAULT_SEED = 1


class Synthesis(NamedTuple):
    area: Area  # its memory is whole block RAMs
    timing: Timing | None = None
    why_no_timing: str | None = None  # if it was asked for


def synthesize(design: Design, *, route: bool = True, seed: int = DEFAULT_SEED) -> Synthesis:
    """Raises `ToolError` if Yosys is missing, fails or infers a latch. The area stands even if routing fails."""
    mapped = map_design(design)
    area = area_of(mapped.top, *mapped.units.values())
    if not route:
        return Synthesis(area)
    try:
        require_room(area)
        return Synthesis(area, place_and_route(mapped, seed))
    except ToolError as error:
        return Synthesis(area, why_no_timing=str(error))
