#include <stdio.h>

int main(void) {
    int rows;
    scanf("%d", &rows);
    for (int r = 0; r < rows; r++) {
        int entry = 1;
        for (int c = 0; c <= r; c++) {
            printf("%d ", entry);
            entry = entry * (r - c) / (c + 1);
        }
        printf("\n");
    }
    return 0;
}
