#include <stdio.h>

int main(void) {
    int hour, minute, later;
    scanf("%d%d%d", &hour, &minute, &later);
    int total = (hour * 60 + minute + later) % 1440;
    int shown = total / 60 % 12;
    if (shown == 0) shown = 12;
    if (total >= 720) printf("%d:%02d pm\n", shown, total % 60);
    else printf("%d:%02d am\n", shown, total % 60);
    return 0;
}
