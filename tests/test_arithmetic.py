"""Instructions and lowered intrinsics at any width, against Python's exact arithmetic."""

import math
import struct
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import report

WIDTHS = st.one_of(st.sampled_from([1, 8, 16, 32, 33, 63, 64, 65, 96, 128, 129]), st.integers(1, 300))


def numbers(bits):
    edges = [0, 1, 2**bits - 1, 2 ** (bits - 1), 2 ** (bits - 1) - 1, bits % 2**bits]
    return st.one_of(st.sampled_from(edges), st.randoms().map(lambda r: r.getrandbits(r.randint(1, bits))))


def signed(x, bits):
    return x - (x >> (bits - 1) << bits)


def truncated(a, b):
    return math.trunc(Fraction(a, b))


@pytest.fixture(scope="module")
def evaluate(service, tmp_path_factory):
    """Runs IR that computes %r from %x0, %x1 and so on, which come from memory. Returns the bits of %r."""
    path = tmp_path_factory.mktemp("arithmetic") / "case.ll"

    def evaluate(body, result_bits, *inputs):
        words = (result_bits + 63) // 64
        lines = ['@form = constant [8 x i8] c"%016llx\\00"', "declare i32 @printf(ptr, ...)"]
        lines += [f"@in{n} = global i{bits} {value}" for n, (bits, value) in enumerate(inputs)]
        lines += ["define i32 @main() {", f"%out = alloca i{64 * words + 64}"]
        lines += [f"%x{n} = load i{bits}, ptr @in{n}" for n, (bits, _) in enumerate(inputs)]
        lines += [body, f"%wide = zext i{result_bits} %r to i{64 * words + 64}"]
        lines += [f"store i{64 * words + 64} %wide, ptr %out"]
        for word in reversed(range(words + 1)):
            lines += [f"%p{word} = getelementptr i64, ptr %out, i32 {word}", f"%w{word} = load i64, ptr %p{word}"]
            lines += [f"call i32 (ptr, ...) @printf(ptr @form, i64 %w{word})"]
        path.write_text("\n".join([*lines, "ret i32 0", "}"]))
        return int(report(service, path).output, 16)

    return evaluate


def clamp(x, low, high):
    return max(low, min(x, high))


# Each takes both operands as unsigned (a, b) and as signed (s, t), and the width.
BINARY = {
    "add": lambda a, b, s, t, n: a + b,
    "sub": lambda a, b, s, t, n: a - b,
    "mul": lambda a, b, s, t, n: a * b,
    "and": lambda a, b, s, t, n: a & b,
    "or": lambda a, b, s, t, n: a | b,
    "xor": lambda a, b, s, t, n: a ^ b,
    "udiv": lambda a, b, s, t, n: a // b,
    "urem": lambda a, b, s, t, n: a % b,
    "sdiv": lambda a, b, s, t, n: truncated(s, t),
    "srem": lambda a, b, s, t, n: s - t * truncated(s, t),
    "shl": lambda a, b, s, t, n: a << b,
    "lshr": lambda a, b, s, t, n: a >> b,
    "ashr": lambda a, b, s, t, n: s >> b,
    "llvm.smax": lambda a, b, s, t, n: max(s, t),
    "llvm.smin": lambda a, b, s, t, n: min(s, t),
    "llvm.umax": lambda a, b, s, t, n: max(a, b),
    "llvm.umin": lambda a, b, s, t, n: min(a, b),
    "llvm.uadd.sat": lambda a, b, s, t, n: min(a + b, 2**n - 1),
    "llvm.usub.sat": lambda a, b, s, t, n: max(a - b, 0),
    "llvm.sadd.sat": lambda a, b, s, t, n: clamp(s + t, -(2 ** (n - 1)), 2 ** (n - 1) - 1),
    "llvm.ssub.sat": lambda a, b, s, t, n: clamp(s - t, -(2 ** (n - 1)), 2 ** (n - 1) - 1),
}


