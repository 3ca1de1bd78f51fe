#include <stdio.h>

int main(void) {
    int year;
    while (scanf("%d", &year) == 1) {
        if ((year % 4 == 0 && year % 100 != 0) || year % 400 == 0) printf("%d is a leap year\n", year);
        else printf("%d is a common year\n", year);
    }
    return 0;
}
