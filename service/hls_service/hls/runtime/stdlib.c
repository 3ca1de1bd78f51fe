/* The parts of <stdlib.h> that can be hardware: integer helpers, decimal parsing and rand. */
#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>

int abs(int x) { return x < 0 ? -(unsigned)x : (unsigned)x; }
long labs(long x) { return x < 0 ? -(unsigned long)x : (unsigned long)x; }
long long llabs(long long x) { return x < 0 ? -(unsigned long long)x : (unsigned long long)x; }

div_t div(int a, int b) { return (div_t){a / b, a % b}; }
ldiv_t ldiv(long a, long b) { return (ldiv_t){a / b, a % b}; }
lldiv_t lldiv(long long a, long long b) { return (lldiv_t){a / b, a % b}; }

long long atoll(const char *s) {
    while (isspace(*s)) s++;
    int negative = *s == '-';
    if (negative || *s == '+') s++;
    unsigned long long value = 0;
    while (isdigit(*s)) value = value * 10 + (*s++ - '0');
    return negative ? -value : value;
}

long atol(const char *s) { return (long)atoll(s); }
int atoi(const char *s) { return (int)atoll(s); }

/* rand gives the sequence of a native Linux build: r[i] = r[i - 31] + r[i - 3], without its lowest bit. */
enum { LONG_LAG = 31, SHORT_LAG = 3, WARM_UP = 310 };

/* The last 31 values, as a ring. It starts as srand(1) leaves it, so an unseeded program pays no set-up. */
static uint32_t history[LONG_LAG] = {
    0x991539b1, 0x16a5bce3, 0x6774a4cd, 0x3e01511e, 0x4e508aaa, 0x61048c05, 0xf5500617, 0x846b7115,
    0x6a19892c, 0x896a97af, 0xdb48f936, 0x14898454, 0x37ffd106, 0xb58bff9c, 0x59e17104, 0xcf918a49,
    0x09378c83, 0x52c7a471, 0x8d293ea9, 0x1f4fc301, 0xc3db71be, 0x39b44e1c, 0xf8a44ef9, 0x4c8b80b1,
    0x19edc328, 0x87bf4bdd, 0xc9b240e5, 0xe9ee4b1b, 0x4382aee7, 0x535b6b41, 0xf3bec5da,
};
static unsigned oldest = SHORT_LAG;

int rand(void) {
    unsigned recent = oldest >= SHORT_LAG ? oldest - SHORT_LAG : oldest + LONG_LAG - SHORT_LAG;
    uint32_t value = history[oldest] += history[recent];
    oldest = oldest == LONG_LAG - 1 ? 0 : oldest + 1;
    return value >> 1;
}

/* The ring is filled with seed * 16807^i modulo 2^31 - 1, where the seed counts as signed. */
void srand(unsigned seed) {
    const uint32_t modulus = 0x7fffffff;
    history[0] = seed ? seed : 1;
    uint32_t value = history[0] > modulus ? history[0] - 2 : history[0]; /* 2^32 is 2 modulo 2^31 - 1 */
    for (int i = 1; i < LONG_LAG; i++) {
        uint64_t product = (uint64_t)value * 16807;
        value = (product & modulus) + (product >> 31);
        if (value >= modulus) value -= modulus;
        history[i] = value;
    }
    oldest = SHORT_LAG;
    for (int i = 0; i < WARM_UP; i++) rand();
}
