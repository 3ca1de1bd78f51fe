#include <stdio.h>

int main(void) {
    int n, i, sum;
    while (scanf("%d", &n) == 1) {
        sum = 0;
        for (i = 1; i <= n / 2; i++) {
            if (n % i == 0) sum = sum + i;
        }
        if (sum == n) printf("%d perfect\n", n);
        else if (sum > n) printf("%d abundant\n", n);
        else printf("%d deficient\n", n);
    }
    return 0;
}
