/* File permission bits, for test benches that open files. */
#ifndef __HLS_SYS_STAT_H
#define __HLS_SYS_STAT_H

#include <bits/types.h>

#define S_IRUSR 0400
#define S_IWUSR 0200
#define S_IRGRP 0040
#define S_IWGRP 0020
#define S_IROTH 0004
#define S_IWOTH 0002

#endif
