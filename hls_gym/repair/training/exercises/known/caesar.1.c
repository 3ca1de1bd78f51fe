#include <stdio.h>

int main(void) {
    int shift, i;
    char text[64];
    scanf("%d ", &shift);
    fgets(text, 64, stdin);
    for (i = 0; text[i] != '\0'; i++) {
        if (text[i] >= 'a' && text[i] <= 'z') text[i] = 'a' + (text[i] - 'a' + shift) % 26;
        else if (text[i] >= 'A' && text[i] <= 'Z') text[i] = 'A' + (text[i] - 'A' + shift) % 26;
    }
    printf("%s", text);
    return 0;
}
