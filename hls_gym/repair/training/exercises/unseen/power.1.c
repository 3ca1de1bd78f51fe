#include <stdio.h>

long power(long base, int e, long m) {
    if (e == 0) return 1 % m;
    long half = power(base, e / 2, m);
    half = half * half % m;
    if (e % 2 == 1) half = half * base % m;
    return half;
}

int main(void) {
    long b, m;
    int e;
    scanf("%ld %d %ld", &b, &e, &m);
    printf("%ld^%d mod %ld = %ld\n", b, e, m, power(b, e, m));
    return 0;
}
