"""Asks the back end which programs can become hardware."""

import json
import os
import re
from functools import cache
from pathlib import Path

import hls_service
from hls_gym.benchmarks.dataset import Contents
from hls_gym.progress import map_on_all_cores
from hls_service.cache import build_once, cache_folder, digest
from hls_service.errors import InputError
from hls_service.hls.program import Program
from hls_service.hls.source import Source
from hls_service.llvm.toolchain import find_toolchain
from hls_service.service import Service, shared_service

_CLANG_ERROR = re.compile(r"^(.*?:\d+):\d+: (?:fatal )?error: (.*)", re.MULTILINE)


def find_problems(contents: Contents) -> dict[str, str]:
    """The reason for each program that cannot. It is cached, not stored, since another LLVM may judge otherwise."""

    def check_all() -> bytes:
        with shared_service() as service:
            sources = list(contents.programs.values())
            reasons = map_on_all_cores("Checking programs", lambda source: _problem(service, source), sources)
        named = zip(contents.programs, reasons, strict=True)
        return json.dumps({name: text.replace(f"{contents.root}{os.sep}", "") for name, text in named if text}).encode()

    folder = cache_folder("problems", [os.fsencode(repr((contents, find_toolchain(), _back_end_digest())))])
    return json.loads(build_once(folder / "problems.json", check_all))


def _problem(service: Service, source: Source) -> str | None:
    """One line."""
    try:
        service.observe(Program(source, service=service), (), "Parse")
    except InputError as error:
        first = _CLANG_ERROR.search(str(error))
        return (
            ": ".join(first.groups()) if first else ": ".join(line.strip(" :") for line in _first_and_last(str(error)))
        )
    return None


def _first_and_last(text: str) -> list[str]:
    """A testbench gives its verdict at the end."""
    first, *others = text.splitlines()
    return [first, *others[-1:]] if first.endswith("printed:") else [first]


@cache
def _back_end_digest() -> str:
    files = sorted(Path(hls_service.__file__).parent.rglob("*"))
    return digest(file.read_bytes() for file in files if file.is_file() and "__pycache__" not in file.parts)
