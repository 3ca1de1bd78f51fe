#include <stdio.h>

int length(int month, int year) {
    if (month == 2) return year % 4 == 0 ? 29 : 28;
    if (month == 4 || month == 6 || month == 9 || month == 11) return 30;
    return 31;
}

int main(void) {
    int d, m, y;
    scanf("%d %d %d", &d, &m, &y);
    d++;
    if (d > length(m, y)) {
        d = 1;
        m++;
        if (m > 12) {
            m = 1;
            y++;
        }
    }
    printf("%02d/%02d/%d\n", d, m, y);
    return 0;
}
