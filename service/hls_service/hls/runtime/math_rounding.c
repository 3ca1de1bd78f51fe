/* Math routines that only rearrange bits: signs, rounding to integers, and minimum and maximum. */
#include "wide.h"

/* Volatile, or the optimiser would recognise the masking and turn these routines into calls of themselves. */
static const volatile uint64_t sign_mask = SIGN_BIT;
static const volatile uint32_t float_sign_mask = 1U << 31;

double copysign(double x, double y) {
    return double_of(bits_of(x) ^ ((bits_of(x) ^ bits_of(y)) & sign_mask));
}

double fabs(double x) { return double_of(bits_of(x) & ~sign_mask); }
float fabsf(float x) { return float_of(bits_of_float(x) & ~float_sign_mask); }

float copysignf(float x, float y) {
    return float_of(bits_of_float(x) ^ ((bits_of_float(x) ^ bits_of_float(y)) & float_sign_mask));
}

typedef enum { DOWN, UP, TOWARD_ZERO, HALF_AWAY, HALF_EVEN } Direction;

/* Rounds a number of `width` bits, `precision` of them after the point, to an integer of the same format. */
INLINE uint64_t round_bits(uint64_t bits, int width, int precision, Direction direction) {
    uint64_t sign = bits & 1ULL << (width - 1), size = bits ^ sign;
    int bias = (1 << (width - precision - 2)) - 1, exponent = (int)(size >> precision) - bias;
    bool outward = direction == (sign ? DOWN : UP);
    if (exponent >= precision) return bits;
    if (exponent < 0) {
        uint64_t one = (uint64_t)bias << precision, half = (uint64_t)(bias - 1) << precision;
        bool to_one = direction == HALF_AWAY ? size >= half
                      : direction == HALF_EVEN ? size > half
                                               : outward && size;
        return sign | (to_one ? one : 0);
    }
    uint64_t unit = 1ULL << (precision - exponent);
    uint64_t push = direction == HALF_AWAY ? unit / 2
                    : direction == HALF_EVEN ? unit / 2 - !(size & unit)
                    : outward ? unit - 1 : 0;
    return (bits + push) & -unit; /* a carry out of the mantissa raises the exponent, as it should */
}

#define ROUNDING(name, direction) \
    double name(double x) { return double_of(round_bits(bits_of(x), 64, 52, direction)); } \
    float name##f(float x) { return float_of(round_bits(bits_of_float(x), 32, 23, direction)); }

ROUNDING(floor, DOWN)
ROUNDING(ceil, UP)
ROUNDING(trunc, TOWARD_ZERO)
ROUNDING(round, HALF_AWAY)
ROUNDING(roundeven, HALF_EVEN)
ROUNDING(rint, HALF_EVEN)
ROUNDING(nearbyint, HALF_EVEN)

#define TO_INTEGER(type, name, rounding) \
    type name(double x) { return (type)rounding(x); } \
    type name##f(float x) { return (type)rounding##f(x); }

TO_INTEGER(long, lround, round)
TO_INTEGER(long, lrint, rint)
TO_INTEGER(long long, llround, round)
TO_INTEGER(long long, llrint, rint)

double modf(double x, double *whole) {
    *whole = trunc(x);
    return with_sign(is_infinite(x) ? 0 : x - *whole, is_negative(x));
}

float modff(float x, float *whole) {
    *whole = truncf(x);
    return copysignf(isinf(x) ? 0 : x - *whole, x);
}

/* The lesser or greater of two numbers of `width` bits. A NaN loses, and -0 is less than +0. */
INLINE uint64_t extreme(uint64_t x, uint64_t y, int width, uint64_t infinity, bool greater) {
    uint64_t sign = 1ULL << (width - 1);
    bool x_is_greater = (x | y) & sign ? x < y : x > y;
    return (x & ~sign) > infinity ? y : (y & ~sign) > infinity || x_is_greater == greater ? x : y;
}

#define EXTREME(name, greater) \
    double name(double x, double y) { \
        return double_of(extreme(bits_of(x), bits_of(y), 64, INFINITY_BITS, greater)); \
    } \
    float name##f(float x, float y) { \
        return float_of(extreme(bits_of_float(x), bits_of_float(y), 32, 0xff << 23, greater)); \
    }

EXTREME(fmin, false)
EXTREME(fmax, true)

double fdim(double x, double y) { return x <= y ? 0 : x - y; }
float fdimf(float x, float y) { return x <= y ? 0 : x - y; }
