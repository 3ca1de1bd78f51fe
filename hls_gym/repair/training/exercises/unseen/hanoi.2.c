#include <stdio.h>

int shift(int disc, int source, int target) {
    int spare = 3 - source - target, count = 1;
    if (disc > 1) count += shift(disc - 1, source, spare);
    printf("%d: %c to %c\n", disc, 'A' + source, 'A' + target);
    if (disc > 1) count += shift(disc - 1, spare, target);
    return count;
}

int main(void) {
    int discs;
    scanf("%d", &discs);
    int total = shift(discs, 0, 2);
    printf("%d moves\n", total);
    return 0;
}
