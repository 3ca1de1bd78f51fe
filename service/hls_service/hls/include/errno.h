/* Error numbers. No library routine sets errno. */
#ifndef __HLS_ERRNO_H
#define __HLS_ERRNO_H

#include <bits/common.h>

#define ENOENT 2
#define EIO 5
#define ENOMEM 12
#define EINVAL 22
#define EDOM 33
#define ERANGE 34
#define EILSEQ 84

__HLS_BEGIN_C

extern int errno;

__HLS_END_C

#endif
