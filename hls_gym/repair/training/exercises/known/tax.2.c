#include <stdio.h>

int main(void) {
    double pay, rest, due = 0;
    scanf("%lf", &pay);
    rest = pay;
    if (rest >= 9000) due += 50;
    if (rest > 5000) {
        due += 0.25 * (rest - 5000);
        rest = 5000;
    }
    if (rest > 1000) {
        due += 0.1 * (rest - 1000);
    }
    printf("Tax: %.2f\n", due);
    printf("Net: %.2f\n", pay - due);
    return 0;
}
