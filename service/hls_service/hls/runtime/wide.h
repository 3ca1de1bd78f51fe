/* Extended-precision arithmetic for the math routines, built from integer operations, which are cheap.
 *
 * A routine converts its arguments to Wide, works with about 90 bits and rounds once, so its
 * result is the correctly rounded one unless the true value is extremely close to a tie. */
#ifndef WIDE_H
#define WIDE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* A call would pass these structures through memory, which costs more than most of the operations. */
#define INLINE static inline __attribute__((always_inline))
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Defines namef as the rounded result of name, which is also how LLVM folds float calls. */
#define FLOAT_FORM(name) float name##f(float x) { return (float)name(x); }
#define FLOAT_FORM_2(name) float name##f(float x, float y) { return (float)name(x, y); }

/* ---- The bits of floating-point numbers ---- */

#define SIGN_BIT (1ULL << 63)
#define INFINITY_BITS (0x7ffULL << 52)

INLINE uint64_t bits_of(double x) { return __builtin_bit_cast(uint64_t, x); }
INLINE uint32_t bits_of_float(float x) { return __builtin_bit_cast(uint32_t, x); }
INLINE double double_of(uint64_t bits) { return __builtin_bit_cast(double, bits); }
INLINE float float_of(uint32_t bits) { return __builtin_bit_cast(float, bits); }

/* An integer that orders as |x| does, with NaN above infinity. */
INLINE uint64_t size_of(double x) { return bits_of(x) & ~SIGN_BIT; }
INLINE bool is_negative(double x) { return bits_of(x) >> 63; }
INLINE bool is_zero(double x) { return size_of(x) == 0; }
INLINE bool is_finite(double x) { return size_of(x) < INFINITY_BITS; }
INLINE bool is_infinite(double x) { return size_of(x) == INFINITY_BITS; }
INLINE bool is_nan(double x) { return size_of(x) > INFINITY_BITS; }
INLINE bool is_smaller(double x, double limit) { return size_of(x) < size_of(limit); }
INLINE double with_sign(double x, bool negative) { return double_of(size_of(x) | (uint64_t)negative << 63); }

/* The result for an argument outside the domain, or for a NaN. */
INLINE double invalid(double x) { return is_nan(x) ? x : NAN; }

/* ---- 128-bit integers ---- */

typedef struct {
    uint64_t high, low;
} U128;

INLINE U128 add128(U128 a, U128 b) {
    uint64_t low = a.low + b.low;
    return (U128){a.high + b.high + (low < a.low), low};
}

INLINE U128 negate128_if(bool negate, U128 a) {
    return (U128){negate ? ~a.high + (a.low == 0) : a.high, negate ? -a.low : a.low};
}

/* For 0 <= n < 128. */
INLINE U128 shift_left(U128 a, int n) {
    uint64_t low = a.low << (n & 63), high = a.high << (n & 63) | a.low >> 1 >> (~n & 63);
    return (U128){n < 64 ? high : low, n < 64 ? low : 0};
}

/* For any n >= 0. */
INLINE U128 shift_right(U128 a, int n) {
    uint64_t high = a.high >> (n & 63), low = a.low >> (n & 63) | a.high << 1 << (~n & 63);
    return (U128){n < 64 ? high : 0, n < 64 ? low : n < 128 ? high : 0};
}

/* Also sets the lowest bit if any bit was lost, so that a later rounding can tell a tie from a near tie. */
INLINE U128 shift_right_sticky(U128 a, int n) {
    U128 kept = shift_right(a, n), back = shift_left(kept, n & 127);
    return (U128){kept.high, kept.low | (back.high != a.high) | (back.low != a.low)};
}

INLINE U128 full_product(uint64_t a, uint64_t b) {
    uint64_t a1 = a >> 32, a0 = (uint32_t)a, b1 = b >> 32, b0 = (uint32_t)b;
    uint64_t first = a1 * b0, second = a0 * b1;
    U128 outer = {a1 * b1 + (first >> 32) + (second >> 32), a0 * b0};
    return add128(add128(outer, (U128){0, first << 32}), (U128){0, second << 32});
}

/* a * b / 2^128, good to 94 bits, and exact if both low halves are zero. */
INLINE U128 high_product(U128 a, U128 b) {
    U128 first = {0, (a.high >> 32) * (b.low >> 32)}, second = {0, (a.low >> 32) * (b.high >> 32)};
    return add128(full_product(a.high, b.high), add128(first, second));
}

/* ---- Wide numbers ---- */

/* The value is fraction / 2^128 * 2^exponent. The top bit of the fraction is set, except in a zero. */
typedef struct {
    U128 fraction;
    int exponent;
    int negative;
} Wide;

enum { ZERO_EXPONENT = -(1 << 24) };

