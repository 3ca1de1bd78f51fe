/* Mathematics; in C++, the overloads of <cmath> are in the global namespace too. */
#ifndef __HLS_MATH_H
#define __HLS_MATH_H

#ifdef __cplusplus

#include <cmath>

#define __HLS_USE(name) using std::name;
__HLS_MATH_UNARY(__HLS_USE)
__HLS_MATH_BINARY(__HLS_USE)
#undef __HLS_USE
using std::abs, std::fma, std::ldexp, std::scalbn, std::frexp, std::modf, std::lround, std::lrint;
using std::llround, std::llrint, std::isnan, std::isinf, std::isfinite, std::isnormal, std::signbit;
using std::fpclassify;

#else

#include <bits/math.h>

#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf_sign(x)
#define isfinite(x) __builtin_isfinite(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

#endif

#endif
