"""Finds and runs the programs that read Verilog."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from hls_service.errors import ToolError


def find_native_or_yowasp(name: str) -> str | None:
    """A native build is faster. pip puts YoWASP's beside Python, which need not be on PATH."""
    packaged = f"yowasp-{name}"
    return shutil.which(name) or shutil.which(packaged) or shutil.which(packaged, path=sysconfig.get_path("scripts"))


def run_tool(command: list[str], folder: Path | None = None) -> str:
    """Returns all that it printed. Its temporary files go into `folder` too."""
    settings = {**os.environ, "TMPDIR": str(folder)} if folder else None
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except OSError as error:
        raise ToolError(f"cannot run {command[0]}: {error.strerror}.") from None
    text = done.stdout.decode(errors="replace")
    if done.returncode:
        raise ToolError(f"{Path(command[0]).name} failed:\n{text[-2000:].rstrip()}")
    return text
