/* Clocks. Hardware has none: they are declared so that unused code compiles. */
#ifndef __HLS_TIME_H
#define __HLS_TIME_H

#include <bits/common.h>
#include <bits/types.h>

#define CLOCKS_PER_SEC ((clock_t)1000000)
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1

__HLS_BEGIN_C

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};

time_t time(time_t *);
clock_t clock(void);
double difftime(time_t, time_t);
int clock_gettime(int, struct timespec *);

__HLS_END_C

#endif
