/* The time of day. Hardware has none: it is declared so that unused code compiles. */
#ifndef __HLS_SYS_TIME_H
#define __HLS_SYS_TIME_H

#include <bits/common.h>
#include <time.h>

__HLS_BEGIN_C

struct timeval {
    time_t tv_sec;
    long tv_usec;
};

struct timezone {
    int tz_minuteswest, tz_dsttime;
};

int gettimeofday(struct timeval *, void *);

__HLS_END_C

#endif
