"""A pool of workers that remembers its answers. Requests carry the whole state, so any worker will do."""

from __future__ import annotations

import contextlib
import os
import threading
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

from hls_service.errors import CompilerCrash, EvaluationError, InputError
from hls_service.hls.hot_spots import HotSpots
from hls_service.hls.results import Cost
from hls_service.process import WorkerKilled, WorkerProcess
from hls_service.worker import Job, Loadable, Program, Result, Standalone

MIN_TIMEOUT_SECONDS = 10.0
_TIMEOUT_FACTOR = 100  # times what loading and running the unoptimised program took
_MAX_ANSWER_BYTES = 2000  # larger answers are not remembered
_MAX_REMEMBERED = 30_000


class Service:
    """Safe to use from several threads. It has as many workers as were ever asked for at once."""

    def __init__(self) -> None:
        self._answers: OrderedDict[tuple[Any, ...], Any] = OrderedDict()
        self._forget_workers()

    def _forget_workers(self) -> None:
        self._lock = threading.RLock()
        self._workers: dict[WorkerProcess, dict[str, float]] = {}  # how long each took to load each program
        self._idle: list[WorkerProcess] = []
        self._of_thread = threading.local()

    def start(self, workers: int = 1) -> None:
        """Start workers ahead of need, so that they get ready while the caller does something else."""
        with self._lock:
            while len(self._workers) < workers:
                self._idle.insert(0, self._new_worker())

    def observe(
        self,
        program: Program,
        actions: tuple[str, ...],
        name: str,
        checkpoint: int = 0,
        is_last: bool = False,
        timeout: float | None = None,
    ) -> Any:
        """An observation of the program after the actions. See the back end's `Evaluator.observe`."""
        if isinstance(program, Standalone):
            return program.observe(name, actions, timeout)
        key = (program.key, name, actions, timeout)
        with self._lock:
            answer = self._answers.get(key)
            if answer is not None:
                self._answers.move_to_end(key)
        if answer is None:
            answer = self._ask(program, (name, actions, checkpoint, is_last), timeout)
            if _is_small(answer):
                with self._lock:
                    self._answers[key] = answer
                    if len(self._answers) > _MAX_REMEMBERED:
                        self._answers.popitem(last=False)
        if isinstance(answer, EvaluationError):
            raise type(answer)(*answer.args)
        return answer

    def _ask(self, program: Loadable, request: tuple[Any, ...], timeout: float | None, retry: bool = True) -> Any:
        """The answer, or the error that the same request would meet again."""
        with self._lock:
            worker = self._take_worker()
            load_times = self._workers[worker]
        try:
            return _request(worker, load_times, program, request, timeout)
        except WorkerKilled:
            if not retry or worker not in self._workers:
                raise
        except EvaluationError as error:
            return type(error)(*error.args)  # without the traceback, which holds on to much
        finally:
            self._give_back(worker)
        return self._ask(program, request, timeout, retry=False)

    def run(self, job: Job[Result]) -> Result:
        """Have a worker do something once, however long it takes."""
        with self._lock:
            # A job is not repeated, so it must not go to a worker that was killed while it waited.
            for dead in [it for it in self._idle if it.has_ended]:
                self._idle.remove(dead)
                del self._workers[dead]
                dead.close()
            worker = self._take_worker()
        try:
            return worker.call(("run", job))
        except CompilerCrash as crash:
            raise InputError(f"cannot load the program: {crash}") from None
        finally:
            self._give_back(worker)

    def _take_worker(self) -> WorkerProcess:
        """A thread gets the one that it had last, if it can, because that one holds the states of its episode."""
        last = getattr(self._of_thread, "worker", None)
        if last in self._idle:
            self._idle.remove(last)
        else:
            last = self._of_thread.worker = self._idle.pop() if self._idle else self._new_worker()
        return last

    def _new_worker(self) -> WorkerProcess:
        worker = WorkerProcess()
        self._workers[worker] = {}
        return worker

    def _give_back(self, worker: WorkerProcess) -> None:
        with self._lock:
            if worker.is_alive and worker in self._workers:
                self._idle.append(worker)
            else:
                self._workers.pop(worker, None)
                worker.close()

    def close(self) -> None:
        """End the workers, busy ones too. A later request starts a new one."""
        with self._lock:
            workers, idle, self._workers, self._idle = self._workers, self._idle, {}, []
        for worker in workers:
            worker.kill()
        for worker in idle:
            worker.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """Workers cannot travel. In another process, that one's shared service stands in."""
        return _shared, ()

    def __enter__(self) -> Service:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _is_small(answer: Any) -> bool:
    parts = answer if type(answer) is tuple else (answer,)
    if all(type(part) is bytes for part in parts):
        return sum(map(len, parts)) <= _MAX_ANSWER_BYTES
    return isinstance(answer, int | float | Cost | HotSpots | EvaluationError)


def _request(
    worker: WorkerProcess,
    load_times: dict[str, float],
    program: Loadable,
    request: tuple[Any, ...],
    timeout: float | None,
) -> Any:
    while True:
        if program.key in load_times:
            limit = timeout or max(MIN_TIMEOUT_SECONDS, _TIMEOUT_FACTOR * load_times[program.key])
            answer = worker.call(("observe", program.key, *request), limit)
            if answer is not None:  # else the worker has made room for other programs
                return answer
        try:
            load_times[program.key] = worker.call(("load", program))
        except WorkerKilled:
            raise
        except CompilerCrash as crash:
            raise InputError(f"cannot load the program: {crash}") from None


class SharedService(Service):
    """The one that a process's environments share. Its workers end when its last user leaves."""

    _users = 0

    def join(self) -> None:
        with self._lock:
            self._users += 1

    def leave(self) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self.close()


def _shared() -> SharedService:
    return SHARED


@contextlib.contextmanager
def shared_service() -> Iterator[Service]:
    """That of the environments, whose worker then has the program loaded when they come to it."""
    SHARED.join()
    try:
        yield SHARED
    finally:
        SHARED.leave()


SHARED = SharedService()
# A forked child must not talk to its parent's workers.
os.register_at_fork(after_in_child=SHARED._forget_workers)
