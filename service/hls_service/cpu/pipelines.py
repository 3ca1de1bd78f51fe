"""The pipelines that clang runs, as it prints them. LLVM's own `default<Oz>` is not quite the same."""

import subprocess
from functools import cache
from pathlib import Path

from hls_service.cpu.targets import Target
from hls_service.errors import ToolError
from hls_service.llvm.toolchain import find_toolchain


def clang_pipeline(level: str, target: Target) -> str:
    return _printed(find_toolchain().clang, level, target)


@cache
def _printed(clang: Path, level: str, target: Target) -> str:
    options = [*target.clang_flags, f"-{level}", "-mllvm", "-print-pipeline-passes", "-S", "-o-", "-xc", "-"]
    done = subprocess.run([clang, *options], input="", capture_output=True, text=True)
    if done.returncode or not done.stdout:
        raise ToolError(f"{clang} does not print its pipeline. {done.stderr.strip()}")
    return done.stdout.partition("\n")[0].removesuffix(",verify")
