"""The arithmetic units of the generated Verilog, against NumPy and Python's integers, at their exact latencies."""

import itertools
import math
import operator
import random
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pytest

FOLDER = Path(__file__).parents[1] / "service/hls_service/hls/verilog/units"
FRACTION = {32: 23, 64: 52}

# Operands. Each maker returns a list of tuples of bit patterns, the edge cases among random ones.


def patterned(rng, width):
    """Long runs of equal bits reach the ties, carries and exact results that uniform bits almost never do."""
    ones = (1 << width) - 1
    bits = rng.getrandbits(width)
    low, high = rng.randint(0, width), rng.randint(0, width)
    run = (1 << low) - 1 ^ (1 << high) - 1
    choices = [bits, bits, bits >> low, bits << low, bits | run, bits & ~run, run, ~run, 1 << low | 1 << high]
    return rng.choice(choices) & ones


def edge_integers(width):
    half = 1 << width - 1
    return sorted({n % (1 << width) for n in (0, 1, 2, 3, -1, -2, -3, half, half - 1, half + 1, half >> 1)})


def integer_pairs(width, rng, count):
    def one():
        return rng.choice([1, -1]) * (patterned(rng, width) >> rng.choice([0, rng.randrange(width)])) % (1 << width)

    edges = itertools.product(range(1 << width) if width <= 5 else edge_integers(width), repeat=2)
    return [*edges, *((one(), one()) for _ in range(count))]


def integers(width, rng, count):
    def one():
        if rng.random() < 0.5:
            return patterned(rng, width)
        tie = (1 << 64 | patterned(rng, 64)) >> 63 - rng.choice([23, 52]) | 1
        return (tie << rng.randrange(width)) + rng.randint(-1, 1)

    powers = [1 << n for n in range(width)]
    randoms = [rng.choice([1, -1]) * one() % (1 << width) for _ in range(count)]
    return [(n,) for n in edge_integers(width) + powers + randoms]


def top_exponent(width):
    return (1 << width - 1 - FRACTION[width]) - 1


