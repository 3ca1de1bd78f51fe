#include <stdio.h>

int divisors(int number) {
    int total = 0;
    for (int d = 1; d * d <= number; d++) {
        if (number % d != 0) continue;
        total += d;
        if (d * d != number) total += number / d;
    }
    return total;
}

int main(void) {
    int number;
    while (scanf("%d", &number) == 1) {
        int excess = divisors(number) - 2 * number;
        if (excess < 0) printf("%d deficient\n", number);
        if (excess == 0) printf("%d perfect\n", number);
        if (excess > 0) printf("%d abundant\n", number);
    }
    return 0;
}
