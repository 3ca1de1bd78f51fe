/* System calls. Hardware has none: they are declared so that unused code compiles. */
#ifndef __HLS_UNISTD_H
#define __HLS_UNISTD_H

#include <bits/common.h>
#include <bits/types.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2

__HLS_BEGIN_C

ssize_t read(int, void *, size_t);
ssize_t write(int, const void *, size_t);
off_t lseek(int, off_t, int);
int close(int);
pid_t getpid(void);
unsigned sleep(unsigned);
int usleep(unsigned);

__HLS_END_C

#endif
