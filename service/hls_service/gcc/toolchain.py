"""Finds a GCC, and builds the plug-in for it on first use."""

from __future__ import annotations

import os
import platform
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from hls_service.cache import build_once, cache_folder
from hls_service.errors import ToolError

DEFAULT_COMPILER = "gcc"
OLDEST_VERSION = 12
PLUGIN_SOURCES = Path(__file__).with_name("plugin")
PLUGIN_NAME = "hls_gym"


@dataclass(frozen=True)
class Gcc:
    driver: Path
    version: str
    target: str  # such as x86_64-linux-gnu

    def __str__(self) -> str:
        return f"GCC {self.version} for {self.target}"

    @property
    def machine(self) -> str:
        return self.target.partition("-")[0]

    def file(self, name: str) -> Path:
        """One of its libraries or folders."""
        return Path(os.path.normpath(_ask(self.driver, f"-print-file-name={name}")))

    def program(self, name: str) -> str:
        return _ask(self.driver, f"-print-prog-name={name}")

    @cached_property
    def plugin_headers(self) -> Path:
        headers = self.file("plugin") / "include"
        if not (headers / "gcc-plugin.h").is_file():
            cross = "" if self.machine == platform.machine() else f"-{self.target}"
            package = f"gcc-{self.version.partition('.')[0]}-plugin-dev{cross}"
            raise ToolError(f"the plug-in headers of {self} are missing. Run `sudo apt-get install {package} g++`.")
        return headers

    @cached_property
    def plugin(self) -> Path:
        sources = sorted(PLUGIN_SOURCES.iterdir())
        identity = [self.plugin_headers / name for name in ("plugin-version.h", "auto-host.h")]
        path = cache_folder("gcc-plugin", (file.read_bytes() for file in [*sources, *identity])) / f"{PLUGIN_NAME}.so"
        build_once(path, self._build_plugin)
        return path

    def _build_plugin(self) -> bytes:
        if not (host := shutil.which("g++")):
            raise ToolError("building GCC's plug-in needs g++. Run `sudo apt-get install g++`.")
        with tempfile.TemporaryDirectory(prefix="hls-gym-") as folder:
            output = Path(folder, "plugin.so")
            flags = ["-std=c++17", "-O1", "-shared", "-fPIC", "-fno-rtti", "-s", f"-I{self.plugin_headers}"]
            done = subprocess.run([host, *flags, PLUGIN_SOURCES / "plugin.cc", "-o", output], capture_output=True)
            if done.returncode:
                reason = first_error(done.stderr)
                advice = " Run `sudo apt-get install libgmp-dev libmpc-dev`." if re.search("gmp|mp[cf]", reason) else ""
                raise ToolError(f"cannot build the plug-in for {self}: {reason}{advice}")
            return output.read_bytes()

    @cached_property
    def emulator(self) -> list[str]:
        """What goes before one of its programs to run it here."""
        if "linux" not in self.target:
            raise ToolError(f"a program for {self.target} cannot run by itself. Give the command that runs it.")
        if self.machine == platform.machine():
            return []
        if not (qemu := shutil.which(f"qemu-{self.machine}")):
            raise ToolError(f"running a program for {self.machine} needs QEMU. Run `sudo apt-get install qemu-user`.")
        return [qemu, "-L", str(self.file("libc.so.6").parent.parent)]


def find_gcc(name: str | os.PathLike[str] = DEFAULT_COMPILER) -> Gcc:
    if not (found := shutil.which(name)):
        raise ToolError(f"there is no compiler {os.fspath(name)!r}. Install GCC, or give its path.")
    return _identify(Path(found).absolute())


@cache
def _identify(driver: Path) -> Gcc:
    version = _ask(driver, "-dumpfullversion")
    if not re.fullmatch(r"\d+\.\d+\.\d+", version) or not os.path.isabs(_ask(driver, "-print-prog-name=cc1")):
        raise ToolError(f"{driver} is not GCC.")
    if int(version.partition(".")[0]) < OLDEST_VERSION:
        raise ToolError(f"{driver} is GCC {version}, and reordering needs GCC {OLDEST_VERSION} or later.")
    return Gcc(driver, version, _ask(driver, "-dumpmachine"))


def _ask(driver: Path, question: str) -> str:
    try:
        return os.fsdecode(
            subprocess.run([driver, question], stdin=subprocess.DEVNULL, capture_output=True).stdout
        ).strip()
    except OSError as error:
        raise ToolError(f"cannot run {driver}: {error.strerror}.") from None


def readable_names(symbols: list[str]) -> list[str]:
    """Those of C++ as the source spells them. The tool comes with the assembler that g++ needs."""
    return subprocess.run(
        ["c++filt", "-p", "--", *symbols], capture_output=True, text=True, errors="replace"
    ).stdout.splitlines()


def first_error(messages: bytes) -> str:
    """The line of a tool's output that says what went wrong."""
    lines = messages.decode(errors="replace").strip().splitlines() or ["it gave no message."]
    return next((line for line in lines if re.search("[Ee]rror|undefined reference", line)), lines[-1])[:500]
