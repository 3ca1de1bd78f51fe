#include <stdio.h>

int gcd(int a, int b) {
    if (b == 0) return a;
    return gcd(b, a % b);
}

int main(void) {
    int x, y, g;
    scanf("%d %d", &x, &y);
    g = gcd(x, y);
    printf("gcd %d\n", g);
    printf("lcm %d\n", x / g * y);
    return 0;
}
