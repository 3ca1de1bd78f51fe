"""Builds a testbench for this machine, and runs it."""

import contextlib
import os
import re
import resource
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hls_service.cache import build_once, cache_folder
from hls_service.errors import InputError, ToolError, ending
from hls_service.hls.testbench.job import Undefined
from hls_service.hls.testbench.recording import MACROS
from hls_service.llvm.clang import run_clang
from hls_service.llvm.source import readable
from hls_service.llvm.toolchain import find_toolchain

TIMEOUT_SECONDS = 300
MAX_OUTPUT_BYTES = 1 << 20  # the end of it is kept
STACK_BYTES = 1 << 30

_LOG_SETTING = "HLS_GYM_RECORDING"
_RECORDER = Path(__file__).with_name("recorder.c")
_UNDEFINED = re.compile(r"undefined (?:reference to [`']|symbol: )([^'\n]+)")
_OPTIONS = ("--no-default-config", "-w", "-fPIE", "-fno-crash-diagnostics")


class Outcome(NamedTuple):
    log: Path
    output: str
    failure: str  # empty if there was none
    is_late: bool


def link(modules: Sequence[bytes], scratch: Path, has_cpp: bool, flags: Sequence[str]) -> Path:
    """Unoptimised, which is quickest for a run that happens once, and gives each local variable its own place."""
    files = [scratch / f"half{number}.bc" for number in range(len(modules))]
    for file, module in zip(files, modules, strict=True):
        file.write_bytes(module)
    program = scratch / "testbench"
    libraries = [
        *flags,
        "-lm",
        "-pthread",
        *(f"-Wl,-rpath,{flag[2:]}" for flag in flags if re.fullmatch("-L[^,]+", flag)),
    ]
    driver = ["--driver-mode=g++"] if has_cpp else []
    arguments = [*driver, *_OPTIONS, "-O0", "-pie", "-o", program, *files, _recorder(), *libraries]
    done = run_clang(find_toolchain().clang, list(map(str, arguments)), Path("the testbench"), temporary=scratch)
    messages = os.fsdecode(done.stderr)
    if missing := list(dict.fromkeys(map(readable, _UNDEFINED.findall(messages)))):
        raise Undefined(f"the testbench uses {', '.join(missing[:8])}, which no file defines. Add the file that does.")
    if done.returncode:
        raise InputError(f"the testbench does not link:\n{messages.rstrip()}")
    return program


def _recorder() -> Path:
    clang = find_toolchain().clang
    macros = [f"-D{name}={value}" for name, value in MACROS.items()]
    arguments = [*_OPTIONS, "-O2", "-fno-builtin", *macros, f'-DLOG_SETTING="{_LOG_SETTING}"', "-c", "-o", "-"]

    def build() -> bytes:
        done = run_clang(clang, [*arguments, str(_RECORDER)], _RECORDER)
        if done.returncode:
            raise ToolError(f"a testbench needs the headers of glibc (libc6-dev):\n{os.fsdecode(done.stderr).rstrip()}")
        return done.stdout

    texts = (path.read_bytes() for path in sorted(_RECORDER.parent.glob("*.[ch]")))
    path = cache_folder("recorder", [*texts, *map(os.fsencode, [str(clang), *arguments])]) / "recorder.o"
    build_once(path, build)
    return path


def run(program: Path, arguments: Sequence[str], folder: Path, environment: Mapping[str, str]) -> Outcome:
    log = program.with_name("recording")
    log.touch()
    settings = {**environment, _LOG_SETTING: str(log), "PWD": str(folder), "TMPDIR": str(program.parent)}
    status = None
    with open(program.with_name("output"), "a+b") as output:
        with contextlib.suppress(subprocess.TimeoutExpired):
            status = subprocess.run(
                ["testbench", *arguments],
                executable=program,
                cwd=folder,
                env=settings,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=TIMEOUT_SECONDS,
                preexec_fn=_enlarge_stack,
            ).returncode
        output.seek(max(0, output.seek(0, os.SEEK_END) - MAX_OUTPUT_BYTES))
        text = output.read(MAX_OUTPUT_BYTES).decode(errors="replace")
    if status is None:
        return Outcome(log, text, f"is still running after the limit of {TIMEOUT_SECONDS} seconds", True)
    return Outcome(log, text, f"fails ({ending(status)})" if status else "", False)


def _enlarge_stack() -> None:
    """Testbenches keep whole images there, and we pad every variable."""
    _, hard = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES if hard < 0 else min(STACK_BYTES, hard), hard))
