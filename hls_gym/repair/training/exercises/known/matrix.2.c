#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int size, cell, diagonal = 0;
    scanf("%d", &size);
    int *totals = calloc(size, sizeof(int));
    for (int k = 0; k < size * size; k++) {
        scanf("%d", &cell);
        totals[k % size] += cell;
        if (k / size == k % size) diagonal += cell;
    }
    for (int c = 1; c <= size; c++) printf("column %d: %d\n", c, totals[c - 1]);
    printf("trace %d\n", diagonal);
    free(totals);
    return 0;
}
