#include <stdio.h>

int main(void) {
    int n, i, x, first = -1000, second = -1000;
    scanf("%d", &n);
    for (i = 0; i < n; i++) {
        scanf("%d", &x);
        if (x > first) {
            second = first;
            first = x;
        } else if (x > second && x < first) {
            second = x;
        }
    }
    if (second == -1000) printf("none\n");
    else printf("second: %d\n", second);
    return 0;
}
