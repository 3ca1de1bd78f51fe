#include <stdio.h>

int days_in(int y) {
    if (y % 400 == 0) return 366;
    if (y % 100 == 0) return 365;
    if (y % 4 == 0) return 366;
    return 365;
}

int main(void) {
    int y;
    while (scanf("%d", &y) != EOF) {
        int days = days_in(y);
        if (days > 365) {
            printf("%d is a leap year\n", y);
        } else {
            printf("%d is a common year\n", y);
        }
    }
    return 0;
}
