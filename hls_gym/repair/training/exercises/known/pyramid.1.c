#include <stdio.h>

int main(void) {
    int rows, i, j;
    scanf("%d", &rows);
    for (i = 1; i <= rows; i++) {
        for (j = 0; j < rows - i; j++) printf(".");
        for (j = 0; j < 2 * i - 1; j++) printf("*");
        printf("\n");
    }
    return 0;
}
