/* The loops that LLVM's memory intrinsics become. Each moves one element a trip; lengths are in bytes. */
#include <stddef.h>
#include <stdint.h>

#define MEMORY_LOOPS(size, type)                                           \
    void __copy##size(type *to, const type *from, size_t length)           \
    {                                                                      \
        for (size_t i = 0; i != length / size; i++)                        \
            to[i] = from[i];                                               \
    }                                                                      \
                                                                           \
    void __move##size(type *to, const type *from, size_t length)           \
    {                                                                      \
        if ((uintptr_t)to <= (uintptr_t)from)                              \
            for (size_t i = 0; i != length / size; i++)                    \
                to[i] = from[i];                                           \
        else                                                               \
            for (size_t i = length / size; i-- != 0;)                      \
                to[i] = from[i];                                           \
    }                                                                      \
                                                                           \
    void __fill##size(type *to, type element, size_t length)               \
    {                                                                      \
        for (size_t i = 0; i != length / size; i++)                        \
            to[i] = element;                                               \
    }

MEMORY_LOOPS(1, uint8_t)
MEMORY_LOOPS(2, uint16_t)
MEMORY_LOOPS(4, uint32_t)
MEMORY_LOOPS(8, uint64_t)
