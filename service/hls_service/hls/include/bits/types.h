/* The POSIX types that more than one header provides. */
#ifndef __HLS_BITS_TYPES_H
#define __HLS_BITS_TYPES_H

typedef int ssize_t;
typedef int pid_t;
typedef long off_t;
typedef long time_t;
typedef long clock_t;

#endif
