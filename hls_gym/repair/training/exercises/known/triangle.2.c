#include <stdio.h>

int main(void) {
    int x, y, z, pairs = 0;
    scanf("%d%d%d", &x, &y, &z);
    if (x == y) pairs++;
    if (y == z) pairs++;
    if (z == x) pairs++;
    if (x < y + z && y < x + z && z < x + y) {
        switch (pairs) {
        case 0: printf("scalene\n"); break;
        case 1: printf("isosceles\n"); break;
        default: printf("equilateral\n");
        }
    } else {
        printf("invalid\n");
    }
    return 0;
}
