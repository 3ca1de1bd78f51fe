/* What the C headers share: size_t, NULL and C linkage. */
#ifndef __HLS_BITS_COMMON_H
#define __HLS_BITS_COMMON_H

#define __need_size_t
#define __need_NULL
#include <stddef.h>

#ifdef __cplusplus
#define __HLS_BEGIN_C extern "C" {
#define __HLS_END_C }
#else
#define __HLS_BEGIN_C
#define __HLS_END_C
#endif

#define __HLS_NORETURN __attribute__((__noreturn__))

#endif
