/* A byte-wise LZ77: a token is a length and a distance, or 0 and one literal. */
#include "pack.h"

static size_t match_length(const uint8_t *a, const uint8_t *b, size_t most)
{
    size_t length = 0;

    while (length < most && a[length] == b[length])
        length++;
    return length;
}

size_t pack(const uint8_t *in, size_t length, uint8_t *out)
{
    uint8_t *start = out;

    for (size_t at = 0; at < length;) {
        size_t best = 0, distance = 0, most = length - at < 255 ? length - at : 255;

        for (size_t back = 1; back <= at && back < 256; back++) {
            size_t found = match_length(in + at - back, in + at, most);

            if (found > best) {
                best = found;
                distance = back;
            }
        }
        *out++ = best;
        *out++ = best ? distance : in[at];
        at += best ? best : 1;
    }
    return out - start;
}

size_t unpack(const uint8_t *in, size_t length, uint8_t *out)
{
    size_t made = 0;

    for (size_t at = 0; at + 1 < length; at += 2) {
        if (!in[at])
            out[made++] = in[at + 1];
        for (int copied = 0; copied < in[at]; copied++, made++)
            out[made] = out[made - in[at + 1]];
    }
    return made;
}

uint32_t checksum(const uint8_t *data, size_t length)
{
    uint32_t low = 1, high = 0;

    while (length--) {
        low = (low + *data++) % 65521;
        high = (high + low) % 65521;
    }
    return high << 16 | low;
}
