"""A worker's folder for temporary files. Whichever of the worker and its client is left removes it."""

import os
import secrets
import shutil
import tempfile
from pathlib import Path

SETTING = "HLS_GYM_WORKER_SCRATCH"


def new_scratch_name() -> str:
    return os.path.join(tempfile.gettempdir(), f"hls-gym-{secrets.token_hex(8)}")


def scratch_folder() -> Path:
    """In a worker. Most never need it, so it is made on first use."""
    folder = Path(os.environ[SETTING])
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def remove_scratch(name: str) -> None:
    shutil.rmtree(name, ignore_errors=True)
