#include <stdio.h>

void insert(int list[], int size, int item) {
    int at = size;
    while (at > 0 && list[at - 1] > item) {
        list[at] = list[at - 1];
        at--;
    }
    list[at] = item;
}

int main(void) {
    int size, item, list[10];
    scanf("%d", &size);
    for (int k = 0; k < size; k++) {
        scanf("%d", &item);
        insert(list, k, item);
    }
    for (int k = 0; k < size; k++) printf("%d ", list[k]);
    putchar(10);
    return 0;
}
