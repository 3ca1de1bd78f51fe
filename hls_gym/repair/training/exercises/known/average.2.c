#include <stdio.h>

int main(void) {
    int count, values[20];
    double total = 0;
    scanf("%d", &count);
    if (count < 1) {
        printf("No values\n");
        return 0;
    }
    int k = 0;
    while (k < count) {
        scanf("%d", &values[k]);
        total = total + values[k];
        k++;
    }
    printf("Average: %.2f\n", total / count);
    return 0;
}