def edge_floats(width):
    top, half = top_exponent(width), 1 << FRACTION[width] - 1
    fields = itertools.product([0, 1], [0, 1, top // 2 - 1, top // 2, top - 1, top], [0, 1, half, 2 * half - 1])
    return [sign << width - 1 | exponent << FRACTION[width] | fraction for sign, exponent, fraction in fields]


def some_float(rng, width, exponent):
    exponent = min(max(exponent, 0), top_exponent(width))
    return rng.getrandbits(1) << width - 1 | exponent << FRACTION[width] | patterned(rng, FRACTION[width])


def float_pairs(width, rng, count):
    top, reach = top_exponent(width), FRACTION[width] + 4
    bias = top // 2

    def pair():
        first = rng.choice([rng.randint(0, top), rng.randint(0, top), rng.randint(-reach, reach), top - 1, bias])
        a = some_float(rng, width, first)
        if rng.random() < 0.1:
            return a, a ^ patterned(rng, FRACTION[width]) >> rng.randrange(reach) ^ rng.getrandbits(1) << width - 1
        # Sums that overlap, and products and quotients on the verge of underflow and overflow.
        aims = [first, first, bias - first, top + bias - first, first + bias, first - bias, rng.randint(0, top)]
        b = some_float(rng, width, rng.choice(aims) + rng.choice([rng.randint(-2, 2), rng.randint(-reach, reach)]))
        return rng.choice([(a, b), (b, a)])

    return [*itertools.product(edge_floats(width), repeat=2), *(pair() for _ in range(count))]


def floats(width, powers, rng, count):
    """Most have a power of two in the range `powers`."""
    top = top_exponent(width)
    exponents = (rng.choice([rng.randint(0, top), 0, top, *[top // 2 + rng.choice(powers)] * 9]) for _ in range(count))
    return [(bits,) for bits in edge_floats(width) + [some_float(rng, width, exponent) for exponent in exponents]]


# Models. Each takes a list for each operand, and returns the results, with None where anything is right.


def to_floats(width, bits):
    return np.array(bits, f"u{width // 8}").view(f"f{width // 8}")


def to_bits(values):
    return values.view(f"u{values.itemsize}").tolist()


def to_signed(width, bits):
    return bits - (bits >> width - 1 << width)


def divide(width, signed, remainder, dividends, divisors):
    def one(a, b):
        if signed:
            a, b = to_signed(width, a), to_signed(width, b)
        quotient = abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)
        return (a - quotient * b if remainder else quotient) % (1 << width)

    return [one(a, b) if b else None for a, b in zip(dividends, divisors, strict=True)]


def arithmetic(width, operation, a, b):
    x, y = to_floats(width, a), to_floats(width, b)
    # Of two NaNs the processor keeps the first, but NumPy's compiler may have swapped the operands.
    return to_bits(operation(x, np.where(np.isnan(x), x, y)))


def compare(width, orderings, a, b):
    x, y = to_floats(width, a), to_floats(width, b)
    return (np.select([x == y, x > y, x < y], [1, 2, 4], 8) & orderings != 0).astype(int).tolist()


def resize(width, a):
    return to_bits(to_floats(width, a).astype("f8" if width == 32 else "f4"))


def float_to_integer(width, integer_width, a):
    return [int(x) % (1 << integer_width) if math.isfinite(x) else 0 for x in to_floats(width, a).tolist()]


def integer_to_float(width, integer_width, a):
    values = [to_signed(integer_width, bits) for bits in a]
    if integer_width <= 64:
        return to_bits(np.array(values, "i8").astype(f"f{width // 8}"))

    def one(n):
        # A sticky bit brings the integer within the processor's reach without changing how it rounds.
        excess = max(n.bit_length() - 62, 0)
        kept = n >> excess | (n % (1 << excess) != 0)
        return kept, excess

    kept, excess = zip(*map(one, values), strict=True)
    return to_bits(np.ldexp(np.array(kept, "i8").astype(f"f{width // 8}"), np.array(excess, "i4")))


@dataclass
class Unit:
    module: str
    parameters: dict[str, int]
    operand_width: int
    result_width: int
    latency: int
    operands: Callable
    model: Callable

    @property
    def name(self):
        return "_".join([self.module.removeprefix("hls_"), *map(str, self.parameters.values())])

    @property
    def ports(self):
        return "a" if self.module.endswith(("integer", "to_float", "extend", "truncate")) else "ab"


def divider(width, signed, remainder):
    parameters = {"WIDTH": width, "SIGNED": signed, "REMAINDER": remainder}
    model = partial(divide, width, signed, remainder)
    return Unit("hls_divide", parameters, width, width, width, partial(integer_pairs, width), model)


def float_units(width, integer_widths, orderings):
    def binary(name, latency, operation, **parameters):
        model = partial(arithmetic, width, operation)
        return Unit(f"hls_float_{name}", {"WIDTH": width, **parameters}, width, width, latency, pairs, model)

    pairs = partial(float_pairs, width)
    yield binary("add", 14, operator.add, SUBTRACT=0)
    yield binary("add", 14, operator.sub, SUBTRACT=1)
    yield binary("multiply", 11, operator.mul)
    yield binary("divide", 33 if width == 32 else 61, operator.truediv)
    for chosen in orderings:
        parameters = {"WIDTH": width, "ORDERINGS": chosen}
        yield Unit("hls_float_compare", parameters, width, 1, 0, pairs, partial(compare, width, chosen))
    for bits in integer_widths:
        parameters = {"WIDTH": width, "INTEGER_WIDTH": bits}
        operands = partial(floats, width, range(-3, bits + FRACTION[width] + 3))
        yield Unit("hls_float_to_integer", parameters, width, bits, 6, operands, partial(float_to_integer, width, bits))
        if bits > 1:
            model = partial(integer_to_float, width, bits)
            yield Unit("hls_integer_to_float", parameters, bits, width, 6, partial(integers, bits), model)
    if width == 32:
        yield Unit("hls_float_extend", {}, 32, 64, 2, partial(floats, 32, range(-140, 128)), partial(resize, 32))
    else:
        powers = [*range(-155, -120), *range(-270, 270, 9), *[126, 127, 128] * 5]
        yield Unit("hls_float_truncate", {}, 64, 32, 3, partial(floats, 64, powers), partial(resize, 64))


UNITS = [
    *(divider(width, *kind) for width in (1, 2, 3, 4, 7, 17) for kind in itertools.product([0, 1], repeat=2)),
    *(divider(*kind) for kind in [(32, 1, 0), (32, 0, 1), (64, 0, 0), (65, 1, 1), (128, 1, 0)]),
    *float_units(32, [1, 2, 9, 32, 64, 129, 400], [0, 1, 2, 4, 8, 11]),
    *float_units(64, [1, 8, 33, 65, 300], [1, 2, 4, 8, 15]),
]


def instance(unit, prefix):
    parameters = ", ".join(f".{name}({value})" for name, value in unit.parameters.items())
    ports = [".clk(clk)"] * (unit.latency > 0) + [f".{port}({prefix}_{port})" for port in [*unit.ports, "result"]]
    return f"{unit.module} {f'#({parameters})' if parameters else ''} {prefix}_unit ({', '.join(ports)});"


def write_top(folder, units):
    """A module with every unit's ports as its own."""
    ports = ["input wire clk"]
    for unit in units:
        ports += [f"input wire [{unit.operand_width - 1}:0] {unit.name}_{port}" for port in unit.ports]
        ports += [f"output wire [{unit.result_width - 1}:0] {unit.name}_result"]
    lines = ["module top (", ",\n".join(ports), ");", *(instance(unit, unit.name) for unit in units), "endmodule\n"]
    (folder / "top.v").write_text("\n".join(lines))


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def check(unit, vectors, results):
    with np.errstate(all="ignore"):
        expected = unit.model(*zip(*vectors, strict=True))
    wrong = [
        f"{' '.join(map(hex, operands))}: {result if result is None else hex(result)}, not {right:#x}"
        for operands, result, right in zip(vectors, results, expected, strict=True)
        if right is not None and result != right
    ]
    assert not wrong, f"{unit.name} is wrong {len(wrong)} times in {len(vectors)}: {wrong[:5]}"


# Ports are little-endian in memory whatever their width, so bytes can be copied straight to and from them.
DRIVER = """
#include <cstdio>
#include <string>
#include <vector>
#include "Vtop.h"

struct Port { void *bits; size_t size; FILE *file; };

int main(int, char **arguments) {
    Vtop top;
    std::vector<Port> inputs, outputs;
    %s
    for (long cycles = std::stol(arguments[1]); cycles > 0; cycles--) {
        for (Port &port : inputs) if (!fread(port.bits, port.size, 1, port.file)) return 1;
        top.clk = 0;
        top.eval();
        for (Port &port : outputs) fwrite(port.bits, port.size, 1, port.file);
        top.clk = 1;
        top.eval();
    }
}
"""


def size(width):
    return (width + 7) // 8


def build_verilator(folder, units):
    def port(kind, name, width, mode):
        return f'{kind}.push_back({{&top.{name}, {size(width)}, fopen("{name}", "{mode}")}});'

    ports = [port("inputs", f"{unit.name}_{p}", unit.operand_width, "rb") for unit in units for p in unit.ports]
    ports += [port("outputs", f"{unit.name}_result", unit.result_width, "wb") for unit in units]
    write_top(folder, units)
    (folder / "driver.cpp").write_text(DRIVER % "\n".join(ports))
    run(folder, "verilator", "--cc", "--exe", "--output-split", "0", "-y", FOLDER, "top.v", "driver.cpp")
    # Verilator writes a file for each wide constant, and compiling them one by one would take most of the time.
    options = ["VM_PARALLEL_BUILDS=0", "OPT_FAST=-O0", "OPT_GLOBAL=-O0"]
    run(folder, "make", "-C", "obj_dir", "-f", "Vtop.mk", *options)


def run_verilator(folder, units, vectors):
    """Gives each unit an operation in every cycle, and returns what it put out `latency` cycles after each."""
    cycles = max(len(vectors[unit.name]) + unit.latency for unit in units)
    for unit in units:
        step = size(unit.operand_width)
        for port, values in zip(unit.ports, zip(*vectors[unit.name], strict=True), strict=True):
            data = b"".join(value.to_bytes(step, "little") for value in values)
            (folder / f"{unit.name}_{port}").write_bytes(data.ljust(cycles * step, b"\0"))
    run(folder, "obj_dir/Vtop", str(cycles))
    results = {}
    for unit in units:
        step = size(unit.result_width)
        data = (folder / f"{unit.name}_result").read_bytes()[unit.latency * step :][: len(vectors[unit.name]) * step]
        results[unit.name] = [int.from_bytes(data[i : i + step], "little") for i in range(0, len(data), step)]
    return results


@pytest.fixture(scope="module")
def vectors():
    counts = {"hls_divide": 1500, "hls_float_add": 20000, "hls_float_multiply": 20000, "hls_float_divide": 20000}
    return {unit.name: unit.operands(random.Random(unit.name), counts.get(unit.module, 4000)) for unit in UNITS}


def test_every_unit_is_exact_in_verilator(tmp_path, vectors):
    """One test for all, so that parallel runs do not each repeat the build."""
    build_verilator(tmp_path, UNITS)
    results = run_verilator(tmp_path, UNITS, vectors)
    for unit in UNITS:
        check(unit, vectors[unit.name], results[unit.name])


def test_every_unit_is_exact_in_icarus_among_unknown_operands(tmp_path, vectors):
    rng = random.Random(0)
    slots = [cycle for cycle in range(120) if rng.random() < 0.7]
    cycles = slots[-1] + max(unit.latency for unit in UNITS) + 1
    samples = {unit.name: rng.sample(vectors[unit.name], len(slots)) for unit in UNITS}
    lines = ["module bench;", "reg clk = 0;"]
    for unit in UNITS:
        lines += [f"reg [{unit.operand_width - 1}:0] {unit.name}_{port};" for port in unit.ports]
        lines += [f"wire [{unit.result_width - 1}:0] {unit.name}_result;", instance(unit, unit.name)]
    lines.append("initial begin")
    for cycle in range(cycles):
        for unit in UNITS:
            for index, port in enumerate(unit.ports):
                digits = f"{samples[unit.name][slots.index(cycle)][index]:x}" if cycle in slots else "x"
                lines.append(f"{unit.name}_{port} = {unit.operand_width}'h{digits};")
        due = [unit.name for unit in UNITS if cycle - unit.latency in slots]
        lines += ["#1;", *(f'$display("{name} %b", {name}_result);' for name in due), "clk = 1; #1 clk = 0;"]
    (tmp_path / "bench.v").write_text("\n".join([*lines, "end", "endmodule\n"]))

    assert run(tmp_path, "iverilog", "-g2005", "-Wall", "-y", FOLDER, "-o", "bench", "bench.v") == ""
    results = {unit.name: [] for unit in UNITS}
    for name, bits in map(str.split, run(tmp_path, "vvp", "bench").splitlines()):
        results[name].append(int(bits, 2) if bits.isdigit() else None)
    for unit in UNITS:
        check(unit, samples[unit.name], results[unit.name])


def test_lint_is_clean_with_nothing_switched_off(tmp_path):
    write_top(tmp_path, UNITS)
    language = ["--default-language", "1364-2005"]
    assert run(tmp_path, "verilator", "--lint-only", "-Wall", *language, "-y", FOLDER, "top.v") == ""
    assert not [path.name for path in FOLDER.glob("*.v") if "lint_off" in path.read_text()]


def test_yosys_infers_no_latch(tmp_path):
    # Wider dividers are more of the same steps, and slow to read.
    write_top(tmp_path, [unit for unit in UNITS if unit.module != "hls_divide" or unit.operand_width < 32])
    (tmp_path / "units").symlink_to(FOLDER)
    script = "read_verilog top.v; hierarchy -check -top top -libdir units; proc; check -assert"
    assert run(tmp_path, "yosys", "-q", "-p", f"{script}; select -assert-none t:$*latch*") == ""
