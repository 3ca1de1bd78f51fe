"""The interpreter against the processor: the same output, unoptimised and after passes.

Set CSMITH_PROGRAMS=200 for the full run.
"""

import itertools
import json
import os
import random
import subprocess
from pathlib import Path

import pytest
from support import KERNELS

from hls_service.hls.program import Program
from hls_service.hls.source import Source
from hls_service.llvm.passes import AUTOPHASE_PASSES
from hls_service.llvm.toolchain import find_toolchain

CSMITH_HEADERS = Path("/usr/include/csmith")
OUTPUTS = json.loads((KERNELS.folder / "outputs.json").read_text())


def run_natively(path, folder, seconds=60):
    """Built with the system's headers and C library, for 32-bit x86."""
    flags = ["-m32", "-msse2", "-mfpmath=sse", "-ffp-contract=off", "-fno-builtin", "-fno-exceptions", "-w"]
    flags += ["-fno-threadsafe-statics", "-nostdinc++", f"-I{CSMITH_HEADERS}", f"-I{folder}"]
    (folder / "cstdint").write_text("#include <stdint.h>\n")
    (folder / "cstdio").write_text("#include <stdio.h>\nnamespace std { using ::printf; }\n")
    build = [find_toolchain().clang, *flags, "-Wno-incompatible-pointer-types", path, "-lm", "-o", folder / "a.out"]
    subprocess.run(build, check=True)
    done = subprocess.run([folder / "a.out"], capture_output=True, text=True, timeout=seconds)
    return done.stdout, done.returncode


def check(service, path, expected, random_orders):
    program = Program(Source((path,), (CSMITH_HEADERS,)))
    choose = random.Random(path.name)
    orders = [(), ("O3",), *(choose.choices(AUTOPHASE_PASSES, k=45) for _ in range(random_orders))]
    for order in orders:
        result = service.observe(program, tuple(order), "Report", is_last=True)
        assert (result.output, result.exit_code) == expected, order


@pytest.mark.parametrize("name", sorted(OUTPUTS))
def test_kernel(name, service, tmp_path):
    (path,) = KERNELS[name].source.files
    expected = run_natively(path, tmp_path)
    assert expected == (OUTPUTS[name] + "\n", 0)
    check(service, path, expected, random_orders=5)


@pytest.mark.parametrize("path", sorted((Path(__file__).parent / "programs").iterdir()), ids=lambda path: path.name)
def test_language_and_library(path, service, tmp_path):
    check(service, path, run_natively(path, tmp_path), random_orders=20)


@pytest.mark.parametrize("number", range(int(os.environ.get("CSMITH_PROGRAMS", "12"))))
def test_csmith(number, service, tmp_path):
    for seed in itertools.count(1000 * number + 1):  # up to the first whose program ends
        path = tmp_path / f"{seed}.c"
        subprocess.run(["csmith", "--seed", str(seed), "--no-argc", "-o", path], cwd=tmp_path, check=True)
        try:
            expected = run_natively(path, tmp_path, seconds=0.5)
        except subprocess.TimeoutExpired:
            continue
        check(service, path, expected, random_orders=3)
        return
