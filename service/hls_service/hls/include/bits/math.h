/* The C declarations behind <math.h> and <cmath>. */
#ifndef __HLS_BITS_MATH_H
#define __HLS_BITS_MATH_H

#include <bits/common.h>

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

/* <float.h> defines these two as well in some language modes. */
#ifndef INFINITY
#define INFINITY (__builtin_inff())
#endif
#ifndef NAN
#define NAN (__builtin_nanf(""))
#endif
#define HUGE_VAL (__builtin_huge_val())
#define HUGE_VALF (__builtin_huge_valf())

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

/* The routines by signature: real(real), real(real, real), long(real) and long long(real). */
#define __HLS_MATH_UNARY(F) \
    F(sqrt) F(cbrt) F(fabs) F(floor) F(ceil) F(trunc) F(round) F(roundeven) \
    F(rint) F(nearbyint) F(exp) F(exp2) F(exp10) F(expm1) F(log) F(log2) \
    F(log10) F(log1p) F(sin) F(cos) F(tan) F(asin) F(acos) F(atan) \
    F(sinh) F(cosh) F(tanh) F(asinh) F(acosh) F(atanh) F(erf)
#define __HLS_MATH_BINARY(F) \
    F(copysign) F(fmod) F(remainder) F(fmin) F(fmax) F(fdim) F(pow) F(atan2) F(hypot)
#define __HLS_MATH_TO_INTEGER(F) F(long, lround) F(long, lrint) F(long long, llround) F(long long, llrint)

__HLS_BEGIN_C

typedef float float_t;
typedef double double_t;

#define __HLS_DECLARE(name) double name(double); float name##f(float);
__HLS_MATH_UNARY(__HLS_DECLARE)
#undef __HLS_DECLARE

#define __HLS_DECLARE(name) double name(double, double); float name##f(float, float);
__HLS_MATH_BINARY(__HLS_DECLARE)
#undef __HLS_DECLARE

#define __HLS_DECLARE(type, name) type name(double); type name##f(float);
__HLS_MATH_TO_INTEGER(__HLS_DECLARE)
#undef __HLS_DECLARE

double fma(double, double, double);
float fmaf(float, float, float);
double ldexp(double, int);
float ldexpf(float, int);
double scalbn(double, int);
float scalbnf(float, int);
double frexp(double, int *);
float frexpf(float, int *);
double modf(double, double *);
float modff(float, float *);

__HLS_END_C

#endif