/* Here and in every table, a constant is the true value, scaled as stated and rounded down. */
#define ONE ((Wide){{SIGN_BIT, 0}, 1, false})

INLINE Wide normalised(U128 fraction, int exponent, bool negative) {
    int zeros = fraction.high ? __builtin_clzll(fraction.high) : 64 + __builtin_clzll(fraction.low | 1);
    bool zero = !(fraction.high | fraction.low);
    return (Wide){shift_left(fraction, zeros), zero ? ZERO_EXPONENT : exponent - zeros, negative};
}

INLINE Wide from_int(int n) { return normalised((U128){n < 0 ? -(int64_t)n : n, 0}, 64, n < 0); }

/* An infinity becomes 2^1024. */
INLINE Wide from_double(double x) {
    int biased = size_of(x) >> 52;
    uint64_t mantissa = (bits_of(x) & ((1ULL << 52) - 1)) | (uint64_t)(biased != 0) << 52;
    int zeros = __builtin_clzll(mantissa | 1), exponent = (biased ? biased : 1) - 1011 - zeros;
    return (Wide){{mantissa << zeros, 0}, mantissa ? exponent : ZERO_EXPONENT, is_negative(x)};
}

/* Rounds to nearest, ties to even, with overflow and gradual underflow. */
INLINE double to_double(Wide a) {
    int biased = a.exponent + 1022;
    U128 top = {0, a.fraction.high | (a.fraction.low != 0)};
    if (biased < 1) top = shift_right_sticky(top, 1 - biased), biased = 1;
    uint64_t mantissa = top.low >> 11;
    mantissa += (top.low & 0x7ff) + (mantissa & 1) > 0x400;
    uint64_t size = biased > 2046 ? INFINITY_BITS : ((uint64_t)(biased - 1) << 52) + mantissa;
    return double_of(size | (uint64_t)a.negative << 63);
}

/* The nearest integer, for |a| < 2^30. */
INLINE int to_int(Wide a) {
    int size = a.exponent < 0 ? 0 : ((a.fraction.high >> (63 - a.exponent)) + 1) >> 1;
    return a.negative ? -size : size;
}

INLINE Wide signed_as(Wide a, bool negative) { return (Wide){a.fraction, a.exponent, negative}; }
INLINE Wide magnitude(double x) { return signed_as(from_double(x), false); }
INLINE Wide scaled(Wide a, int power) { return (Wide){a.fraction, a.exponent + power, a.negative}; }

INLINE Wide choose(bool first, Wide a, Wide b) {
    U128 fraction = {first ? a.fraction.high : b.fraction.high, first ? a.fraction.low : b.fraction.low};
    return (Wide){fraction, first ? a.exponent : b.exponent, first ? a.negative : b.negative};
}

/* a + b, where terms that cancel give +0. If `sticky`, the sum is fit for correct rounding. */
INLINE Wide sum(Wide a, Wide b, bool sticky) {
    int exponent = (a.exponent > b.exponent ? a.exponent : b.exponent) + 2; /* room for a carry and a sign */
    int a_shift = exponent - a.exponent, b_shift = exponent - b.exponent;
    U128 x = sticky ? shift_right_sticky(a.fraction, a_shift) : shift_right(a.fraction, a_shift);
    U128 y = sticky ? shift_right_sticky(b.fraction, b_shift) : shift_right(b.fraction, b_shift);
    U128 total = add128(negate128_if(a.negative, x), negate128_if(b.negative, y));
    bool negative = total.high >> 63;
    return normalised(negate128_if(negative, total), exponent, negative);
}

INLINE Wide add(Wide a, Wide b) { return sum(a, b, false); }
INLINE Wide subtract(Wide a, Wide b) { return add(a, signed_as(b, !b.negative)); }

/* Exact for two doubles. */
INLINE Wide multiply(Wide a, Wide b) {
    U128 product = high_product(a.fraction, b.fraction);
    int zeros = !(product.high >> 63);
    int exponent = product.high ? a.exponent + b.exponent - zeros : ZERO_EXPONENT;
    return (Wide){shift_left(product, zeros), exponent, a.negative ^ b.negative};
}

INLINE Wide square(Wide a) { return multiply(a, a); }

/* The sum of c[k * step] * x^k for k < terms, by Horner's rule in fixed point. The coefficients are scaled
 * by 2^127. It needs |x| < 1, and every partial sum between 0 and 2. */
INLINE Wide series(const U128 *c, int step, int terms, Wide x) {
    U128 size = shift_right(x.fraction, -x.exponent), total = c[(terms - 1) * step];
    for (int k = terms - 2; k >= 0; k--)
        total = add128(c[k * step], negate128_if(x.negative, high_product(total, size)));
    return normalised(total, 1, false);
}

