#include <stdio.h>

int main(void) {
    int a[5], b[5], n, m, i, j;
    scanf("%d %d", &n, &m);
    for (i = 0; i < n; i++) scanf("%d", &a[i]);
    for (j = 0; j < m; j++) scanf("%d", &b[j]);
    i = 0;
    j = 0;
    while (i < n && j < m) {
        if (a[i] <= b[j]) printf("%d ", a[i++]);
        else printf("%d ", b[j++]);
    }
    while (i < n) printf("%d ", a[i++]);
    while (j < m) printf("%d ", b[j++]);
    printf("\n");
    return 0;
}
