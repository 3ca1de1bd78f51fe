"""The file of a policy or a checkpoint: arrays and a JSON text in an .npz, with a version and without a pickle."""

import contextlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from hls_gym.files import check_version, reading
from hls_service.errors import InputError

MAX_BYTES = 2 << 30
Arrays = dict[str, np.ndarray[Any, Any]]


def pack(kind: str, version: int, facts: Mapping[str, Any], arrays: Arrays) -> bytes:
    text = json.dumps({"kind": kind, "format": version, **facts})
    buffer = io.BytesIO()
    np.savez_compressed(buffer, facts=np.frombuffer(text.encode(), np.uint8), **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()


@contextlib.contextmanager
def opened(path: Path, kind: str, version: int) -> Iterator[tuple[dict[str, Any], Arrays]]:
    with reading(path, kind, zipfile.BadZipFile, zlib.error, EOFError, MemoryError, NotImplementedError):
        with zipfile.ZipFile(path) as members:
            if sum(member.file_size for member in members.infolist()) > MAX_BYTES:
                raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 30} GB.")
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        facts = json.loads(arrays.pop("facts").tobytes())
        if facts["kind"] != kind:
            raise ValueError
        check_version(path, facts["format"], version)
        yield facts, arrays
