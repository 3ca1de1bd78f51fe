/* Arithmetic that is always exact or correctly rounded: scaling, square roots, remainders and fma. */
#include "wide.h"

double ldexp(double x, int power) {
    if (!is_finite(x)) return x;
    return to_double(scaled(from_double(x), power < -4096 ? -4096 : power > 4096 ? 4096 : power));
}

double frexp(double x, int *power) {
    *power = 0;
    if (is_zero(x) || !is_finite(x)) return x;
    Wide a = from_double(x);
    *power = a.exponent;
    return to_double(scaled(a, -a.exponent));
}

double scalbn(double x, int power) { return ldexp(x, power); }
float ldexpf(float x, int power) { return (float)ldexp(x, power); }
float scalbnf(float x, int power) { return ldexpf(x, power); }
float frexpf(float x, int *power) { return (float)frexp(x, power); }

/* The bits of the square root of a positive number, in a format with `precision` bits after the point. */
INLINE uint64_t root_bits(uint64_t bits, int precision, int bias) {
    int biased = bits >> precision;
    uint64_t mantissa = (bits & ((1ULL << precision) - 1)) | (uint64_t)(biased != 0) << precision;
    int zeros = __builtin_clzll(mantissa) - (63 - precision), exponent = (biased ? biased : 1) - bias - zeros;
    mantissa <<= zeros + (exponent & 1); /* now from 1 to 4, with an even exponent */

    uint64_t t = mantissa << (60 - precision), y = inverse_root_estimate(t >> 30);
    uint64_t rough = (t >> 30) * y >> 31, close = rough << 30; /* scaled by 2^30 and 2^60 */
    if (precision > 23) close += ((int64_t)(t - rough * rough) >> 6) * (int64_t)y >> 26; /* a Newton step */

    /* r is at most one off. The true root is over r + 1/2 just when the residue is over r, and so on. */
    int64_t r = ((close >> (59 - precision)) + 1) >> 1;
    int64_t residue = (mantissa << precision) - (uint64_t)r * r;
    r += (residue > r) - (residue <= -r);
    return ((uint64_t)((exponent >> 1) + bias - 1) << precision) + r;
}

double sqrt(double x) {
    if (bits_of(x) - 1 < INFINITY_BITS - 1) return double_of(root_bits(bits_of(x), 52, 1023));
    return bits_of(x) > SIGN_BIT ? invalid(x) : x;
}

float sqrtf(float x) {
    uint32_t bits = bits_of_float(x);
    if (bits - 1 < (0xffU << 23) - 1) return float_of(root_bits(bits, 23, 127));
    return bits > 1U << 31 ? NAN : x;
}

/* x - n y by binary long division, where n is x / y rounded toward zero or else to nearest, ties to even. */
INLINE double residue_of(double x, double y, bool nearest) {
    if (!is_finite(x) || is_nan(y) || is_zero(y)) return invalid(is_nan(y) ? y : x);
    Wide a = from_double(x), b = from_double(y);
    if (is_infinite(y) || a.exponent < b.exponent - 1) return x;
    uint64_t rest = a.fraction.high >> 3, divisor = b.fraction.high >> 2;
    bool odd = false;
    for (int steps = a.exponent - b.exponent + 1; steps > 0; steps--) {
        odd = 2 * rest >= divisor;
        rest = 2 * rest - (odd ? divisor : 0);
    }
    bool overshoot = nearest && 2 * rest + odd > divisor;
    U128 size = {overshoot ? divisor - rest : rest, 0};
    return to_double(normalised(size, b.exponent + 2, a.negative ^ overshoot));
}

double fmod(double x, double y) { return residue_of(x, y, false); }
double remainder(double x, double y) { return residue_of(x, y, true); }
FLOAT_FORM_2(fmod)
FLOAT_FORM_2(remainder)

double fma(double x, double y, double z) {
    if (!is_finite(x) || !is_finite(y) || is_zero(x) || is_zero(y)) return x * y + z;
    if (!is_finite(z)) return z;
    return to_double(sum(multiply(from_double(x), from_double(y)), from_double(z), true));
}

float fmaf(float x, float y, float z) {
    if (!is_finite(x) || !is_finite(y) || is_zero(x) || is_zero(y)) return x * y + z;
    if (!is_finite(z)) return z;
    Wide total = sum(multiply(from_double(x), from_double(y)), from_double(z), true);
    /* Cut to 53 bits with a sticky last bit, so that only the conversion to float rounds. */
    total.fraction = shift_left(shift_right_sticky(total.fraction, 75), 75);
    return (float)to_double(total);
}
