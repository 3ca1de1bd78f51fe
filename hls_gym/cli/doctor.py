"""`hls-gym doctor`."""

import shutil
import sys

import click

from hls_gym.benchmarks import find_benchmark
from hls_service.cache import cache_root
from hls_service.errors import HlsGymError
from hls_service.hls.program import Program
from hls_service.llvm.toolchain import find_toolchain
from hls_service.service import Service


@click.command()
def doctor() -> None:
    """Say which tools were found, and how to install the others."""
    _report("ok", "Python", f"{sys.version.split()[0]} at {sys.executable}")
    try:
        toolchain = find_toolchain()
    except HlsGymError as error:
        _report("missing", "LLVM", str(error))
        sys.exit(1)
    _report("ok", "clang", f"{toolchain.version} at {toolchain.clang}")
    _report("ok", "libLLVM", f"{toolchain.version} at {toolchain.library}")
    development_tools = {
        "csmith": (shutil.which("csmith"), "the tests", "csmith libcsmith-dev"),
        "lli": (shutil.which("lli", path=toolchain.prefix / "bin"), "perf/", f"llvm-{toolchain.version}"),
    }
    for name, (path, user, packages) in development_tools.items():
        advice = f"needed only by {user}. Run `sudo apt-get install {packages}`."
        _report("ok" if path else "absent", name, path or advice)
    try:
        with Service() as service:
            cost = service.observe(Program(find_benchmark("kernels-v0/fir").source), ("O3",), "Cost")
    except HlsGymError as error:
        _report("broken", "back end", str(error))
        sys.exit(1)
    _report("ok", "back end", f"kernels-v0/fir takes {cost.cycles:,} cycles after -O3; cache in {cache_root()}")


def _report(verdict: str, subject: str, text: str) -> None:
    colour = {"ok": "green", "absent": "yellow"}.get(verdict, "red")
    click.echo(f"{click.style(f'{verdict:8}', fg=colour)}{subject:10}{text}")
