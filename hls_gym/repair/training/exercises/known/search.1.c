#include <stdio.h>

int find(int a[], int n, int key) {
    int low = 0, high = n - 1;
    while (low <= high) {
        int mid = (low + high) / 2;
        if (a[mid] == key) return mid;
        if (a[mid] < key) low = mid + 1;
        else high = mid - 1;
    }
    return -1;
}

int main(void) {
    int key, a[8] = {2, 3, 5, 8, 13, 21, 34, 55};
    while (scanf("%d", &key) == 1) {
        int at = find(a, 8, key);
        if (at < 0) printf("%d missing\n", key);
        else printf("%d at %d\n", key, at);
    }
    return 0;
}
