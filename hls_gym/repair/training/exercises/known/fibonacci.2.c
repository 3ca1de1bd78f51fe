#include <stdio.h>

int main(void) {
    long table[60];
    int terms;
    scanf("%d", &terms);
    table[0] = 0;
    table[1] = 1;
    for (int k = 2; k < terms; k++) table[k] = table[k - 1] + table[k - 2];
    int k = 0;
    while (k < terms) {
        printf("%ld ", table[k]);
        k = k + 1;
    }
    printf("\n");
    return 0;
}
