#include "pack.h"

void put(char letter);
void delay(unsigned turns);

static uint8_t samples[400], packed[800], unpacked[400];

static void print(const char *text, uint32_t number)
{
    char digits[10];
    int count = 0;

    while (*text)
        put(*text++);
    do
        digits[count++] = '0' + number % 10;
    while (number /= 10);
    while (count)
        put(digits[--count]);
    put('\n');
}

void never_called(void)
{
    print("dead ", checksum(unpacked, 7));
}

void run(void)
{
    uint32_t state = 7, wrong = 0;

    for (size_t at = 0; at < sizeof samples; at++) {
        state = state * 1103515245 + 12345;
        samples[at] = at % 40 < 25 ? at % 5 : state >> 29;
    }
    size_t size = pack(samples, sizeof samples, packed);
    print("packed ", size);
    delay(100);
    print("unpacked ", unpack(packed, size, unpacked));
    for (size_t at = 0; at < sizeof samples; at++)
        wrong += samples[at] != unpacked[at];
    print("checksum ", checksum(packed, size));
    print("done, wrong: ", wrong);
}
