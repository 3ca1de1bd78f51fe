#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int left, right;
    scanf("%d%d", &left, &right);
    int total = left + right;
    int *all = malloc(total * sizeof(int));
    for (int k = 0; k < total; k++) scanf("%d", &all[k]);
    int p = 0, q = left;
    while (p < left || q < total) {
        if (q == total || (p < left && all[p] < all[q])) {
            printf("%d ", all[p]);
            p++;
        } else {
            printf("%d ", all[q]);
            q++;
        }
    }
    printf("\n");
    free(all);
    return 0;
}
