#include <stdio.h>

int main(void) {
    int n, i, x, sum = 0;
    scanf("%d", &n);
    for (i = 0; i < n; i++) {
        scanf("%d", &x);
        sum += x;
    }
    if (n == 0) printf("No values\n");
    else printf("Average: %.2f\n", (double)sum / n);
    return 0;
}
