#include <stdio.h>

int main(void) {
    int t[8][8], n, i, j;
    scanf("%d", &n);
    for (i = 0; i < n; i++) {
        t[i][0] = 1;
        t[i][i] = 1;
        for (j = 1; j < i; j++) t[i][j] = t[i - 1][j - 1] + t[i - 1][j];
        for (j = 0; j <= i; j++) printf("%d ", t[i][j]);
        printf("\n");
    }
    return 0;
}
