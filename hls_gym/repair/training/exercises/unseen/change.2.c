#include <stdio.h>

int pay(int *left, int coin) {
    int used = 0;
    while (*left >= coin) {
        *left -= coin;
        used++;
    }
    if (used != 0) printf("%d x %d\n", used, coin);
    return used;
}

int main(void) {
    int cents, sum;
    scanf("%d", &cents);
    sum = pay(&cents, 50);
    sum += pay(&cents, 20);
    sum += pay(&cents, 10);
    sum += pay(&cents, 5);
    sum += pay(&cents, 1);
    printf("%d coins\n", sum);
    return 0;
}
