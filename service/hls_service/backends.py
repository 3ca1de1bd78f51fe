"""The HLS back ends, by name."""

from hls_service.errors import InputError
from hls_service.hls.program import CompiledSource, Program
from hls_service.legup.program import LegUpProgram

DEFAULT_BACKEND = "builtin"
BACKENDS: dict[str, type[CompiledSource]] = {DEFAULT_BACKEND: Program, "legup": LegUpProgram}


def find_backend(name: str) -> type[CompiledSource]:
    if name not in BACKENDS:
        raise InputError(f"there is no back end {name!r}. Choose from: {', '.join(BACKENDS)}.")
    return BACKENDS[name]
