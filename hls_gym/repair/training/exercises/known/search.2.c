#include <stdio.h>

int main(void) {
    int table[] = {2, 3, 5, 8, 13, 21, 34, 55};
    int wanted;
    while (scanf("%d", &wanted) > 0) {
        int k = 0;
        while (k < 8 && table[k] != wanted) k++;
        if (k == 8) printf("%d missing\n", wanted);
        else printf("%d at %d\n", wanted, k);
    }
    return 0;
}