@pytest.mark.parametrize("op", BINARY)
@settings(max_examples=40)
@given(bits=WIDTHS, data=st.data())
def test_binary(evaluate, op, bits, data):
    a, b = data.draw(numbers(bits)), data.draw(numbers(bits))
    b = b % bits if op in ("shl", "lshr", "ashr") else b
    assume(b or op[1:] not in ("div", "rem"))
    t = f"i{bits}"
    body = f"%r = call {t} @{op}.{t}({t} %x0, {t} %x1)" if "." in op else f"%r = {op} {t} %x0, %x1"
    expected = BINARY[op](a, b, signed(a, bits), signed(b, bits), bits)
    assert evaluate(body, bits, (bits, a), (bits, b)) == expected % 2**bits


@settings(max_examples=200)
@given(WIDTHS, st.sampled_from(["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]), st.data())
def test_comparison_and_select(evaluate, bits, predicate, data):
    a, b, c = (data.draw(numbers(bits)) for _ in range(3))
    x, y = (signed(a, bits), signed(b, bits)) if predicate[0] == "s" else (a, b)
    t = f"i{bits}"
    body = f"%c = icmp {predicate} {t} %x0, %x1\n%r = select i1 %c, {t} %x2, {t} {c ^ 1}"
    holds = getattr(x, f"__{predicate[-2:]}__")(y)
    assert evaluate(body, bits, (bits, a), (bits, b), (bits, c)) == (c if holds else c ^ 1)


@given(WIDTHS, WIDTHS, st.booleans(), st.data())
def test_change_of_width(evaluate, bits, new_bits, is_signed, data):
    assume(bits != new_bits)
    a = data.draw(numbers(bits))
    op = "trunc" if new_bits < bits else "sext" if is_signed else "zext"
    expected = (signed(a, bits) if is_signed else a) % 2**new_bits
    assert evaluate(f"%r = {op} i{bits} %x0 to i{new_bits}", new_bits, (bits, a)) == expected


UNARY = {
    "ctpop": lambda a, n: bin(a).count("1"),
    "ctlz": lambda a, n: n - a.bit_length(),
    "cttz": lambda a, n: (a & -a).bit_length() - 1 if a else n,
    "abs": lambda a, n: abs(signed(a, n)),
    "bitreverse": lambda a, n: int(f"{a:0{n}b}"[::-1], 2),
    "bswap": lambda a, n: int.from_bytes(a.to_bytes(n // 8, "little"), "big"),
}


@pytest.mark.parametrize("name", UNARY)
@settings(max_examples=40)
@given(bits=WIDTHS, data=st.data())
def test_bit_intrinsics(evaluate, name, bits, data):
    bits = (bits // 16 + 1) * 16 if name == "bswap" else bits
    a, t = data.draw(numbers(bits)), f"i{bits}"
    flag = ", i1 false" if name in ("ctlz", "cttz", "abs") else ""
    assert evaluate(f"%r = call {t} @llvm.{name}.{t}({t} %x0{flag})", bits, (bits, a)) == UNARY[name](a, bits) % 2**bits


@given(WIDTHS.filter(lambda bits: bits > 1), st.booleans(), st.booleans(), st.data())
def test_funnel_shifts(evaluate, bits, left, is_constant, data):
    a, b, c = (data.draw(numbers(bits)) for _ in range(3))
    t, joined = f"i{bits}", a << bits | b
    body = f"%r = call {t} @llvm.fsh{'l' if left else 'r'}.{t}({t} %x0, {t} %x1, {t} {c if is_constant else '%x2'})"
    expected = joined << c % bits >> bits if left else joined >> c % bits
    assert evaluate(body, bits, (bits, a), (bits, b), (bits, c)) == expected % 2**bits


@settings(max_examples=200)
@given(WIDTHS, st.sampled_from("su"), st.sampled_from(["add", "sub", "mul"]), st.booleans(), st.data())
def test_overflow_flags(evaluate, bits, sign, op, through_memory, data):
    a, b, t = data.draw(numbers(bits)), data.draw(numbers(bits)), f"i{bits}"
    read = (lambda x: signed(x, bits)) if sign == "s" else int
    exact, pair = BINARY[op](read(a), read(b), 0, 0, bits), f"{{{t}, i1}}"
    body = f"%pair = call {pair} @llvm.{sign}{op}.with.overflow.{t}({t} %x0, {t} %x1)\n"
    if through_memory:
        body += f"%m = alloca {pair}\nstore {pair} %pair, ptr %m\n%again = load {pair}, ptr %m\n"
    body += f"%r = extractvalue {pair} {'%again' if through_memory else '%pair'}, 1"
    assert evaluate(body, 1, (bits, a), (bits, b)) == (exact != read(exact % 2**bits))


FLOATS = {32: ("float", np.float32, "<f"), 64: ("double", np.float64, "<d")}


def pattern(number, bits):
    return int.from_bytes(struct.pack(FLOATS[bits][2], number), "little")


def as_floats(bits, count):
    return "".join(f"%f{n} = bitcast i{bits} %x{n} to {FLOATS[bits][0]}\n" for n in range(count))


@settings(max_examples=200)
@given(st.sampled_from([32, 64]), st.sampled_from(["fadd", "fsub", "fmul", "fdiv", "frem"]), st.data())
def test_float_arithmetic(evaluate, bits, op, data):
    name, type_, _ = FLOATS[bits]
    a, b = (data.draw(st.floats(width=bits, allow_nan=False)) for _ in range(2))
    function = {"fadd": np.add, "fsub": np.subtract, "fmul": np.multiply, "fdiv": np.divide, "frem": np.fmod}[op]
    with np.errstate(all="ignore"):
        expected = -function(type_(a), type_(b))
    assume(not np.isnan(expected))
    body = f"{as_floats(bits, 2)}%y = {op} {name} %f0, %f1\n%z = fneg {name} %y\n%r = bitcast {name} %z to i{bits}"
    assert evaluate(body, bits, (bits, pattern(a, bits)), (bits, pattern(b, bits))) == pattern(expected, bits)


@given(st.sampled_from(["oeq", "one", "olt", "oge", "ueq", "une", "ule", "ugt"]), st.floats(), st.floats())
def test_float_comparisons(evaluate, predicate, a, b):
    is_unordered = math.isnan(a) or math.isnan(b)
    expected = predicate[0] == "u" if is_unordered else getattr(a, f"__{predicate[1:]}__")(b)
    body = f"{as_floats(64, 2)}%r = fcmp {predicate} double %f0, %f1"
    assert evaluate(body, 1, (64, pattern(a, 64)), (64, pattern(b, 64))) == expected


@settings(max_examples=200)
@given(WIDTHS, st.sampled_from("su"), st.sampled_from([32, 64]), st.data())
def test_integer_to_float(evaluate, bits, sign, float_bits, data):
    a, name = data.draw(numbers(bits)), FLOATS[float_bits][0]
    number = signed(a, bits) if sign == "s" else a
    unit = 2 ** max(abs(number).bit_length() - (24 if float_bits == 32 else 53), 0)
    with np.errstate(over="ignore"):
        expected = FLOATS[float_bits][1](float(round(Fraction(number, unit)) * unit))
    body = f"%y = {sign}itofp i{bits} %x0 to {name}\n%r = bitcast {name} %y to i{float_bits}"
    assert evaluate(body, float_bits, (bits, a)) == pattern(expected, float_bits)


@settings(max_examples=200)
@given(WIDTHS, st.sampled_from("su"), st.floats(-(2.0**140), 2.0**140))
def test_float_to_integer(evaluate, bits, sign, number):
    low, end = (-(2 ** (bits - 1)), 2 ** (bits - 1)) if sign == "s" else (0, 2**bits)
    body = f"{as_floats(64, 1)}%r = call i{bits} @llvm.fpto{sign}i.sat.i{bits}.f64(double %f0)"
    assert evaluate(body, bits, (64, pattern(number, 64))) == clamp(math.trunc(number), low, end - 1) % 2**bits
