/* The circular functions and their inverses. */
#include "wide.h"

#define HALF_PI ((Wide){{0xc90fdaa22168c234, 0xc4c6628b80dc1cd1}, 1, false})

/* The binary digits of 2 / pi, after one word of zeros: enough for the largest double. */
static const uint64_t TWO_OVER_PI[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

/* atan(k / 8), scaled by 2^128. */
static const U128 ARCTANGENTS[] = {
    {0x0000000000000000, 0x0000000000000000}, {0x1fd5ba9aac2f6dc6, 0x5912f313e7d111de},
    {0x3eb6ebf25901bac5, 0x5b71e7bd7de885f9}, {0x5bd86507937bc239, 0xc55190916e7f2241},
    {0x76b19c1586ed3da2, 0xb7f222f65e1d4681}, {0x8f005d5ef7f59f9b, 0x5c835e1665c43747},
    {0xa4bc7d1934f70924, 0x19a87f2a457dac9e}, {0xb8053e2bc2319e73, 0xcb2da55210a4443d},
    {0xc90fdaa22168c234, 0xc4c6628b80dc1cd1},
};

INLINE uint64_t digits_from(int position) {
    U128 pair = {TWO_OVER_PI[position >> 6], TWO_OVER_PI[(position >> 6) + 1]};
    return shift_left(pair, position & 63).high;
}

/* Splits |x| into quadrant * pi/2 + result, modulo 2 pi, with |result| <= pi/4. Earlier digits of 2 / pi
 * than the 192 used only add whole turns, and later ones are too small to matter. */
INLINE Wide reduce(double x, int *quadrant) {
    Wide a = magnitude(x);
    *quadrant = 0;
    if (is_smaller(x, M_PI_4)) return a;
    uint64_t mantissa = a.fraction.high >> 11;
    int first = 64 + (a.exponent - 53) - 2; /* the digit that is worth two quadrants per unit of mantissa */
    U128 ends = {mantissa * digits_from(first), full_product(mantissa, digits_from(first + 128)).high};
    U128 turns = add128(ends, full_product(mantissa, digits_from(first + 64))), rest = shift_left(turns, 2);
    bool negative = rest.high >> 63;
    *quadrant = (turns.high >> 62) + negative;
    return multiply(normalised(negate128_if(negative, rest), 0, negative), HALF_PI);
}

/* sin(quadrant * pi/2 + r), by the Taylor series of sin r or cos r. */
INLINE Wide sine(Wide r, int quadrant) {
    bool use_sin = !(quadrant & 1);
    Wide total = series(INVERSE_FACTORIALS + use_sin, 2, 12, signed_as(square(r), true));
    Wide result = choose(use_sin, multiply(total, r), total);
    return signed_as(result, result.negative ^ (quadrant >> 1 & 1));
}

double sin(double x) {
    if (!is_finite(x)) return invalid(x);
    int quadrant;
    Wide r = reduce(x, &quadrant);
    return to_double(sine(r, quadrant + 2 * is_negative(x)));
}

double cos(double x) {
    if (!is_finite(x)) return invalid(x);
    int quadrant;
    Wide r = reduce(x, &quadrant);
    return to_double(sine(r, quadrant + 1));
}

double tan(double x) {
    if (!is_finite(x)) return invalid(x);
    int quadrant;
    Wide r = reduce(x, &quadrant);
    return to_double(divide(sine(r, quadrant + 2 * is_negative(x)), sine(r, quadrant + 1)));
}

/* The angle of a point other than the origin. The point is mirrored into the first octant and turned back
 * by the nearest atan(k / 8), which leaves a slope t small enough for t (1 - t^2/3 + t^4/5 - ...). */
INLINE double angle(Wide y, Wide x) {
    bool steep = y.exponent != x.exponent ? y.exponent > x.exponent : y.fraction.high > x.fraction.high;
    Wide rise = signed_as(choose(steep, x, y), false), run = signed_as(choose(steep, y, x), false);
    uint16_t rough_rise = shift_right(rise.fraction, run.exponent - rise.exponent).high >> 53;
    uint16_t rough_run = run.fraction.high >> 53;
    int k = (uint16_t)(8 * rough_rise + rough_run / 2) / rough_run;
    Wide slope = scaled(from_int(k), -3);
    Wide t = divide(subtract(rise, multiply(slope, run)), add(run, multiply(slope, rise)));
    Wide result = multiply(t, series(INVERSE_ODDS, 1, 10, signed_as(square(t), true)));
    result = add(normalised(ARCTANGENTS[k], 0, false), result);
    if (steep || x.negative) result = add(scaled(HALF_PI, !steep), signed_as(result, steep != x.negative));
    return to_double(signed_as(result, y.negative));
}

double atan2(double y, double x) {
    if (is_nan(x) || is_nan(y)) return is_nan(x) ? x : y;
    if (is_infinite(x) || is_infinite(y)) {
        x = with_sign(is_infinite(x) ? 1 : 0, is_negative(x));
        y = with_sign(is_infinite(y) ? 1 : 0, is_negative(y));
    }
    if (is_zero(y)) return with_sign(is_negative(x) ? M_PI : 0, is_negative(y));
    return angle(from_double(y), from_double(x));
}

double atan(double x) { return is_nan(x) ? x : angle(from_double(x), ONE); }

INLINE Wide other_leg(double x) { return root(subtract(ONE, square(from_double(x)))); }

double asin(double x) { return size_of(x) > size_of(1) ? invalid(x) : angle(from_double(x), other_leg(x)); }
double acos(double x) { return size_of(x) > size_of(1) ? invalid(x) : angle(other_leg(x), from_double(x)); }

FLOAT_FORM(sin)
FLOAT_FORM(cos)
FLOAT_FORM(tan)
FLOAT_FORM(asin)
FLOAT_FORM(acos)
FLOAT_FORM(atan)
FLOAT_FORM_2(atan2)
