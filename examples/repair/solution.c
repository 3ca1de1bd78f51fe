#include <stdio.h>

int main(void) {
    int count, values[6];
    scanf("%d", &count);
    for (int i = 0; i < count; i++) scanf("%d", &values[i]);
    int lowest = values[0], highest = values[0];
    for (int i = 1; i < count; i++) {
        if (values[i] < lowest) lowest = values[i];
        if (values[i] > highest) highest = values[i];
    }
    printf("Range: %d\n", highest - lowest);
    return 0;
}
