"""Writes results without ever leaving half a file."""

import os
from collections.abc import Mapping
from pathlib import Path

from hls_service.errors import InputError


def write_files(contents: Mapping[Path, bytes]) -> None:
    """No earlier file is replaced until all the new ones are complete."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}") for path in contents}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(contents[path])
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}.") from None
    finally:
        for draft in filter(os.path.exists, drafts.values()):
            draft.unlink()
