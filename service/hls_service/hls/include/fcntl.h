/* Opening files. Hardware has none: this is declared so that unused code compiles. */
#ifndef __HLS_FCNTL_H
#define __HLS_FCNTL_H

#include <bits/common.h>
#include <sys/stat.h>

#define O_RDONLY 0
#define O_WRONLY 1
#define O_RDWR 2
#define O_CREAT 0100
#define O_TRUNC 01000
#define O_APPEND 02000

__HLS_BEGIN_C

int open(const char *, int, ...);

__HLS_END_C

#endif
