/* Exponentials, logarithms and what is built from them: powers, hyperbolic functions and erf. */
#include "wide.h"

#define LN_2 ((Wide){{0xb17217f7d1cf79ab, 0xc9e3b39803f2f6af}, 0, false})
#define LOG2_E ((Wide){{0xb8aa3b295c17f0bb, 0xbe87fed0691d3e88}, 1, false})
#define LOG10_E ((Wide){{0xde5bd8a937287195, 0x355baaafad33dc32}, -1, false})
#define TWO_OVER_ROOT_PI ((Wide){{0x906eba8214db688d, 0x71d48a7f6bfec344}, 1, false})

/* Splits 2^t into 2^power * (1 + result). With r = (t - power) ln 2, the result is r (1 + r/2! + ...). */
INLINE Wide growth(Wide t, int *power) {
    t.exponent = t.exponent > 13 ? 13 : t.exponent; /* still far outside the range of a double */
    *power = to_int(t);
    Wide r = multiply(subtract(t, from_int(*power)), LN_2);
    return multiply(r, series(INVERSE_FACTORIALS + 1, 1, 19, r));
}

INLINE Wide wide_exp2(Wide t) {
    int power;
    Wide result = add(ONE, growth(t, &power));
    return scaled(result, power);
}

INLINE Wide wide_exp(Wide x) { return wide_exp2(multiply(x, LOG2_E)); }

INLINE Wide wide_expm1(Wide x) {
    int power;
    Wide g = growth(multiply(x, LOG2_E), &power);
    return power ? subtract(scaled(add(ONE, g), power), ONE) : g;
}

/* With a = m 2^power and m near 1, ln m = 2 atanh s = 2 s (1 + s^2/3 + ...) for s = (m - 1) / (m + 1). */
INLINE Wide wide_log(Wide a) {
    int power = a.exponent - (a.fraction.high < (uint64_t)(M_SQRT1_2 * 0x1p64));
    Wide m = scaled(a, -power), s = divide(subtract(m, ONE), add(m, ONE));
    Wide log_m = multiply(scaled(s, 1), series(INVERSE_ODDS, 1, 17, square(s)));
    return add(multiply(from_int(power), LN_2), log_m);
}

double exp(double x) { return is_nan(x) ? x : to_double(wide_exp(from_double(x))); }
double exp2(double x) { return is_nan(x) ? x : to_double(wide_exp2(from_double(x))); }
double expm1(double x) { return is_nan(x) || is_zero(x) ? x : to_double(wide_expm1(from_double(x))); }

INLINE bool has_finite_log(double x) { return bits_of(x) - 1 < INFINITY_BITS - 1; }
INLINE double special_log(double x) { return is_zero(x) ? -INFINITY : is_negative(x) ? invalid(x) : x; }

double log(double x) { return has_finite_log(x) ? to_double(wide_log(magnitude(x))) : special_log(x); }

double log2(double x) {
    return has_finite_log(x) ? to_double(multiply(wide_log(magnitude(x)), LOG2_E)) : special_log(x);
}

double log10(double x) {
    return has_finite_log(x) ? to_double(multiply(wide_log(magnitude(x)), LOG10_E)) : special_log(x);
}

double log1p(double x) {
    if (is_smaller(x, 0x1p-54)) return x;
    if (!is_smaller(x, is_negative(x) ? 1 : INFINITY)) return special_log(x + 1);
    return to_double(wide_log(add(ONE, from_double(x))));
}

/* Some results, such as 10^23, are exact ties. Dropping the noise after 76 bits lets them go to even. */
INLINE double to_double_with_ties(Wide a) {
    U128 kept = add128(shift_right(a.fraction, 1), (U128){0, 1ULL << 50});
    return to_double(normalised((U128){kept.high, kept.low & -(1ULL << 51)}, a.exponent + 1, a.negative));
}

INLINE Wide integer_power(Wide base, int n) {
    Wide result = ONE;
    for (int rest = n < 0 ? -n : n; rest; rest >>= 1, base = square(base))
        result = choose(rest & 1, multiply(result, base), result);
    return n < 0 ? divide(ONE, result) : result;
}

