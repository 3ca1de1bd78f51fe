/* The runtime library, called on values that the optimiser cannot see and on some that it can. */
#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

volatile double unit = 1.0;
volatile int one = 1;

/* A program's own routine wins over ours. */
double cbrt(double x) { return x + 1; }
double log2(double x) { return x + 2; }
float floorf(float x) { return 7; }
int abs(x) /* in old C */ int x; { return x + 100; }

int main(void)
{
    char buffer[32] = "", *word = "hardware" + one;
    double whole, x = 2.75 * unit;
    float f = 0.3f * unit;
    int exponent;

    assert(one);
    strcat(strcpy(buffer, word), "-gym");
    printf("%s %d %d %d %s\n", buffer, (int)strlen(buffer), strcmp(word, "ard") > 0, memcmp(word, "ard", 3),
           strchr(buffer, '-'));
    printf("%d %d %c %d %d\n", abs(-one), atoi(" -12"), toupper(*word), !isdigit(*word), rand());
    printf("%.12g %.12g %.12g %.12g %.12g\n", sqrt(x), exp(x), log(x), pow(x, 1.5), pow(x, 2));
    printf("%.12g %.12g %.12g %.12g %.12g\n", sin(x), cos(x), atan2(x, -1), tanh(x), log10(1000.5));
    printf("%g %g %g %g %g %g\n", floor(-x), ceil(x), round(x), fmod(x, 0.5), fabs(-x), copysign(x, -0.0));
    printf("%g %g %g %g %ld\n", fmin(x, 1), fmax(x, 1), ldexp(x, 3), fma(x, x, 1), lround(-x));
    printf("%.5g %.5g %.5g %.5g %g\n", sqrtf(f), expf(f), sinf(f), powf(2, f), -f);
    x = frexp(x, &exponent) + modf(x, &whole);
    printf("%g %d %g %d %d %d\n", x, exponent, whole, !isnan(x), !isinf(x / 0), fpclassify(x) == FP_NORMAL);
    printf("%llu %u %g %g %g\n", (unsigned long long)(1e19 * unit), (unsigned)(3e9 * unit), (double)(-1ULL / one),
           cbrt(x), log2(x));
    fprintf(stdout, "%g %g\n", floorf(1.5f), __real__((1 + 2.0i * x) * (3 + 1.0i)));
    fputs(word, stdout);
    return fflush(stdout);
}
