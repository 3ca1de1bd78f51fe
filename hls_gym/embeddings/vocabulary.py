"""A vector for each opcode, type and kind of argument, and the file that holds them."""

from __future__ import annotations

import io
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from hls_service.errors import InputError
from hls_service.llvm.names import ENTITIES

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("vocabulary.npz")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    vectors: np.ndarray[Any, Any]  # float32, one row for each of ENTITIES

    @property
    def width(self) -> int:
        return self.vectors.shape[1]

    def embed(self, weights: bytes) -> np.ndarray[Any, Any]:
        """The vector of whatever holds this much of each entity, as the back end reports it."""
        return np.frombuffer(weights).astype(np.float32) @ self.vectors

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, format=FORMAT_VERSION, entities=ENTITIES, vectors=self.vectors)
        return file.getvalue()


@cache
def shipped_vocabulary() -> Vocabulary:
    return load_vocabulary(SHIPPED)


def load_vocabulary(path: str | os.PathLike[str]) -> Vocabulary:
    """Reads plain arrays, and never a pickle."""
    try:
        with np.load(path, allow_pickle=False) as arrays:
            version = int(arrays["format"])
            if version == FORMAT_VERSION:
                rows = dict(zip(arrays["entities"].tolist(), arrays["vectors"], strict=True))
                return Vocabulary(np.array([rows[name] for name in ENTITIES], np.float32).reshape(len(ENTITIES), -1))
    except OSError as error:
        raise InputError(f"cannot read the vocabulary {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile):
        raise InputError(f"{path} is not a vocabulary. Make one with `hls-gym vocabulary`.") from None
    raise InputError(f"{path} has format {version}, and this version reads {FORMAT_VERSION}. Upgrade hls-gym.")
