#include <stdio.h>

int main(void) {
    unsigned value, mask = 1;
    scanf("%u", &value);
    while (mask * 2 <= value) mask <<= 1;
    for (; mask != 0; mask >>= 1) {
        if (value & mask) printf("1");
        else printf("0");
    }
    printf("\n");
    return 0;
}
