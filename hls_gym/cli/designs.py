"""What `verilog`, `simulate` and `synthesize` share: from the arguments to a design."""

import functools
from collections.abc import Callable
from typing import Any

from hls_gym.circuits import make_design
from hls_gym.cli.options import passes_option, program_options
from hls_gym.cli.printing import print_warnings
from hls_service.backends import find_backend
from hls_service.hls.source import Source
from hls_service.llvm.passes import split_actions
from hls_service.service import Service


def design_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `program_options` and --passes. The command gets `program` and `design`."""

    @program_options
    @passes_option
    @functools.wraps(command)
    def with_design(source: Source, clock_ns: float | None, backend: str, passes: str, **settings: Any) -> None:
        with Service() as service:
            service.start()
            program = find_backend(backend)(source, clock_ns, service)
            design = make_design(service, program, split_actions(passes))
        print_warnings(program.warnings)
        command(program=program, design=design, **settings)

    return with_design
