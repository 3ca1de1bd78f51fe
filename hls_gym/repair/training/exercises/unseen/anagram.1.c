#include <stdio.h>

int main(void) {
    char a[20], b[20];
    int count[26] = {0}, i, same = 1;
    scanf("%s %s", a, b);
    for (i = 0; a[i] != '\0'; i++) count[a[i] - 'a']++;
    for (i = 0; b[i] != '\0'; i++) count[b[i] - 'a']--;
    for (i = 0; i < 26; i++) {
        if (count[i] != 0) same = 0;
    }
    if (same == 1) printf("anagrams\n");
    else printf("different\n");
    return 0;
}
