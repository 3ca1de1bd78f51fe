"""Compiles the back end on a machine's first run, so that no evaluation ever waits for numba."""

from collections.abc import Callable
from pathlib import Path

from hls_service.cache import build_once
from hls_service.jit import CACHE


def warm_up(announce: Callable[[str], None]) -> bool:
    """Returns whether this was the first run."""
    ready = CACHE / "ready"
    if ready.exists():
        return False
    announce("compiling the back end. This happens once, and takes about 20 seconds.")
    build_once(ready, _use_everything)
    return True


def _use_everything() -> bytes:
    from hls_service.hls.program import Program, Source
    from hls_service.llvm.observe import NAMELESS

    evaluator = Program(Source((Path(__file__).with_name("warm_up.c"),))).load()
    evaluator.observe("Cost", ("mem2reg",), checkpoint=1, is_last=True)
    evaluator.observe("+".join(NAMELESS), (), checkpoint=0, is_last=True)
    evaluator.release()
    return b""
