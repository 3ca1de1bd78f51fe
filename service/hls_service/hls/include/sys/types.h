/* POSIX types and the traditional short names of the unsigned integers. */
#ifndef __HLS_SYS_TYPES_H
#define __HLS_SYS_TYPES_H

#include <bits/common.h>
#include <bits/types.h>
#include <stdint.h>

typedef unsigned mode_t;
typedef unsigned char u_char;
typedef unsigned short u_short, ushort;
typedef unsigned u_int, uint;
typedef unsigned long u_long, ulong;
typedef uint8_t u_int8_t;
typedef uint16_t u_int16_t;
typedef uint32_t u_int32_t;
typedef uint64_t u_int64_t;

#endif
