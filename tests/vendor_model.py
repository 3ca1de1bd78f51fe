"""ap_int and ap_fixed in Python's exact arithmetic, and random C++ cases with the results that they should have."""

import math
import operator
import struct
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

HALF = Fraction(1, 2)
ROUNDING = {
    "AP_RND": lambda x: math.floor(x + HALF),
    "AP_RND_ZERO": lambda x: math.ceil(x - HALF) if x > 0 else math.floor(x + HALF),
    "AP_RND_MIN_INF": lambda x: math.ceil(x - HALF),
    "AP_RND_INF": lambda x: math.floor(x + HALF) if x > 0 else math.ceil(x - HALF),
    "AP_RND_CONV": round,
    "AP_TRN": math.floor,
    "AP_TRN_ZERO": math.trunc,
}
OVERFLOW = ["AP_SAT", "AP_SAT_ZERO", "AP_SAT_SYM", "AP_WRAP", "AP_WRAP_SM"]


class Format(NamedTuple):
    """A fixed-point type, or an integer one if `fraction` is None."""

    width: int
    signed: bool
    fraction: int | None = None
    rounding: str = "AP_TRN"
    overflow: str = "AP_WRAP"
    saturated: int = 0
    builtin: str = ""

    def __str__(self):
        sign = "" if self.signed else "u"
        if self.fraction is None:
            return self.builtin or f"ap_{sign}int<{self.width}>"
        return f"ap_{sign}fixed<{self.width}, {self.whole}, {self.rounding}, {self.overflow}, {self.saturated}>"

    @property
    def whole(self):
        return self.width - (self.fraction or 0)

    @property
    def unit(self):
        return Fraction(2) ** -(self.fraction or 0)

    def bits(self, value):
        return int(value / self.unit) % 2**self.width

    def value(self, bits):
        bits %= 2**self.width
        return (bits - (self.signed and bits >> (self.width - 1) << self.width)) * self.unit

    def fit(self, value):
        n = (math.trunc if self.fraction is None else ROUNDING[self.rounding])(Fraction(value) / self.unit)
        most = 2 ** (self.width - self.signed) - 1
        least = -most - (self.overflow != "AP_SAT_SYM") if self.signed else 0
        if least <= n <= most:
            return n * self.unit
        if self.overflow.startswith("AP_SAT"):
            return 0 if self.overflow == "AP_SAT_ZERO" else max(least, min(n, most)) * self.unit
        free = self.width - self.saturated
        limit = least if self.signed and n < 0 else most
        if self.overflow == "AP_WRAP_SM":
            differs = (n ^ limit) >> free if self.saturated else n >> self.width ^ n >> (self.width - 1)
            n = ~n if differs & 1 else n
        return self.value((limit >> free << free) + n % 2**free)

    def draw(self, random):
        edge = 2 ** random.choice([0, self.width - 1, random.randrange(self.width)])
        some = random.getrandbits(random.randint(1, self.width))
        return self.value(
            random.choice([edge, edge - 1, -edge, some, -some, some * edge, *[random.getrandbits(self.width)] * 2])
        )

    def memory(self, value):
        size = next((n for n in (1, 2, 4) if self.width <= 8 * n), (self.width + 63) // 64 * 8)
        return int(value / self.unit).to_bytes(size, "little", signed=self.signed)

    def shown(self, value):
        return f"{self.width} {self.whole} {self.signed:d} {self.memory(value).hex()}"


class Real(NamedTuple):
    name: str
    code: str
    digits: int
    near: Format = Format(8, True)

    def __str__(self):
        return self.name

    def fit(self, value):
        if not value:
            return value
        exponent = abs(value.numerator).bit_length() - value.denominator.bit_length() + 1
        unit = Fraction(2) ** (exponent - self.digits)
        return round(value / unit) * unit

    def draw(self, random):
        around = self.near._replace(width=self.near.width + 5, signed=True, fraction=(self.near.fraction or 0) + 2)
        far = Fraction(random.uniform(-1, 1)) * Fraction(2) ** random.randint(-90, 90)
        value = random.choice([around.draw(random), around.draw(random), far])
        return self.fit(value if 2**-100 < abs(value) < 2**100 else Fraction(0))

    def memory(self, value):
        return struct.pack(self.code, value)

    def shown(self, value):
        return self.memory(value).hex()


class Between(NamedTuple):
    """An int from `low` to `high`."""

    low: int
    high: int

    def __str__(self):
        return "int"

    def draw(self, random):
        return random.randint(self.low, self.high)

    def memory(self, value):
        return INT.memory(value)


BIT, INT = Format(1, False), Format(32, True, builtin="int")
BUILTINS = [INT, Format(32, False, builtin="unsigned"), Format(8, True, builtin="signed char")]
BUILTINS += [Format(16, False, builtin="unsigned short"), Format(64, True, builtin="long long")]
REALS = [Real("float", "<f", 24), Real("double", "<d", 53)]


class Case(NamedTuple):
    """C++ statements on the operands a, b, c and d, and the (type, value) pairs that they should show."""

    operands: list
    code: str
    expect: Callable
    allows: Callable = lambda *values: True


def any_width(random):
    edge = random.choice([1, 2, 8, 16, 31, 32, 33, 63, 64, 65, 128, 129])
    return random.choice([edge, random.randint(1, 12), random.randint(1, 64), random.randint(1, 150)])


def any_integer(random):
    return Format(any_width(random), random.random() < 0.5)


def any_fixed(random, rounding=None, overflow=None, width=None):
    width = width or any_width(random)
    rounding, overflow = rounding or random.choice(list(ROUNDING)), overflow or random.choice(OVERFLOW)
    saturated = random.choice([0, 1, random.randint(0, width)]) if "WRAP" in overflow else 0
    signed = overflow == "AP_WRAP_SM" or random.random() < 0.6
    return Format(width, signed, random.randint(-3, width + 3), rounding, overflow, saturated)


def result_type(op, a, b):
    """The tables of UG1399."""
    signed, fa, fb = a.signed or b.signed, a.fraction or 0, b.fraction or 0
    if op == "*":
        width, fraction = a.width + b.width, fa + fb
    elif op == "/":
        width, fraction = a.width + max(fb, 0) + b.signed, fa + max(fb, 0) - fb
    elif op == "%":
        return Format(min(a.width, b.width + (a.signed > b.signed)), a.signed)
    else:
        fraction = max(fa, fb)
        width = fraction + max(a.whole + (signed > a.signed), b.whole + (signed > b.signed)) + (op in "+-")
    return Format(width, signed or op == "-", None if a.fraction is None and b.fraction is None else fraction)


def compute(op, result, x, y):
    if op in "&|^":
        on_bits = {"&": operator.and_, "|": operator.or_, "^": operator.xor}[op]
        return on_bits(int(x / result.unit), int(y / result.unit)) * result.unit
    if op == "/":
        return math.trunc(x / y / result.unit) * result.unit
    return x - y * math.trunc(x / y) if op == "%" else {"+": x + y, "-": x - y, "*": x * y}[op]


def arithmetic(random, a=None, b=None):
    a = a or random.choice([any_integer, any_fixed])(random)
    b = b or random.choice([any_integer(random), any_fixed(random), random.choice(BUILTINS)])
    ops = "+-*/&|^" + "%" * (a.fraction is None and b.fraction is None)
    taken = Format(max(b.whole, 1), b.signed) if a.fraction is None and b.fraction is not None else b
    compound = random.choice(ops if taken == b else ops.replace("/", ""))

    def expect(x, y):
        for op in ops:
            yield result_type(op, a, b), compute(op, result_type(op, a, b), x, y)
            yield result_type(op, b, a), compute(op, result_type(op, b, a), y, x)
        yield a, a.fit(compute(compound, result_type(compound, a, taken), x, math.trunc(y) if taken != b else y))

    code = "".join(f"show(a {op} b); show(b {op} a); " for op in ops) + f"show(a {compound}= b);"
    return Case([a, b], code, expect, lambda x, y: x and y)


def comparison(random):
    a = random.choice([any_integer, any_fixed])(random)
    b = random.choice([any_integer(random), any_fixed(random), random.choice(BUILTINS), a])
    unsigned, other = (b, a) if a.signed else (a, b)
    as_in_c = a.fraction is b.fraction is None and not unsigned.signed and unsigned.width >= max(other.width, 32)

    def expect(x, y):
        x, y = (unsigned.fit(x), unsigned.fit(y)) if as_in_c else (x, y)
        return [(BIT, holds) for holds in (x == y, x != y, x < y, x <= y, y < x, y <= x)]

    tests = ["a == b", "a != b", "a < b", "a <= b", "a > b", "b <= a"]
    return Case([a, b], "".join(f"show(ap_uint<1>({test})); " for test in tests), expect)


def conversion(random, rounding=None, overflow=None):
    """From a type that has more bits at both ends, from any other, and from a float."""
    to = any_fixed(random, rounding, overflow, random.choice([random.randint(1, 8), None]))
    wider = Format(to.width + random.randint(3, 5), random.random() < 0.8, to.fraction + random.randint(1, 3))
    other = random.choice([any_integer(random), any_fixed(random), random.choice(BUILTINS)])
    code = f"using To = {to}; show(To(a)); show(To(b)); show(To(c));"
    return Case([wider, other, random.choice(REALS)._replace(near=to)], code, lambda *xs: [(to, to.fit(x)) for x in xs])


def to_builtin(random):
    a, to, real = any_fixed(random), any_integer(random), random.choice(REALS)

    def expect(x, y):
        yield from [(to, to.fit(x)), (to, to.fit(y)), (INT, INT.fit(x)), (BIT, x != 0)]
        yield from [(each, each.fit(x)) for each in REALS]
        yield REALS[1], REALS[1].fit(to.fit(x))

    code = f"{to} n = a; show(n); show({to}(b)); show(ap_int<32>(a.to_int())); show(ap_uint<1>(bool(a)));"
    code += "show(a.to_float()); show(double(a)); show(n.to_double());"
    return Case([a, real._replace(near=to)], code, expect, lambda x, y: not x or 2**-120 < abs(x) < 2**120)


def unary(random):
    a = random.choice([any_integer, any_fixed])(random)

    def expect(x, n):
        yield a._replace(width=max(a.width, 1 + (a.signed and a.fraction is None)) + 1, signed=True), -x
        yield a, a.value(~a.bits(x))
        yield from [(a, a.value(math.floor(x / a.unit * Fraction(2) ** by))) for by in (n, -n, abs(n), -abs(n))]
        yield from [(a, x), (a, a.fit(x + 1)), (a, a.fit(a.fit(x + 1) - 1))]

    code = "show(-a); show(~a); show(a << b); show(a >> ap_int<12>(b)); show(a << ap_uint<70>(abs(b)));"
    code += "show(a >> unsigned(abs(b))); show(a++); show(a); show(--a);"
    return Case([a, Between(-a.width - 3, a.width + 3)], code, expect)


def slices(random):
    a, b = random.choice([any_integer, any_fixed])(random), any_integer(random)

    def expect(x, y, high, low):
        places = range(low, high + 1) if high >= low else range(low, high - 1, -1)
        bits = a.bits(x)
        yield Format(a.width, False), sum((bits >> place & 1) << i for i, place in enumerate(places))
        yield BIT, bits >> high & 1
        for i, place in enumerate(places):
            bits = bits & ~(1 << place) | (int(y) >> i & 1) << place
        yield a, a.value(bits)
        yield a, a.value(bits ^ 1 << low)

    code = f"show(ap_uint<{a.width}>(a(c, d))); show(ap_uint<1>(a[c]));"
    code += "a.range(c, d) = b; show(a); a[d] = !a[d]; show(a);"
    return Case([a, b, *[Between(0, a.width - 1)] * 2], code, expect)


def concatenation(random):
    a, b = any_integer(random), any_integer(random)
    both = Format(a.width + b.width, False)

    def expect(x, y, z, high):
        yield both, a.bits(x) << b.width | b.bits(y)
        yield both, a.bits(x) << (high + 1) | b.bits(y) % 2 ** (high + 1)
        yield from [(a, a.value(int(z) >> b.width)), (b, b.value(int(z)))]

    code = f"show({both}(a.concat(b))); show({both}((a, b(d, 0)))); (a, b) = c; show(a); show(b);"
    return Case([a, b, both, Between(0, b.width - 1)], code, expect)


def bit_methods(random):
    a = any_integer(random)

    def expect(x, by):
        row = f"{a.bits(x):0{a.width}b}"
        yield from [(BIT, "0" not in row), (BIT, "1" in row), (BIT, row.count("1") % 2)]
        yield INT, a.width - len(row.lstrip("0"))
        yield from [(a, a.value(int(changed, 2))) for changed in (row[by:] + row[:by], row, row[::-1])]

    code = "".join(f"show(ap_uint<1>(a.{name}_reduce())); " for name in ("and", "or", "xor"))
    code += "show(ap_int<32>(a.countLeadingZeros())); show(a.lrotate(b)); show(a.rrotate(b)); show(a.reverse());"
    return Case([a, Between(0, a.width)], code, expect)


def numerals(random):
    """Read at run time, and by the compiler."""
    to = random.choice([any_integer, any_fixed, any_fixed])(random)
    code, values = f"using To = {to};", []
    for radix, prefix, letter in [(2, "0b", "p"), (8, "0o", "p"), (10, "", "e"), (16, "0x", "p")]:
        whole, fraction = ("".join(random.choices("0123456789aBcDeF"[:radix], k=random.randint(1, 9))) for _ in "wf")
        sign, exponent = random.choice(["", "-"]), random.randint(-12, 12)
        scale = Fraction(10 if radix == 10 else 2) ** exponent / radix ** len(fraction)
        values += [int(sign + whole, radix), int(sign + whole + fraction, radix) * scale]
        code += f'show(To("{sign}{whole}", {radix}));'
        code += f'{{ constexpr To x = "{sign}{prefix}{whole}.{fraction}{letter}{exponent}"; show(x); }}'
    return Case([], code, lambda: [(to, to.fit(value)) for value in values])


FAMILIES = [arithmetic, comparison, conversion, to_builtin, unary, slices, concatenation, bit_methods, numerals]

PRELUDE = """
#include <ap_fixed.h>
const char *volatile input;
template <class T> T take() { T x; memcpy(&x, input, sizeof x); input += sizeof x; return x; }
void dump(const void *memory, int size) {
    for (int i = 0; i < size; ++i) printf("%02x", ((const unsigned char *)memory)[i]);
    puts("");
}
void show(float x) { dump(&x, 4); }
void show(double x) { dump(&x, 8); }
template <int W, bool S> void show(const ap_int_base<W, S> &x) { printf("%d %d %d ", W, W, S); dump(&x, sizeof x); }
template <int W, int I, bool S, ap_q_mode Q, ap_o_mode O, int N> void show(const ap_fixed_base<W, I, S, Q, O, N> &x) {
    printf("%d %d %d ", W, I, S);
    dump(&x, sizeof x);
}
"""


def program(cases, random, rounds):
    """Returns the source of a program that runs each case on random values, and (line, its origin) for its output."""
    source, calls, lines = PRELUDE, "", []
    for number, case in enumerate(cases):
        drawn = [[each.draw(random) for each in case.operands] for _ in range(4 * rounds if case.operands else 1)]
        drawn = [values for values in drawn if case.allows(*values)][:rounds]
        memory = b"".join(each.memory(x) for values in drawn for each, x in zip(case.operands, values, strict=True))
        operands = "".join(f"auto {name} = take<{each}>(); " for name, each in zip("abcd", case.operands, strict=False))
        source += f"void case{number}() {{ {operands}{case.code} }}\n"
        literal = "".join(f"\\x{byte:02x}" for byte in memory)
        calls += f'input = "{literal}";\nfor (int i = 0; i < {len(drawn)}; ++i) case{number}();\n'
        for values in drawn:
            for n, (each, value) in enumerate(case.expect(*values)):
                lines.append((each.shown(value), f"result {n} of {operands}{case.code} on {[*map(str, values)]}"))
    return f"{source}int main() {{\n{calls}}}\n", lines
