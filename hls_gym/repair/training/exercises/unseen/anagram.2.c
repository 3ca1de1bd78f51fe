#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int order(const void *p, const void *q) { return *(const char *)p - *(const char *)q; }

int main(void) {
    char one[20], two[20];
    scanf("%s%s", one, two);
    qsort(one, strlen(one), 1, order);
    qsort(two, strlen(two), 1, order);
    if (strcmp(one, two) != 0) printf("different\n");
    else printf("anagrams\n");
    return 0;
}
