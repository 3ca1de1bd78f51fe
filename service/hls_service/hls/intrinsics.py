"""LLVM's arithmetic intrinsics, each written out in plain instructions.

An expansion takes the intrinsic's arguments, and returns its result or the fields of it.
"""

from collections.abc import Callable
from functools import partial, reduce

from hls_service.llvm import capi
from hls_service.llvm.builder import Value
from hls_service.llvm.ir import Op, Ordering, Predicate

Expansion = Callable[..., Value | tuple[Value, ...] | None]


def _sign_bit(x: Value) -> int:
    return 1 << (x.bits - 1)


def _is_negative(x: Value) -> Value:
    return x.compare(Predicate.SLT, 0)


def _repeated(run: int, bits: int) -> int:
    """A mask of `run` ones, then `run` zeros, and so on."""
    return sum(((1 << run) - 1) << start for start in range(0, bits, 2 * run))


def _powers_of_two(first: int, below: int) -> list[int]:
    return [1 << exponent for exponent in range(below.bit_length()) if first <= 1 << exponent < below]


def _padded(x: Value) -> Value:
    return x.resize(max(8, 1 << (x.bits - 1).bit_length()))


def _extreme(predicate: Predicate, x: Value, y: Value) -> Value:
    return x.compare(predicate, y).select(x, y)


def _three_way(greater: Predicate, x: Value, y: Value) -> Value:
    bits = Value(x.builder, x.builder.before).bits
    return x.compare(greater, y).resize(bits) - y.compare(greater, x).resize(bits)


def _funnel_shift(left: bool, high: Value, low: Value, amount: Value) -> Value:
    bits = high.bits
    if (constant := amount.constant) is not None:
        if constant % bits == 0:
            return high if left else low
        up = constant % bits if left else -constant % bits
        return high << up | low >> (bits - up)
    amount = amount & (bits - 1) if bits & (bits - 1) == 0 else amount.binary(Op.UREM, bits)
    rest = amount.like(bits - 1) - amount  # the other half moves in two steps, as its shift may be `bits`
    return high << amount | low >> 1 >> rest if left else high << 1 << rest | low >> amount


def _reverse(group: int, x: Value) -> Value:
    """Reverse the order of the groups of bits."""
    y = _padded(x)
    for run in _powers_of_two(group, y.bits):
        mask = _repeated(run, y.bits)
        y = (y & mask) << run | (y >> run) & mask
    return (y >> (y.bits - x.bits)).resize(x.bits)


def _count_ones(x: Value) -> Value:
    y = _padded(x)
    for run in _powers_of_two(1, y.bits):
        mask = _repeated(run, y.bits)
        y = (y & mask) + ((y >> run) & mask)
    return y.resize(x.bits)


def _leading_zeros(x: Value, _zero_is_poison: Value) -> Value:
    return _count_ones(~reduce(lambda y, run: y | y >> run, _powers_of_two(1, x.bits), x))


def _with_overflow(op: Op, signed: bool, x: Value, y: Value) -> tuple[Value, Value]:
    if op == Op.MUL:
        exact = x.resize(2 * x.bits, signed) * y.resize(2 * x.bits, signed)
        result = exact.resize(x.bits)
        return result, exact.compare(Predicate.NE, result.resize(exact.bits, signed))
    result = x.binary(op, y)
    if not signed:
        return result, result < x if op == Op.ADD else x < y
    return result, _is_negative((result ^ x) & (result ^ y if op == Op.ADD else x ^ y))


def _saturating(op: Op, signed: bool, x: Value, y: Value) -> Value:
    result, overflowed = _with_overflow(op, signed, x, y)
    if signed:
        return overflowed.select(x.binary(Op.ASHR, x.bits - 1) ^ (_sign_bit(x) - 1), result)
    return overflowed.select(x.like(-1 if op == Op.ADD else 0), result)


def _magnitude(x: Value) -> Value:
    return x.bit_pattern() & (_sign_bit(x) - 1)


def negate_float(x: Value) -> Value:
    return (x.bit_pattern() ^ _sign_bit(x)).cast(Op.BITCAST, x.type)


def _copy_sign(x: Value, sign: Value) -> Value:
    return (_magnitude(x) | sign.bit_pattern() & _sign_bit(x)).cast(Op.BITCAST, x.type)


def _is_in_class(x: Value, wanted: Value) -> Value:
    """The bits of `wanted`: two kinds of NaN, then from minus infinity up through the zeros to infinity."""
    normal = 1 << (23 if x.bits == 32 else 52)
    infinity, minus = _sign_bit(x) - normal, _sign_bit(x)
    nans = [(infinity + 1, infinity + normal // 2), (infinity + normal // 2, minus)]
    positive = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)]
    negative = [(minus + first, minus + end) for first, end in reversed(positive)]
    tests = [
        (_magnitude(x) if bit < len(nans) else x.bit_pattern()) - first < end - first
        for bit, (first, end) in enumerate(nans + negative + positive)
        if (wanted.constant or 0) >> bit & 1
    ]
    return reduce(Value.__or__, tests) if tests else x.builder.integer(1, 0)


