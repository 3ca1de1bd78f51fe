#include <stdio.h>

int main(void) {
    int top, found = 0;
    char crossed[101] = {0};
    scanf("%d", &top);
    for (int p = 2; p <= top; p++) {
        if (crossed[p]) continue;
        printf("%d ", p);
        found = found + 1;
        for (int m = 2 * p; m <= top; m += p) crossed[m] = 1;
    }
    printf("\n%d primes\n", found);
    return 0;
}
