"""Real clang, binutils and QEMU, for the tests of code size to compare with."""

import subprocess

from support import ROOT

from hls_service.cpu.targets import AARCH64
from hls_service.llvm.toolchain import find_toolchain

NATIVE = ROOT / "tests" / "native"


def tool(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True, **options).stdout


def clang(target, *arguments):
    return tool(find_toolchain().clang, *target.clang_flags, *arguments)


def size_of(*objects):
    return sum(int(column) for line in tool("size", *objects).splitlines()[1:] for column in line.split()[:2])


def output_of(target, folder, *inputs):
    """Of the program that the sources and objects make."""
    library = ["-lstdc++"] if any("throwing" in str(file) for file in inputs) else []
    clang(target, "-Oz", *inputs, "-lm", *library, "-o", folder / "program")
    emulator = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"] if target == AARCH64 else []
    return tool(*emulator, folder / "program")
