"""A pool on the user's Ray cluster. This is the only code that connects to Ray, and only when given an address."""

import contextlib
import functools
import importlib.metadata
import logging
import os
import socket
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from typing import Any
from urllib.parse import urlsplit

from hls_gym.extras import require
from hls_gym.pools import Pool, Result, Value
from hls_service.errors import HlsGymError, InputError, ToolError
from hls_service.llvm.toolchain import find_toolchain
from hls_service.service import SHARED

_RETRIES = 10  # of a call whose node has died
_CONNECT_SECONDS = 5


class ClusterPool(Pool):
    """Calls carry the compiled programs, so the nodes need hls-gym and LLVM but none of the user's files."""

    def __init__(self, address: str, jobs: int | None) -> None:
        require("learn", "a cluster", "ray")
        _check_address(address)
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        if address.startswith(("127.0.0.1:", "localhost:")):  # or Ray goes to this machine's outer address instead
            os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        import ray

        self._ray, self._address, self._is_ours = ray, address, not ray.is_initialized()
        try:
            if self._is_ours:
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            raise ToolError(f"cannot join the Ray cluster at {address}: {error}") from None
        self.size = jobs or max(1, int(ray.cluster_resources().get("CPU", 0)))
        self._call = ray.remote(max_retries=_RETRIES, scheduling_strategy="SPREAD")(_on_node)

    def share(self, value: Value) -> Value:
        return self._ray.put(value)

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        call, outcome = self._call.remote(_versions(), function, *arguments), Future[Result]()
        call.future().add_done_callback(functools.partial(self._settle, outcome))
        outcome.add_done_callback(lambda _: outcome.cancelled() and self._ray.cancel(call))
        return outcome

    def _settle(self, outcome: Future[Any], call: Future[Any]) -> None:
        if failure := call.exception():
            reason = str(failure).strip().rpartition("\n")[2]
            answer: Any = ToolError(f"the cluster at {self._address} failed: {reason} Is hls-gym on every node?")
        else:
            answer = call.result()
        with contextlib.suppress(InvalidStateError):  # it was cancelled
            (outcome.set_exception if isinstance(answer, HlsGymError) else outcome.set_result)(answer)

    def close(self) -> None:
        if self._is_ours:
            self._ray.shutdown()


def _check_address(address: str) -> None:
    """Given anything else, Ray would start a cluster of its own, or keep trying for minutes."""
    if address == "auto":
        return
    try:
        parts = urlsplit(f"//{address}")
        if not (parts.hostname and parts.port):
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
    except ValueError:
        raise InputError(f"a Ray address is HOST:PORT or auto, not {address!r}.") from None
    except OSError as error:
        raise ToolError(f"no Ray cluster answers at {address}: {error.strerror or error}.") from None


@functools.cache
def _versions() -> str:
    """A program for GCC checks that compiler's version itself."""
    ours = f"hls-gym {importlib.metadata.version('hls-gym')}"
    try:
        return f"{ours} with LLVM {find_toolchain().version}"
    except ToolError:
        return f"{ours} without LLVM"


@functools.cache
def _keep_the_compiler() -> None:
    SHARED.join()


def _on_node(versions: str, function: Callable[..., Result], *arguments: Any) -> Result | HlsGymError:
    _keep_the_compiler()
    try:
        if _versions() != versions:
            raise ToolError(f"it has {_versions()}, which would give other results than our {versions}.")
        return function(*arguments)
    except ToolError as error:
        return ToolError(f"on the node {socket.gethostname()}: {error}")
    except HlsGymError as error:
        return error
