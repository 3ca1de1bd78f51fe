/* An old name for <string.h>. */
#ifndef __HLS_MEMORY_H
#define __HLS_MEMORY_H

#include <string.h>

#endif
