#include <stdio.h>

int main(void) {
    double income, tax;
    scanf("%lf", &income);
    if (income <= 1000) tax = 0;
    else if (income <= 5000) tax = (income - 1000) * 0.1;
    else tax = 400 + (income - 5000) * 0.25;
    if (income >= 9000) tax = tax + 50;
    printf("Tax: %.2f\n", tax);
    printf("Net: %.2f\n", income - tax);
    return 0;
}
