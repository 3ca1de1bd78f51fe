"""The C runtime, built for the host and compared with the host's libraries, and the headers."""

import ctypes
import itertools
import math
import random
import re
import struct
import subprocess
from ctypes import c_char_p, c_double, c_float, c_int, c_long, c_longdouble, c_size_t, c_void_p
from pathlib import Path

import pytest

HLS = Path(__file__).parents[1] / "service" / "hls_service" / "hls"
INCLUDE = HLS / "include"
SOURCES = sorted(path for path in (HLS / "runtime").glob("*.c") if path.name != "memory.c")
HEADERS = sorted(
    str(path.relative_to(INCLUDE)) for path in INCLUDE.rglob("*") if path.is_file() and path.parent.name != "bits"
)
CLANG = ["clang-19", "-ffp-contract=off", "-fno-math-errno", "-nostdlibinc", "-Wall", "-Werror", f"-I{INCLUDE}"]
TARGET = ["--target=i386-unknown-linux-gnu", "-march=pentium4", "-mfpmath=sse", "-mlong-double-64"]
RUNTIME = ["-O2", "-ffreestanding", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops"]
CXX = ["-xc++", "-std=gnu++17", "-fno-exceptions", "-fno-rtti"]

LIBC = ctypes.CDLL("libc.so.6")
LIBM = ctypes.CDLL("libm.so.6")

SIZES = [0.0, 5e-324, 1e-310, 2.0**-1022, 1e-200, 1e-45, 1e-40, 2.0**-54, 2.0**-27, 0.1, 0.25, 0.5, 1.0]
SIZES += [math.nextafter(0.5, 0), math.nextafter(1, 0), math.nextafter(1, 2), 1.5, 2.0, 2.5, 3.0, 8.0, 10.0]
SIZES += [math.pi / 4, math.pi / 2, math.pi, 27.0, 709.7, 710.0, 745.0, 746.0, 1000.0, 1074.0, 2.0**23 - 0.5]
SIZES += [2.0**52 - 0.5, 2.0**53 - 1, 2.0**53, 1e22, 3e38, 1e200, 1.7976931348623157e308, math.inf]
EDGES = [math.nan, *SIZES, *(-size for size in SIZES)]

EXACT = {
    1: "sqrt fabs floor ceil trunc round roundeven rint nearbyint",
    2: "copysign fmod remainder fmin fmax fdim",
    3: "fma",
}
# The interval from which each argument is drawn, besides the edge values and numbers of any size.
ROUNDED = {
    **dict.fromkeys(["exp", "exp2", "exp10", "expm1", "sinh", "cosh"], ((-40, 40),)),
    **dict.fromkeys(["log", "log2", "log10", "log1p", "acosh", "cbrt"], ((0, 10),)),
    **dict.fromkeys(["sin", "cos", "tan", "atan", "tanh", "asinh", "erf"], ((-7, 7),)),
    **dict.fromkeys(["asin", "acos", "atanh"], ((-1, 1),)),
    **dict.fromkeys(["atan2", "hypot"], ((-5, 5), (-5, 5))),
    "pow": ((0, 10), (-300, 300)),
}


def clang(*arguments, source=None, cwd=None):
    command = [*CLANG, *map(str, arguments)]
    result = subprocess.run(command, input=source, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    """The runtime as a library that links to nothing else, so every routine found in it is ours."""
    path = tmp_path_factory.mktemp("runtime") / "runtime.so"
    clang(*RUNTIME, "-shared", "-fPIC", "-nostdlib", "-Wl,-Bsymbolic,-z,defs", *SOURCES, "-o", path)
    return ctypes.CDLL(str(path))


def routine(library, name, result, *arguments):
    return ctypes.CFUNCTYPE(result, *arguments)((name, library))


def same(a, b):
    return repr(a) == repr(b)  # tells -0.0 from 0.0, and takes all NaNs as equal


def any_size(rng):
    if rng.random() < 0.5:
        return struct.unpack("d", rng.randbytes(8))[0]
    return math.ldexp(rng.uniform(-1, 1), rng.randint(-60, 60))


def mixed(rng):
    return rng.choice([any_size(rng), rng.uniform(-9, 9), rng.randint(-40, 40) / 4, rng.choice(EDGES)])


@pytest.mark.parametrize(("real", "suffix"), [(c_double, ""), (c_float, "f")])
@pytest.mark.parametrize(("name", "arity"), [(name, n) for n in EXACT for name in EXACT[n].split()])
def test_exact_routines_equal_the_hosts(ours, name, arity, real, suffix):
    mine, host = (routine(library, name + suffix, real, *[real] * arity) for library in (ours, LIBM))
    rng = random.Random(name)
    cases = [[mixed(rng) for _ in range(arity)] for _ in range(3000)]
    if arity < 3:
        cases += itertools.product(EDGES, repeat=arity)
    else:
        cases += [(x, y, -x * y) for x, y, _ in cases]
    for case in cases:
        if name in ("fmin", "fmax") and not any(real(x).value for x in case):
            continue  # C lets either zero win
        if name in ("fmin", "fmax") and any(map(math.isnan, case)):
            case = [math.nan if math.isnan(x) else x for x in case]  # and leaves signalling NaNs open
        assert same(mine(*case), host(*case)), case


def test_fma_rounds_once(ours):
    fma, fmaf = routine(ours, "fma", *[c_double] * 4), routine(ours, "fmaf", *[c_float] * 4)
    assert fma(3, 2**52 + 1, -1e-300) == 3 * 2**52 + 2
    assert fma(3, 2**52 + 1, 0) == 3 * 2**52 + 4
    assert fmaf(3, 2**23 + 1, -1e-30) == 3 * 2**23 + 2


@pytest.mark.parametrize(("real", "suffix"), [(c_double, ""), (c_float, "f")])
def test_routines_with_integer_or_second_results(ours, real, suffix):
    def results(library, x, power):
        for name in ("ldexp", "scalbn"):
            yield routine(library, name + suffix, real, real, c_int)(x, power)
        for name, second in (("frexp", c_int()), ("modf", real())):
            yield routine(library, name + suffix, real, real, c_void_p)(x, ctypes.byref(second)), second.value
        for name in ("lround", "llround", "lrint", "llrint") if abs(x) < 2**62 else ():
            yield routine(library, name + suffix, c_long, real)(x)

    rng = random.Random(1)
    for x in EDGES + [mixed(rng) for _ in range(600)]:
        power = rng.choice([rng.randint(-160, 160), rng.randint(-1100, 1100), -1074, 2**31 - 1, -(2**31)])
        assert same(list(results(ours, x, power)), list(results(LIBM, x, power))), (x, power)


@pytest.mark.parametrize("name", ROUNDED)
def test_transcendental_routines_round_correctly(ours, name):
    """The reference is the host's long double routine, which itself rounds wrongly now and then."""
    arity = len(ROUNDED[name])
    mine = routine(ours, name, *[c_double] * (arity + 1))
    mine_float = routine(ours, name + "f", *[c_float] * (arity + 1))
    host = routine(LIBM, name + "l", *[c_longdouble] * (arity + 1))
    rng = random.Random(name)
    cases = list(itertools.product(EDGES, repeat=arity))
    cases += [[rng.uniform(*interval) for interval in ROUNDED[name]] for _ in range(3000)]
    cases += [[any_size(rng) for _ in range(arity)] for _ in range(2000)]
    differences = 0
    for case in cases:
        got, wanted = mine(*case), host(*case)
        if not same(got, wanted):
            assert got != wanted and abs(got - wanted) <= math.ulp(wanted) < math.inf, case
            differences += 1
    assert differences <= len(cases) * 0.002
    for case in cases[::10]:
        assert same(mine_float(*case), c_float(mine(*(c_float(x).value for x in case))).value), case


def test_exact_cases_are_exact(ours):
    power, hypot = (routine(ours, name, *[c_double] * 3) for name in ("pow", "hypot"))
    cbrt, log2, log10, exp2, exp10 = (
        routine(ours, name, c_double, c_double) for name in ("cbrt", "log2", "log10", "exp2", "exp10")
    )
    for n in range(1, 40):
        assert [power(-n, k) for k in range(40)] == [float((-n) ** k) for k in range(40)]
        assert [power(n * n, k + 0.5) for k in range(20)] == [float(n ** (2 * k + 1)) for k in range(20)]
        assert (cbrt(-(n**3)), hypot(3 * n, 4 * n)) == (-n, 5 * n)
        assert (exp10(n), log10(10**n)) == (float(10**n), n)
    for n in range(-1074, 1024):
        assert (exp2(n), power(2, n), log2(2.0**n)) == (2.0**n, 2.0**n, n)


def test_character_classes(ours):
    for name in re.findall(r"int (\w+)\(int\)", (INCLUDE / "ctype.h").read_text()):
        meaning = bool if name.startswith("is") else int
        for c in range(-1, 256):
            wanted = meaning(LIBC[name](c)) if c < 128 else 0 if meaning is bool else c  # in any host locale
            assert meaning(ours[name](c)) == wanted, (name, c)


# The result and the arguments: a and b are strings, o points into a, c is a character and n a length.
# A result is a pointer, a size, an order or nothing.
STRING_ROUTINES = """
    memcpy:p:abn memmove:p:aon memmove:p:oan memset:p:acn bzero:-:an memcmp:<:abn bcmp:<:abn memchr:p:acn
    memrchr:p:acn strlen:n:a strnlen:n:an strcmp:<:ab strncmp:<:abn strcasecmp:<:ab strncasecmp:<:abn
    strcpy:p:ab stpcpy:p:ab strncpy:p:abn strcat:p:ab strncat:p:abn strchr:p:ac strrchr:p:ac strstr:p:ab
    strspn:n:ab strcspn:n:ab strpbrk:p:ab strtok:p:ab
"""


@pytest.mark.parametrize("signature", STRING_ROUTINES.split())
def test_string_routines_equal_the_hosts(ours, signature):
    name, result, arguments = signature.split(":")
    returns = {"p": c_void_p, "n": c_size_t, "<": c_int, "-": None}[result]
    mine, host = (routine(library, name, returns, *[c_size_t] * len(arguments)) for library in (ours, LIBC))
    rng = random.Random(signature)
    a, b = ctypes.create_string_buffer(32), ctypes.create_string_buffer(32)
    for _ in range(500):
        texts = [bytes(rng.choices(b"aabA\x80", k=rng.randint(0, limit))) for limit in (8, 4)]
        values = {"a": ctypes.addressof(a), "b": ctypes.addressof(b), "o": ctypes.addressof(a) + 2}
        values |= {"c": rng.choice([*b"abz\x80\0", 256 + ord("a")]), "n": rng.randint(0, 10)}
        outcomes = []
        for function in (mine, host):
            a.raw, b.raw = ((text + b"\0").ljust(32, b"#") for text in texts)
            value = function(*(values[letter] for letter in arguments))
            outcomes.append(((value > 0) - (value < 0) if result == "<" else value, a.raw))
        assert outcomes[0] == outcomes[1], (texts, values)


def test_integer_routines(ours):
    class Division(ctypes.Structure):
        _fields_ = (("quot", c_int), ("rem", c_int))

    division = routine(ours, "div", Division, c_int, c_int)(-7, 2)
    assert (division.quot, division.rem) == (-3, -1)
    assert (ours.abs(-5), ours.abs(5), ours.wcslen("four")) == (5, 5, 4)
    assert [routine(ours, name, c_long, c_long)(-(2**40)) for name in ("labs", "llabs")] == [2**40] * 2
    for text in (b"", b"x1", b" \t\n42", b"-17z", b"+8", b"- 3", b"--3", b"007", b"-2147483648"):
        for name, result in (("atoi", c_int), ("atol", c_long), ("atoll", c_long)):
            assert routine(ours, name, result, c_char_p)(text) == routine(LIBC, name, result, c_char_p)(text)


def test_rand_gives_the_hosts_sequence(ours):
    LIBC.srand(1)
    assert [ours.rand() for _ in range(100)] == [LIBC.rand() for _ in range(100)]
    for seed in (0, 1, 42, 2**31 - 1, 2**31, 2**31 + 1, 3_000_000_000, 2**32 - 1):
        for library in (ours, LIBC):
            library.srand(ctypes.c_uint(seed))
        assert [ours.rand() for _ in range(100)] == [LIBC.rand() for _ in range(100)], seed


def test_runtime_compiles_to_plain_self_contained_ir(tmp_path):
    clang(*TARGET, *RUNTIME, "-S", "-emit-llvm", *SOURCES, cwd=tmp_path)
    ir = "".join(path.read_text() for path in tmp_path.glob("*.ll"))
    bodies = dict(re.findall(r"^define [^@]*@(\w+)(.*?)^}", ir, re.M | re.S))
    called = set(re.findall(r"^declare [^@]*@(\w+)\(", ir, re.M))
    declared = subprocess.check_output([*CLANG, "-E", "-P", INCLUDE / "math.h"], text=True)
    assert called | set(re.findall(r"\b([a-z]\w*)\(", declared)) <= set(bodies)
    assert not re.search(r" i128\b|<\d+ x |x86_fp80|@llvm\.mem", ir)
    for name, body in bodies.items():
        assert f"@{name}(" not in body
        assert not re.search(rf"@llvm\.({name}|{name.removesuffix('f')})\.f", body), name


@pytest.mark.parametrize("language", [["-xc", "-std=c89"], ["-xc", "-std=c23"], CXX], ids=["c89", "c23", "c++"])
def test_each_header_compiles_alone(tmp_path, language):
    headers = [header for header in HEADERS if header.endswith(".h") or language is CXX]
    for number, header in enumerate(headers):
        (tmp_path / f"{number}.c").write_text(f"#include <{header}>\n" * 2)
    clang(*TARGET, *language, "-fsyntax-only", *tmp_path.iterdir())


def test_integer_formats_match_their_types():
    lines = ["#include <inttypes.h>", "#include <stdio.h>", "void f(void) {"]
    for macro, letter, kind in re.findall(r"#define (PRI(.)(\w+))", (INCLUDE / "inttypes.h").read_text()):
        name = "int" + ("_" if kind[0] in "LF" else "") + kind.lower()
        lines.append(f'printf("%" {macro}, ({"" if letter in "di" else "u"}{name}_t)1);')
    clang(*TARGET, "-xc", "-fsyntax-only", "-", source="\n".join([*lines, "}"]))


CXX_CHECKS = """
using namespace std;
static_assert(__is_same(decltype(sqrt(1.0f)), float) && __is_same(decltype(sqrt(1)), double));
static_assert(__is_same(decltype(pow(1.0f, 2)), double) && __is_same(decltype(::pow(1.0f, 2.0f)), float));
static_assert(__is_same(decltype(lround(1.0f)), long) && __is_same(decltype(abs(short())), int));
static_assert(::abs(-1.5) == 1.5 && std::abs(-5LL) == 5 && isnan(NAN) && !isinf(1) && isfinite(1.0f));
static_assert(numeric_limits<int8_t>::min() == -128 && numeric_limits<uint64_t>::max() == UINT64_MAX);
static_assert(numeric_limits<long long>::min() == LLONG_MIN && numeric_limits<float>::lowest() == -FLT_MAX);
static_assert(min(1, 2) == 1 && max({1, 3, 2}) == 3 && clamp(9, 0, 5) == 5);
static_assert(make_pair(1, 2) < make_pair(1, 3));
constexpr bool arrays_work() {
    array<int, 3> a = {1, 2, 3}, b{};
    int c[3] = {};
    reverse(a.begin(), a.end());
    copy(a.begin(), a.end(), begin(c));
    b.fill(7);
    swap(a, b);
    auto [first, second] = pair(c[0], a.at(2));
    return first == 3 && second == 7 && b == array{3, 2, 1};
}
static_assert(arrays_work());
"""


@pytest.mark.parametrize("order", [1, -1])
def test_cxx_library(order):
    includes = "".join(f"#include <{header}>\n" for header in HEADERS[::order])
    clang(*TARGET, *CXX, "-fsyntax-only", "-", source=includes + CXX_CHECKS)
