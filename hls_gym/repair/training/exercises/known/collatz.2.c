#include <stdio.h>

long highest = 0;

int walk(long v) {
    if (highest < v) highest = v;
    if (v <= 1) return 0;
    return 1 + walk(v % 2 ? v * 3 + 1 : v / 2);
}

int main(void) {
    long start;
    scanf("%ld", &start);
    int length = walk(start);
    printf("%d steps, peak %ld\n", length, highest);
    return 0;
}
