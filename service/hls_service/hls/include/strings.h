/* The BSD additions to <string.h>. */
#ifndef __HLS_STRINGS_H
#define __HLS_STRINGS_H

#include <bits/common.h>
#include <string.h>

__HLS_BEGIN_C

int bcmp(const void *, const void *, size_t);
void bzero(void *, size_t);

__HLS_END_C

#endif
