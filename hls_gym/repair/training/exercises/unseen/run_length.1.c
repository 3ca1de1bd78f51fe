#include <stdio.h>

int main(void) {
    char s[32];
    int i = 0, count;
    scanf("%s", s);
    while (s[i] != '\0') {
        count = 1;
        while (s[i + count] == s[i]) count++;
        if (count > 1) printf("%d", count);
        printf("%c", s[i]);
        i += count;
    }
    printf("\n");
    return 0;
}
