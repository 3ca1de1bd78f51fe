#include <stdio.h>

int main(void) {
    long x, modulus, result;
    int times;
    scanf("%ld%d%ld", &x, &times, &modulus);
    result = 1 % modulus;
    for (int k = 1; k <= times; k++) {
        result *= x;
        result %= modulus;
    }
    printf("%ld^%d mod %ld = %ld\n", x, times, modulus, result);
    return 0;
}