def _saturating_conversion(signed: bool, x: Value) -> Value:
    result = x.cast(Op.FPTOSI if signed else Op.FPTOUI, capi.TypeOf(x.builder.before))
    low, end = (-_sign_bit(result), _sign_bit(result)) if signed else (0, 1 << result.bits)
    for ordering, edge, limit in ((Ordering.LESS, low, low), (Ordering.GREATER | Ordering.EQUAL, end, end - 1)):
        bound = x.builder.integer(result.bits + 2, edge).cast(Op.SITOFP, x.type)
        result = x.compare_floats(ordering, bound).select(result.like(limit), result)
    return x.compare_floats(Ordering.UNORDERED, x).select(result.like(0), result)


def call_math(name: str, x: Value, *others: Value) -> Value:
    """Call the float or double form of a routine of math.h."""
    returns_integer = name.startswith(("lr", "llr"))
    result_type = capi.TypeOf(x.builder.before) if returns_integer else x.type
    return x.builder.call(name + "f" * (x.bits == 32), result_type, [x, *others])


def _split_float(name: str, x: Value) -> tuple[Value, Value]:
    """For a routine that returns its second result through a pointer."""
    second_type = capi.StructGetTypeAtIndex(capi.TypeOf(x.builder.before), 1)
    second = x.builder.variable(second_type)
    return call_math(name, x, second), x.builder.load(second_type, second)


def _reduction(combine: Callable[[Value, Value], Value], *arguments: Value) -> Value:
    """Of a vector, after the start value that sums and products of floats have."""
    *start, vector = arguments
    return reduce(combine, [*start, *vector.elements()])


def _applying(op: Op) -> Callable[[Value, Value], Value]:
    return lambda x, y: x.binary(op, y)


_EXTREMES = {
    "smax": partial(_extreme, Predicate.SGT),
    "smin": partial(_extreme, Predicate.SLT),
    "umax": partial(_extreme, Predicate.UGT),
    "umin": partial(_extreme, Predicate.ULT),
}
_COMBINATIONS = {op.name.lower(): _applying(op) for op in (Op.ADD, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.FADD, Op.FMUL)}
_MATH = """acos asin atan atan2 ceil cos cosh exp exp10 exp2 floor fma ldexp llrint llround log log10 log2 lrint
    lround nearbyint pow rint round roundeven sin sinh sqrt tan tanh trunc"""
_SIGNS = {"s": True, "u": False}
_OPS = {"add": Op.ADD, "sub": Op.SUB, "mul": Op.MUL}

EXPANSIONS: dict[str, Expansion] = {
    **_EXTREMES,
    **{f"vector.reduce.{name}": partial(_reduction, op) for name, op in (_EXTREMES | _COMBINATIONS).items()},
    "scmp": partial(_three_way, Predicate.SGT),
    "ucmp": partial(_three_way, Predicate.UGT),
    "abs": lambda x, _minimum_is_poison: _is_negative(x).select(-x, x),
    "fshl": partial(_funnel_shift, True),
    "fshr": partial(_funnel_shift, False),
    "bswap": partial(_reverse, 8),
    "bitreverse": partial(_reverse, 1),
    "ctpop": _count_ones,
    "ctlz": _leading_zeros,
    "cttz": lambda x, _zero_is_poison: _count_ones(~x & (x - 1)),
    **{
        f"{letter}{name}.{form}": partial(expand, op, signed)
        for form, expand in (("with.overflow", _with_overflow), ("sat", _saturating))
        for letter, signed in _SIGNS.items()
        for name, op in _OPS.items()
    },
    **{f"fpto{letter}i.sat": partial(_saturating_conversion, signed) for letter, signed in _SIGNS.items()},
    "fabs": lambda x: _magnitude(x).cast(Op.BITCAST, x.type),
    "copysign": _copy_sign,
    "is.fpclass": _is_in_class,
    "fmuladd": lambda x, y, z: x.binary(Op.FMUL, y).binary(Op.FADD, z),
    **{name: partial(call_math, name) for name in _MATH.split()},
    **dict.fromkeys(("minnum", "minimumnum"), partial(call_math, "fmin")),
    **dict.fromkeys(("maxnum", "maximumnum"), partial(call_math, "fmax")),
    "powi": lambda x, power: call_math("pow", x, power.cast(Op.SITOFP, x.type)),
    "sincos": lambda x: (call_math("sin", x), call_math("cos", x)),
    "frexp": partial(_split_float, "frexp"),
    "modf": partial(_split_float, "modf"),
    # Hints to the optimiser.
    **dict.fromkeys(
        ("expect", "expect.with.probability", "threadlocal.address", "launder.invariant.group", "ptr.annotation"),
        lambda x, *_: x,
    ),
    **dict.fromkeys(
        ("assume", "donothing", "experimental.noalias.scope.decl", "prefetch", "sideeffect", "var.annotation"),
        lambda *_: None,
    ),
    "is.constant": lambda x: x.builder.integer(1, 0),
    "objectsize": lambda x, least, *_: Value(x.builder, x.builder.before).like(0 if least.constant else -1),
}
