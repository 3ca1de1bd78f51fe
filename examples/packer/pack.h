#include <stddef.h>
#include <stdint.h>

/* Both return the length of `out`. Packing can double it. */
size_t pack(const uint8_t *in, size_t length, uint8_t *out);
size_t unpack(const uint8_t *in, size_t length, uint8_t *out);
uint32_t checksum(const uint8_t *data, size_t length);
