"""Compiles the back end on a machine's first run, so that no evaluation ever waits for numba."""

from collections.abc import Callable
from pathlib import Path

from hls_service.cache import build_once
from hls_service.hls.program import Program
from hls_service.hls.source import Source
from hls_service.hls.target import ENTRY
from hls_service.jit import CACHE


def warm_up(announce: Callable[[str], None]) -> bool:
    """Returns whether this was the first run."""
    ready = CACHE / "ready"
    if ready.exists():
        return False
    announce("compiling the back end. This happens once, and takes about a minute.")
    build_once(ready, _use_everything)
    return True


def _use_everything() -> bytes:
    from hls_service.llvm.observe import NAMELESS

    program = Program(Source((Path(__file__).with_name("warm_up.c"),)))
    evaluator = program.load()
    evaluator.observe("Cost", ("mem2reg",), checkpoint=1, is_last=True)
    evaluator.observe("+".join(NAMELESS), (), checkpoint=0, is_last=True)
    evaluator.release()
    _replay_main(program)
    return b""


def _replay_main(program: Program) -> None:
    import numpy as np

    from hls_service.hls.frontend import whole_program
    from hls_service.hls.testbench.job import Kernel
    from hls_service.hls.testbench.recording import RECORD, Event, Recording

    records = np.array([(Event.CALL, 0, 0, 0, 0, 0), (Event.END, 0, 0, 0, 0, 0)], RECORD)
    recording = Recording(records, np.zeros(1, np.int64), {})
    program.kernel = Kernel(whole_program(program.units), ENTRY, ENTRY, recording, "", [], [])
    program.load().release()
