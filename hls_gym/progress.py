"""Tells the user on standard error what a slow job is doing."""

import contextlib
import math
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
LOG_SECONDS = 10.0


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@contextlib.contextmanager
def status_bar(start: str = "starting", log_seconds: float = math.inf) -> Iterator[Callable[[float, str], None]]:
    """Yields a function to call with the share that is done, and a text. A log gets the text every `log_seconds`."""
    if not sys.stderr.isatty():
        logged = time.monotonic()

        def log(done: float, text: str) -> None:
            nonlocal logged
            if time.monotonic() > logged + log_seconds:
                logged = time.monotonic()
                say(f"{done:4.0%} {text}")

        yield log
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(start, total=1)
        yield lambda done, text: bar.update(task, completed=done, description=text)


@contextlib.contextmanager
def progress(stage: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with how much is done, out of how much. A log gets one line and no bar."""
    if not sys.stderr.isatty():
        say(f"{stage}...")
    with status_bar(stage) as show:
        yield lambda done, total: show(done / max(total, 1), f"{stage} {done:,}/{total:,}")


def tracked(stage: str, items: Sequence[Item]) -> Iterator[Item]:
    with status_bar(stage, LOG_SECONDS) as show:
        for done, item in enumerate(items):
            show(done / len(items), f"{stage} {done:,}/{len(items):,}")
            yield item


def map_on_all_cores(stage: str, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """For work that waits on other processes."""
    from concurrent.futures import ThreadPoolExecutor

    results: list[Result] = []
    with progress(stage) as show, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        try:
            for result in threads.map(work, items):
                results.append(result)
                show(len(results), len(items))
        finally:
            threads.shutdown(cancel_futures=True)  # or Ctrl-C would wait for every item
    return results
