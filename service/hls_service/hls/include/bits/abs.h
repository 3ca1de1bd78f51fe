/* The overloads of std::abs, shared by <cstdlib> and <cmath>. */
#ifndef __HLS_BITS_ABS_H
#define __HLS_BITS_ABS_H

extern "C" int abs(int);

extern "C++" {
namespace std {
using ::abs;
constexpr long abs(long __x) { return __x < 0 ? -__x : __x; }
constexpr long long abs(long long __x) { return __x < 0 ? -__x : __x; }
constexpr float abs(float __x) { return __builtin_fabsf(__x); }
constexpr double abs(double __x) { return __builtin_fabs(__x); }
constexpr long double abs(long double __x) { return __builtin_fabsl(__x); }
}
}

#endif
