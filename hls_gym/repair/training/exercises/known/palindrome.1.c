#include <ctype.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    char word[32];
    int i, n, same = 1;
    scanf("%31s", word);
    n = strlen(word);
    for (i = 0; i < n / 2; i++) {
        if (tolower(word[i]) != tolower(word[n - 1 - i])) same = 0;
    }
    if (same) printf("%s: yes\n", word);
    else printf("%s: no\n", word);
    return 0;
}