/* 2^31 / sqrt(a / 2^30) to about 29 bits, for 2^30 <= a < 2^32. The line 1.065 - 0.152 t is within 9% of
 * 1 / sqrt(t) from 1 to 4, and each Newton step y (3 - t y^2) / 2 about squares the error. */
INLINE uint64_t inverse_root_estimate(uint64_t a) {
    uint64_t y = (uint64_t)(1.065 * 0x1p31) - (a * (uint64_t)(0.152 * 0x1p31) >> 30);
#pragma clang loop unroll(full)
    for (int i = 0; i < 4; i++) y = y * ((3ULL << 30) - (a * (y * y >> 31) >> 31)) >> 31;
    return y;
}

/* 1 / sqrt(|a|). With an estimate y and e = 1 - |a| y^2, that is y (1 + e/2 + 3e^2/8 + 5e^3/16 + ...). */
INLINE Wide inverse_root(Wide a) {
    static const U128 binomial[] = {{16ULL << 59, 0}, {8ULL << 59, 0}, {6ULL << 59, 0}, {5ULL << 59, 0}};
    int odd = a.exponent & 1;
    U128 t = shift_right(a.fraction, odd); /* scaled by 2^126, from 1 to 4 */
    uint64_t y = inverse_root_estimate(t.high >> 32) - 4; /* too small, so that e is positive */
    U128 near_one = shift_left(high_product(t, (U128){y * y << 2, 0}), 2);
    Wide e = {negate128_if(true, near_one), 0, false};
    Wide estimate = normalised((U128){y << 32, 0}, 2 - ((a.exponent + odd) >> 1), false);
    return multiply(estimate, series(binomial, 1, COUNT(binomial), e));
}

INLINE Wide root(Wide a) { return multiply(a, inverse_root(a)); }
INLINE Wide divide(Wide a, Wide b) { return multiply(a, signed_as(square(inverse_root(b)), b.negative)); }

/* ---- Taylor coefficients, scaled by 2^127 ---- */

/* 1 / k! */
static const U128 INVERSE_FACTORIALS[] = {
    {0x8000000000000000, 0x0000000000000000}, {0x8000000000000000, 0x0000000000000000},
    {0x4000000000000000, 0x0000000000000000}, {0x1555555555555555, 0x5555555555555555},
    {0x0555555555555555, 0x5555555555555555}, {0x0111111111111111, 0x1111111111111111},
    {0x002d82d82d82d82d, 0x82d82d82d82d82d8}, {0x0006806806806806, 0x8068068068068068},
    {0x0000d00d00d00d00, 0xd00d00d00d00d00d}, {0x0000171de3a556c7, 0x338faac1c88e5001},
    {0x0000024fc9f6ef13, 0xeb8e5de02da7d4cc}, {0x00000035cc8acfea, 0x89c71fce8fc9706f},
    {0x000000047bb63bfe, 0x3625ed5136a61eb3}, {0x000000005849184e, 0xa1b425f28e0cc748},
    {0x00000000064e5d2a, 0x301f27482eb7c517}, {0x00000000006b9fcf, 0x9ccee07c476195ac},
    {0x000000000006b9fc, 0xf9ccee07c476195a}, {0x000000000000654b, 0x1dc0c2b529ac9814},
    {0x00000000000005a0, 0x9e18ee5f65deec01}, {0x000000000000004b, 0xd26d1a05055c9328},
    {0x0000000000000003, 0xca8574804044a0f5}, {0x0000000000000000, 0x2e371dedb9eae317},
    {0x0000000000000000, 0x0219c72db6ff0a52}, {0x0000000000000000, 0x001761b413163819},
};

/* 1 / (2k + 1) */
static const U128 INVERSE_ODDS[] = {
    {0x8000000000000000, 0x0000000000000000}, {0x2aaaaaaaaaaaaaaa, 0xaaaaaaaaaaaaaaaa},
    {0x1999999999999999, 0x9999999999999999}, {0x1249249249249249, 0x2492492492492492},
    {0x0e38e38e38e38e38, 0xe38e38e38e38e38e}, {0x0ba2e8ba2e8ba2e8, 0xba2e8ba2e8ba2e8b},
    {0x09d89d89d89d89d8, 0x9d89d89d89d89d89}, {0x0888888888888888, 0x8888888888888888},
    {0x0787878787878787, 0x8787878787878787}, {0x06bca1af286bca1a, 0xf286bca1af286bca},
    {0x0618618618618618, 0x6186186186186186}, {0x0590b21642c8590b, 0x21642c8590b21642},
    {0x051eb851eb851eb8, 0x51eb851eb851eb85}, {0x04bda12f684bda12, 0xf684bda12f684bda},
    {0x0469ee58469ee584, 0x69ee58469ee58469}, {0x0421084210842108, 0x4210842108421084},
    {0x03e0f83e0f83e0f8, 0x3e0f83e0f83e0f83},
};

#endif
