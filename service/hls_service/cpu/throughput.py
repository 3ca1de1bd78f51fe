"""The paper's measure of speed: `llvm-mca`'s reciprocal throughput, of all of a file's instructions as one block."""

import os
import re
import subprocess
from pathlib import Path

from hls_service.cpu.targets import Target
from hls_service.errors import CompilerCrash, ToolError
from hls_service.gcc.listing import as_bytes
from hls_service.llvm.toolchain import find_toolchain

_INSTRUCTION = re.compile(r"^\t[a-z].*\n", re.MULTILINE)
_RESULT = re.compile(rb"Block RThroughput: +([\d.]+)")
# The figure depends on neither the number of iterations nor any latency, so as little is simulated as can be.
_QUICKLY = ("-iterations=1", "-call-latency=1", "-all-views=false", "-summary-view")


def find_mca() -> Path:
    toolchain = find_toolchain()
    if not (tool := toolchain.prefix / "bin" / "llvm-mca").is_file():
        raise ToolError(
            f"throughput needs {tool}. Run `sudo apt-get install llvm-{toolchain.version}`, or use the reward Size."
        )
    return tool


def reciprocal_throughput(assembly: str, target: Target) -> float:
    """In cycles."""
    if not (block := "".join(_INSTRUCTION.findall(assembly))):
        return 0.0
    machine = f"-mtriple={target.triple}", f"-mcpu={target.processor}", "-skip-unsupported-instructions=any"
    done = subprocess.run([find_mca(), *machine, *_QUICKLY], input=as_bytes(block), capture_output=True)
    if not (found := _RESULT.search(done.stdout)):
        raise CompilerCrash(f"llvm-mca failed. {os.fsdecode(done.stderr).strip()[-200:]}")
    return float(found[1])
