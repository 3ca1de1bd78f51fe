"""Writes a fix into the user's file, once the old text is safe in a backup."""

import difflib
import itertools
import os
import shutil
from pathlib import Path

from hls_gym.files import writing
from hls_gym.repair.tokens import Text
from hls_service.errors import InputError


def diff(original: Text, fixed: Text) -> bytes:
    name = os.fsencode(original.path)
    old, new = (it.data.splitlines(keepends=True) for it in (original, fixed))
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, name, name)
    return b"".join(it if it.endswith((b"\n", b"\r")) else it + b"\n\\ No newline at end of file\n" for it in lines)


def apply_fix(original: Text, fixed: Text) -> Path:
    """Returns the backup. The file is written in place, so that it keeps its links, owner and permissions."""
    path = original.path
    with writing(path), path.open("r+b") as file:
        if file.read() != original.data:
            raise InputError(f"{path} has changed since it was read. Run the command again.")
        backup = _back_up(original)
        file.seek(0)
        file.write(fixed.data)
        file.truncate()
    return backup


def _back_up(original: Text) -> Path:
    names = (f"{original.path}.bak{number or ''}" for number in itertools.count())
    backup = Path(next(name for name in names if not os.path.lexists(name)))
    with writing(backup), backup.open("xb") as file:
        shutil.copymode(original.path, backup)
        file.write(original.data)
        file.flush()
        os.fsync(file.fileno())
    return backup
