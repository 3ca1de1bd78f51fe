#include <stdio.h>

int main(void) {
    int h, m, add;
    scanf("%d %d %d", &h, &m, &add);
    m = m + add;
    h = (h + m / 60) % 24;
    m = m % 60;
    if (h < 12) printf("%d:%02d am\n", h == 0 ? 12 : h, m);
    else printf("%d:%02d pm\n", h > 12 ? h - 12 : h, m);
    return 0;
}
