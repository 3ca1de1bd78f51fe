/* General utilities; in C++, abs is overloaded in the global namespace too. */
#ifndef __HLS_STDLIB_H
#define __HLS_STDLIB_H

#include <bits/stdlib.h>

#ifdef __cplusplus
#include <bits/abs.h>
using std::abs;
#endif

#endif
