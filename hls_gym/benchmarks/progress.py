"""Tells the user on standard error what a slow job is doing."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@contextlib.contextmanager
def progress(stage: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with how much is done, out of how much. A log gets one line and no bar."""
    if not sys.stderr.isatty():
        say(f"{stage}...")
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(stage, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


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
