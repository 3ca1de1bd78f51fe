/* Assertions. There is no include guard, because each inclusion looks at NDEBUG afresh. */
#include <bits/common.h>

__HLS_BEGIN_C
__HLS_NORETURN void abort(void);
__HLS_END_C

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : abort())
#endif

#if defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L && __STDC_VERSION__ < 202311L
#define static_assert _Static_assert
#endif
