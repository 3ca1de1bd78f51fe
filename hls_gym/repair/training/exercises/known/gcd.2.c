#include <stdio.h>

int main(void) {
    int first, second;
    scanf("%d%d", &first, &second);
    int product = first * second;
    while (second > 0) {
        int rest = first % second;
        first = second;
        second = rest;
    }
    printf("gcd %d\n", first);
    printf("lcm %d\n", product / first);
    return 0;
}
