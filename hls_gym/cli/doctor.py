"""`hls-gym doctor`."""

import shutil
import sys

import click

from hls_gym.benchmarks import find_benchmark
from hls_gym.benchmarks.csmith import find_csmith
from hls_gym.benchmarks.store import store_root
from hls_gym.extras import require
from hls_service.cache import cache_root
from hls_service.errors import HlsGymError, ToolError
from hls_service.gcc.toolchain import DEFAULT_COMPILER, find_gcc
from hls_service.hls.program import Program
from hls_service.hls.verilog.nextpnr import find_nextpnr
from hls_service.hls.verilog.simulation import Verilator, find_verilator
from hls_service.hls.verilog.yosys import Yosys, find_yosys
from hls_service.llvm.toolchain import find_toolchain
from hls_service.service import Service

_USUAL_COMPILERS = ("aarch64-linux-gnu-gcc", "arm-none-eabi-gcc")


@click.command()
@click.option("--cc", "compilers", multiple=True, metavar="GCC", help="Check this GCC instead of the usual ones.")
def doctor(compilers: tuple[str, ...]) -> None:
    """Say which tools were found, and how to install the others."""
    from importlib.metadata import version

    from hls_gym.benchmarks.download import find_git
    from hls_gym.layout.clang import find_clang
    from hls_gym.layout.valgrind import find_valgrind
    from hls_service.cpu.throughput import find_mca

    _report("ok", "Python", f"{sys.version.split()[0]} at {sys.executable}")
    _report_gcc(compilers)
    try:
        toolchain = find_toolchain()
    except HlsGymError as error:
        _report("missing", "LLVM", str(error))
        sys.exit(1)
    _report("ok", "clang", f"{toolchain.version} at {toolchain.clang}")
    _report("ok", "libLLVM", f"{toolchain.version} at {toolchain.library}")
    for name, find in (
        ("git", find_git),
        ("csmith", lambda: find_csmith().program),
        ("Verilator", lambda: _version_and_place(find_verilator())),
        ("Yosys", lambda: _version_and_place(find_yosys())),
        ("nextpnr", find_nextpnr),
        ("llvm-mca", find_mca),
        ("lld", lambda: find_clang().linker),
        ("valgrind", find_valgrind),
    ):
        try:
            _report("ok", name, str(find()))
        except ToolError as error:
            _report("absent", name, str(error))
    lli = shutil.which("lli", path=toolchain.prefix / "bin")
    advice = f"needed only by perf/. Run `sudo apt-get install llvm-{toolchain.version}`."
    _report("ok" if lli else "absent", "lli", lli or advice)
    try:
        require("learn", "training", "ray", "torch", "tensorboardX", "matplotlib", "loky")
        _report("ok", "learning", ", ".join(f"{name} {version(name)}" for name in ("ray", "torch")))
    except ToolError as error:
        _report("absent", "learning", str(error))
    _report("ok", "datasets", f"in {store_root()}")
    try:
        with Service() as service:
            cost = service.observe(Program(find_benchmark("kernels-v0/fir").source), ("O3",), "Cost")
    except HlsGymError as error:
        _report("broken", "back end", str(error))
        sys.exit(1)
    _report("ok", "back end", f"kernels-v0/fir takes {cost.cycles:,} cycles after -O3; cache in {cache_root()}")


def _version_and_place(tool: Verilator | Yosys) -> str:
    return f"{tool.version} at {tool.program}"


def _report_gcc(names: tuple[str, ...]) -> None:
    for name in names or (DEFAULT_COMPILER, *filter(shutil.which, _USUAL_COMPILERS)):
        try:
            gcc = find_gcc(name)
            _report("ok", "GCC", f"{gcc.version} for {gcc.target} at {gcc.driver}; plug-in at {gcc.plugin}")
        except ToolError as error:
            _report("absent", "GCC", str(error))


def _report(verdict: str, subject: str, text: str) -> None:
    colour = {"ok": "green", "absent": "yellow"}.get(verdict, "red")
    click.echo(f"{click.style(f'{verdict:8}', fg=colour)}{subject:10}{text}")
