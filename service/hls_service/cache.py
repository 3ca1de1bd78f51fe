"""The folder for things that are built once on a machine."""

import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path

import platformdirs

from hls_service.errors import ToolError

SETTING = "HLS_GYM_CACHE"


def cache_root() -> Path:
    return Path(os.environ.get(SETTING) or platformdirs.user_cache_path("hls-gym")).absolute()


def cache_folder(kind: str, inputs: Iterable[bytes]) -> Path:
    """A folder named after everything that its contents depend on, so that it is never stale."""
    return cache_root() / f"{kind}-{digest(inputs)}"


def digest(inputs: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(inputs)).hexdigest()[:16]


def build_once(path: Path, build: Callable[[], bytes]) -> bytes:
    """The contents of `path`, which the first process to ask builds while the others wait."""
    if not path.exists():
        from filelock import FileLock  # slow to import, and only a first run needs it

        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")):
                if not path.exists():
                    partial = path.with_suffix(".partial")
                    partial.write_bytes(build())
                    partial.replace(path)
        except OSError as error:
            raise ToolError(
                f"cannot write to {cache_root()}: {error.strerror}. Set {SETTING} to a writable folder."
            ) from None
    return path.read_bytes()
