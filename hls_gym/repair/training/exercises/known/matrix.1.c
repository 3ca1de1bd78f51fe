#include <stdio.h>

int main(void) {
    int m[4][4], n, i, j, trace = 0;
    scanf("%d", &n);
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++) scanf("%d", &m[i][j]);
    for (i = 0; i < n; i++) {
        int sum = 0;
        for (j = 0; j < n; j++) sum += m[j][i];
        printf("column %d: %d\n", i + 1, sum);
        trace += m[i][i];
    }
    printf("trace %d\n", trace);
    return 0;
}