double pow(double x, double y) {
    if (is_zero(y) || bits_of(x) == bits_of(1)) return 1;
    if (is_nan(x) || is_nan(y)) return is_nan(x) ? x : y;
    Wide base = magnitude(x), power = from_double(y);
    int lowest_bit = power.exponent - 64 + __builtin_ctzll(power.fraction.high); /* y = odd * 2^lowest_bit */
    bool whole = lowest_bit >= 0, negative = is_negative(x) && lowest_bit == 0;
    if (is_zero(x) || is_infinite(x)) return with_sign(is_zero(x) == is_negative(y) ? INFINITY : 0, negative);
    if (is_negative(x) && !whole) return NAN;
    Wide size = whole && power.exponent <= 8 ? integer_power(base, to_int(power))
                                             : wide_exp(multiply(power, wide_log(base)));
    return to_double_with_ties(signed_as(size, negative));
}

double exp10(double x) { return pow(10, x); }

double cbrt(double x) {
    if (is_zero(x) || !is_finite(x)) return x;
    Wide third = normalised(INVERSE_ODDS[1], 1, false);
    return to_double(signed_as(wide_exp(multiply(wide_log(magnitude(x)), third)), is_negative(x)));
}

double hypot(double x, double y) {
    if (is_infinite(x) || is_infinite(y)) return INFINITY;
    if (is_nan(x) || is_nan(y)) return is_nan(x) ? x : y;
    return to_double_with_ties(root(add(square(from_double(x)), square(from_double(y)))));
}

/* The odd functions below are x (1 + c x^2 + ...) with |c| <= 1/3, which for such an x rounds to x. */
INLINE bool is_tiny(double x) { return is_smaller(x, 0x1p-27); }

double sinh(double x) {
    if (is_tiny(x) || is_nan(x)) return x;
    Wide e = wide_exp(magnitude(x));
    return to_double(signed_as(scaled(subtract(e, divide(ONE, e)), -1), is_negative(x)));
}

double cosh(double x) {
    if (is_nan(x)) return x;
    Wide e = wide_exp(magnitude(x));
    return to_double(scaled(add(e, divide(ONE, e)), -1));
}

double tanh(double x) {
    if (is_tiny(x) || is_nan(x)) return x;
    Wide g = wide_expm1(scaled(magnitude(x), 1));
    return to_double(signed_as(divide(g, add(g, scaled(ONE, 1))), is_negative(x)));
}

double asinh(double x) {
    if (is_tiny(x) || !is_finite(x)) return x;
    Wide a = magnitude(x);
    return to_double(signed_as(wide_log(add(a, root(add(square(a), ONE)))), is_negative(x)));
}

double acosh(double x) {
    if (is_negative(x) || is_smaller(x, 1)) return invalid(x);
    if (!is_finite(x)) return x;
    Wide a = magnitude(x);
    return to_double(wide_log(add(a, root(subtract(square(a), ONE)))));
}

double atanh(double x) {
    if (is_tiny(x)) return x;
    if (!is_smaller(x, 1)) return size_of(x) == size_of(1) ? with_sign(INFINITY, is_negative(x)) : invalid(x);
    Wide a = magnitude(x);
    return to_double(signed_as(scaled(wide_log(divide(add(ONE, a), subtract(ONE, a))), -1), is_negative(x)));
}

/* erf x = 2 / sqrt(pi) * x exp(-x^2) (1 + z/3 + z^2/(3*5) + ...) with z = 2 x^2. The sum is kept as a
 * fraction, so that there is one division. */
double erf(double x) {
    if (is_nan(x)) return x;
    if (!is_smaller(x, 6)) return with_sign(1, is_negative(x));
    Wide a = from_double(x), z = scaled(square(a), 1), term = ONE, numerator = ONE, denominator = ONE;
    for (int odd = 3; term.exponent > numerator.exponent - 80; odd += 2) {
        term = multiply(term, z);
        numerator = add(multiply(numerator, from_int(odd)), term);
        denominator = multiply(denominator, from_int(odd));
    }
    denominator = multiply(denominator, wide_exp(square(a)));
    return to_double(multiply(multiply(a, TWO_OVER_ROOT_PI), divide(numerator, denominator)));
}

FLOAT_FORM(exp)
FLOAT_FORM(exp2)
FLOAT_FORM(exp10)
FLOAT_FORM(expm1)
FLOAT_FORM(log)
FLOAT_FORM(log2)
FLOAT_FORM(log10)
FLOAT_FORM(log1p)
FLOAT_FORM_2(pow)
FLOAT_FORM(cbrt)
FLOAT_FORM_2(hypot)
FLOAT_FORM(sinh)
FLOAT_FORM(cosh)
FLOAT_FORM(tanh)
FLOAT_FORM(asinh)
FLOAT_FORM(acosh)
FLOAT_FORM(atanh)
FLOAT_FORM(erf)
