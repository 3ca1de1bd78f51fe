"""Where work runs: on threads, in processes, or on a Ray cluster, behind one interface."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from hls_gym.extras import require
from hls_service.errors import InputError
from hls_service.service import SHARED
from hls_service.worker import when_orphaned

Result = TypeVar("Result")
Value = TypeVar("Value")
MAX_JOBS = 1024


class Pool:
    """Runs functions of their arguments alone, `size` at a time."""

    def __init__(self, executor: Executor, size: int) -> None:
        self._executor, self.size = executor, size

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        return self._executor.submit(function, *arguments)

    def share(self, value: Value) -> Value:
        """Stands for an argument that many calls take, so that it travels once."""
        return value

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_pool(jobs: int | None = None, ray_address: str | None = None, processes: bool = False) -> Pool:
    """Threads suit work that waits for the compiler, and `processes` work that also computes in Python."""
    if jobs is not None and not 0 < jobs <= MAX_JOBS:
        raise InputError(f"the number of jobs must be from 1 to {MAX_JOBS:,}, not {jobs}.")
    if ray_address is not None:
        from hls_gym.cluster import ClusterPool

        return ClusterPool(ray_address, jobs)
    jobs = jobs or len(os.sched_getaffinity(0))
    return _Processes(jobs) if processes and jobs > 1 else Pool(ThreadPoolExecutor(jobs), jobs)


class _Processes(Pool):
    def __init__(self, size: int) -> None:
        require("learn", "a study on several cores", "loky")
        # Unlike the standard library's, loky's processes do not run the caller's script again.
        from loky import ProcessPoolExecutor

        self._processes = ProcessPoolExecutor(size, initializer=_serve, initargs=(os.getpid(),))
        super().__init__(self._processes, size)

    def close(self) -> None:
        self._processes.shutdown(kill_workers=True)


def _serve(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    when_orphaned(parent, lambda: os._exit(1))
    SHARED.join()  # keeps the compiler's worker from one call to the next
