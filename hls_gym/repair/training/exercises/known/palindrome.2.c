#include <ctype.h>
#include <stdio.h>
#include <string.h>

int mirrored(const char *low, const char *high) {
    if (low >= high) return 1;
    if (toupper(*low) != toupper(*high)) return 0;
    return mirrored(low + 1, high - 1);
}

int main(void) {
    char text[40];
    scanf("%s", text);
    if (!mirrored(text, text + strlen(text) - 1)) {
        printf("%s: no\n", text);
    } else {
        printf("%s: yes\n", text);
    }
    return 0;
}
