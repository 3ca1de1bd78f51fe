/* With other.c: a program that has what the code generator's choices could break. */
#include <execinfo.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

extern int total;
int mix(int), walk(int (*)(int), int);

static const long squares[4][3] = {{0, 1, 4}, {9, 16, 25}, {36, 49, 64}, {81, 100, 250}};
static const int steps[8] = {-3, 700, -900, 2, 5, 1, -1, 30000};
static int order;

__attribute__((constructor(200))) static void second(void) { printf("second %d\n", order++); }
__attribute__((constructor(101))) static void first(void) { printf("first %d\n", order++); }
__attribute__((constructor)) static void third(void) { printf("third %d\n", order++); }
__attribute__((constructor)) static void fourth(void) { printf("fourth %d\n", order++); }
__attribute__((destructor)) static void last(void) { printf("last %d\n", order++); }

int depth(int unused) {
    void *frames[64];
    return backtrace(frames, 64) + unused;
}

int pick(int kind, int x) {
    switch (kind % 7) {
    case 0: return mix(x) + 1;
    case 1: return x * 7;
    case 2: return mix(x + total) - 4;
    case 3: return steps[x & 7];
    case 4: return (int)sqrt(x & 1023) + 3;
    case 5: return (int)squares[x & 3][kind % 3];
    default: return x / 5;
    }
}

int same(const char *a, const char *b) { return !memcmp(a, b, 4); }

int main(int count, char **words) {
    for (int i = 0; i < 3000 * count; i++)
        for (int j = 0; j < 7; j++) total = (total + pick(i + j, i ^ j)) % 100003;
    printf("%d %d %d\n", total, same("hello" + count, "ello"), same("jelly" + count, "ello"));
    printf("%d frames\n", walk(depth, 5) - depth(0));
    return 0;
}
