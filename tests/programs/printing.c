/* Every part of a printf format, puts and putchar, and an exit from inside a call. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

volatile int one = 1;

static void finish(int code)
{
    if (one)
        exit(code);
}

int main(void)
{
    char unterminated[3] = {'a', 'b', 'c'};
    int length = printf("%d|%5d|%-5d|%05d|%+d|% d|%i\n", -one, 42, 42, -42, 7, 7, INT32_MIN);
    printf("%u %x %#X %#o %.4x %c%c %%\n", -one, 255, 255, 8, 10, 'o', 'k');
    printf("%hhd %hhu %hd %hu %ld %lu %zu\n", 255, -1, 65535, -1, -5L, 5UL, sizeof(long));
    printf("%lld %llu %016llx %" PRId64 "\n", -1LL * one, -1ULL, 0xabcdef012345ULL, INT64_MIN);
    printf("%f %.0f %10.3e %g %G %a %-8.2f|\n", 1.5, 2.5, 12345.678, 1e-5, 1e20, 0.1, 3.14159f);
    printf("%f %f %.17g\n", 1.0 / (one - 1), -0.0, 0.1 + 0.2 * one);
    printf("%s|%8s|%-8s|%.2s|%.3s|%*d|%-*d|%.*f\n", "a", "b", "c", "def", unterminated, 4, 1, -4, 2, 1, 0.25);
    printf("plain\n");
    printf("%s\n", "by puts");
    puts("");
    printf("%d %d\n", length, putchar('x'));
    finish(3);
    return 0;
}
