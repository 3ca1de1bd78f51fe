#include <stdio.h>

int main(void) {
    int size, data[8], top = 0, runner = -1;
    scanf("%d", &size);
    for (int k = 0; k < size; k++) {
        scanf("%d", data + k);
        if (data[k] > data[top]) top = k;
    }
    for (int k = 0; k < size; k++) {
        if (data[k] == data[top]) continue;
        if (runner < 0 || data[k] > data[runner]) runner = k;
    }
    if (runner >= 0) printf("second: %d\n", data[runner]);
    else printf("none\n");
    return 0;
}
