#include <stdio.h>

int is_prime(int n) {
    int d;
    if (n < 2) return 0;
    for (d = 2; d * d <= n; d++) {
        if (n % d == 0) return 0;
    }
    return 1;
}

int main(void) {
    int limit, i, count = 0;
    scanf("%d", &limit);
    for (i = 1; i <= limit; i++) {
        if (is_prime(i)) {
            printf("%d ", i);
            count++;
        }
    }
    printf("\n%d primes\n", count);
    return 0;
}
