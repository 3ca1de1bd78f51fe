/* A 3x3 Gaussian blur of a small image. Try: hls-gym tune examples/blur.c */
#include <stdint.h>
#include <stdio.h>

#define HEIGHT 24
#define WIDTH 32

/* volatile keeps the optimiser from computing the whole answer at compile time. */
volatile uint32_t seed = 2027;

static const uint8_t weights[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};
static uint8_t image[HEIGHT][WIDTH], blurred[HEIGHT][WIDTH];

static void blur(void)
{
    for (int y = 1; y < HEIGHT - 1; y++)
        for (int x = 1; x < WIDTH - 1; x++) {
            unsigned sum = 8;
            for (int dy = 0; dy < 3; dy++)
                for (int dx = 0; dx < 3; dx++)
                    sum += weights[dy][dx] * image[y + dy - 1][x + dx - 1];
            blurred[y][x] = sum / 16;
        }
}

/* main feeds the kernel and prints its result. Every pass order must print the same. */
int main(void)
{
    uint32_t state = seed, checksum = 0;

    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            state = state * 1664525u + 1013904223u;
            image[y][x] = state >> 24;
        }
    blur();
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            checksum = checksum * 31 + blurred[y][x];
    printf("%u\n", checksum);
    return 0;
}
