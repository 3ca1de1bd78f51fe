#include <stdio.h>

int main(void) {
    long n, peak;
    int steps = 0;
    scanf("%ld", &n);
    peak = n;
    while (n != 1) {
        if (n % 2 == 0) n = n / 2;
        else n = 3 * n + 1;
        if (n > peak) peak = n;
        steps++;
    }
    printf("%d steps, peak %ld\n", steps, peak);
    return 0;
}
