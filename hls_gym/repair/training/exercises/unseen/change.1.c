#include <stdio.h>

int main(void) {
    int coins[5] = {50, 20, 10, 5, 1};
    int amount, i, total = 0;
    scanf("%d", &amount);
    for (i = 0; i < 5; i++) {
        int n = amount / coins[i];
        if (n > 0) {
            printf("%d x %d\n", n, coins[i]);
            total += n;
        }
        amount = amount % coins[i];
    }
    printf("%d coins\n", total);
    return 0;
}
