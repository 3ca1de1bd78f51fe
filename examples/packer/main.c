/* Packs standard input, unpacks it again, and says how that went. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "pack.h"

static uint8_t input[1 << 20], packed[2 << 20], unpacked[1 << 20];

void print_histogram(const uint8_t *data, size_t length)
{
    size_t counts[16] = {0}, most = 1;

    for (size_t at = 0; at < length; at++)
        counts[data[at] / 16]++;
    for (int row = 0; row < 16; row++)
        most = counts[row] > most ? counts[row] : most;
    for (int row = 0; row < 16; row++) {
        printf("%x0 %3zu%% ", row, counts[row] * 100 / (length + 1));
        for (size_t column = 0; column < counts[row] * 60 / most; column++)
            putchar(column % 10 == 9 ? '+' : '-');
        putchar('\n');
    }
}

void print_dump(const uint8_t *data, size_t length)
{
    for (size_t line = 0; line < length; line += 12) {
        printf("%3zu.%03zu ", line / 1000, line % 1000);
        for (size_t at = line; at < line + 12; at++)
            at < length ? printf(" %02x", data[at]) : printf("   ");
        for (size_t at = line; at < line + 12 && at < length; at++)
            putchar(data[at] >= ' ' && data[at] <= '~' ? data[at] : '.');
        putchar('\n');
    }
}

int main(int argc, char **argv)
{
    size_t length = fread(input, 1, sizeof input, stdin), size = pack(input, length, packed);

    assert(unpack(packed, size, unpacked) == length && !memcmp(input, unpacked, length));
    printf("%zu bytes became %zu, with the checksum %08x\n", length, size, (unsigned)checksum(packed, size));
    for (int at = 1; at < argc; at++) {
        switch (argv[at][0] == '-' ? argv[at][1] : 0) {
        case 'd': print_dump(packed, size); break;
        case 'D': print_dump(input, length); break;
        case 'h': print_histogram(packed, size); break;
        case 'H': print_histogram(input, length); break;
        case 'c': printf("%08x\n", (unsigned)checksum(input, length)); break;
        default: return fputs("usage: packer [-d] [-D] [-h] [-H] [-c] < file\n", stderr), 2;
        }
    }
    return 0;
}
