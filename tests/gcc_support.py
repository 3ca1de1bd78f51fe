"""The compilers and programs that the GCC tests share."""

import os
import shutil
import subprocess

from support import KERNELS, ROOT

from hls_service.gcc.toolchain import find_gcc
from hls_service.gcc.unit import plain_unit

PACKER = ROOT / "examples" / "packer"
KERNEL_FILES = [benchmark.source.files[0] for benchmark in KERNELS.benchmarks()]
NEWER = ROOT / ".gcc" / "gcc"  # `make test-tools` puts it there
CORTEX_M = ["-mcpu=cortex-m3", "-mthumb"]
COMPILERS = {
    "native": ("gcc", []),
    "aarch64": ("aarch64-linux-gnu-gcc", []),
    "cortex-m": ("arm-none-eabi-gcc", CORTEX_M),
    "newer": (os.path.realpath(NEWER), []),
}


def unit_of(target, file, *flags):
    name, own = COMPILERS[target]
    gcc = find_gcc(name)
    return gcc, plain_unit(gcc, ["-O2", "-w", *own, *flags, str(file)])


def sh(command, folder, **options):
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def packer_in(folder):
    shutil.copytree(PACKER, folder)
    (folder / "input").write_bytes((PACKER / "main.c").read_bytes() * 4)
    return folder


def contents(folder):
    return {path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}
