"""ap_int and ap_fixed against Python's exact arithmetic, on the processor and in the interpreter."""

import itertools
import re
import subprocess
from pathlib import Path
from random import Random

import pytest
import vendor_model as model
from support import report

from hls_service.hls.target import VENDOR_HEADERS, clang_flags
from hls_service.llvm.toolchain import find_toolchain

USES = Path(__file__).parent / "vendor_types"


@pytest.fixture
def run_natively(tmp_path):
    """With the system's C++ library, as a testbench is built."""

    def run_natively(path, *flags):
        compiler = [find_toolchain().clang, "--driver-mode=g++", "-std=gnu++17", f"-I{VENDOR_HEADERS}", *flags]
        subprocess.run([*compiler, path, "-o", tmp_path / "a.out"], check=True)
        return subprocess.run([tmp_path / "a.out"], capture_output=True, text=True, check=True, timeout=60).stdout

    return run_natively


def check(output, expected):
    assert expected
    for line, (wanted, origin) in zip(output.splitlines(), expected, strict=True):
        assert line == wanted, origin


def test_random_operations(run_natively, write):
    random = Random(1)
    cases = [family(random) for family in model.FAMILIES for _ in range(10)]
    source, expected = model.program(cases, random, rounds=30)
    check(run_natively(write(source, "cases.cpp")), expected)


def test_every_rounding_mode_with_every_overflow_mode(run_natively, write):
    random = Random(2)
    cases = [model.conversion(random, *modes) for modes in itertools.product(model.ROUNDING, model.OVERFLOW)]
    source, expected = model.program(cases, random, rounds=100)
    check(run_natively(write(source, "cases.cpp")), expected)


@pytest.mark.parametrize("passes", [(), ("O3",)])
def test_random_operations_in_the_interpreter(service, write, passes):
    random = Random(3)
    cases = [family(random) for family in model.FAMILIES for _ in range(2)]
    cases.append(model.arithmetic(random, model.Format(1024, True), model.Format(600, False)))
    cases.append(model.arithmetic(random, model.Format(1, True), model.Format(1, True)))
    source, expected = model.program(cases, random, rounds=6)
    check(report(service, write(source, "cases.cpp"), passes=passes).output, expected)


def test_idioms_natively_and_without_warnings(run_natively):
    assert run_natively(USES / "idioms.cpp", "-Wall", "-Wextra", "-Werror") == "done\n"


@pytest.mark.parametrize("passes", [(), ("O3",)])
def test_idioms_in_the_interpreter(service, passes):
    assert report(service, USES / "idioms.cpp", passes=passes).output == "done\n"


def test_text_and_the_standard_library(run_natively):
    assert run_natively(USES / "library.cpp", "-Wall", "-Wextra", "-Werror") == "done\n"


def test_operations_become_single_instructions(write):
    source = """
        #include <ap_fixed.h>
        using real = ap_fixed<40, 4>;
        extern "C" {
        void add(ap_int<71> &r, ap_int<70> &a, ap_uint<50> &b) { r = a + b; }
        void mul(ap_int<45> &r, ap_int<20> &a, ap_int<25> &b) { r = a * b; }
        void udiv(ap_uint<90> &r, ap_uint<90> &a, ap_uint<70> &b) { r = a / b; }
        void scale(real &r, real &a) { r = a * real(0.3); }
        void slice(ap_uint<512> &r, ap_uint<512> &a, int i) { r(32 * i + 31, 32 * i) = a(8 * i + 7, 8 * i); }
        }
        extern const ap_fixed<8, 4, AP_RND, AP_SAT> table[] = {0.5, "0x1.8", 100};
    """
    command = [find_toolchain().clang, *clang_flags(), "-std=gnu++17", "-O1", "-S", "-emit-llvm", "-o", "-"]
    ir = subprocess.run([*command, write(source, "kernel.cpp")], capture_output=True, text=True, check=True).stdout
    bodies = dict(re.findall(r"define [^@]*@(\w+)[^\n]*(.*?)\n}", ir, re.DOTALL))
    assert sorted(bodies) == ["add", "mul", "scale", "slice", "udiv"]
    assert not re.findall(r"\b(br|double|alloca|call(?! \S+ @llvm.umin))\b", "".join(bodies.values()))
    for name, width in [("add", 71), ("mul", 45), ("udiv", 90)]:
        assert re.findall(r"= (add|mul|udiv)[a-z ]* i(\d+)", bodies[name]) == [(name, str(width))]
    assert re.findall(r"i8 (\d+)", re.search(r"@table = .*constant.*", ir)[0]) == ["8", "24", "127"]
