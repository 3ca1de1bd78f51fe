#include <ctype.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    char s[50];
    int i, start = 1;
    fgets(s, sizeof(s), stdin);
    for (i = 0; i < strlen(s); i++) {
        if (s[i] == ' ') {
            start = 1;
        } else if (start) {
            s[i] = toupper(s[i]);
            start = 0;
        } else {
            s[i] = tolower(s[i]);
        }
    }
    printf("%s", s);
    return 0;
}
