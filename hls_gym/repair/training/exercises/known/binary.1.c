#include <stdio.h>

int main(void) {
    int n, bits[16], count = 0;
    scanf("%d", &n);
    do {
        bits[count] = n % 2;
        n = n / 2;
        count++;
    } while (n > 0);
    while (count > 0) {
        count--;
        printf("%d", bits[count]);
    }
    printf("\n");
    return 0;
}
