#include <stdio.h>

int main(void) {
    int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int day, month, year;
    scanf("%d%d%d", &day, &month, &year);
    if (year % 4 == 0) days[1] = 29;
    if (day < days[month - 1]) {
        day = day + 1;
    } else if (month == 12) {
        day = month = 1;
        year = year + 1;
    } else {
        day = 1;
        month = month + 1;
    }
    printf("%02d/%02d/%d\n", day, month, year);
    return 0;
}
