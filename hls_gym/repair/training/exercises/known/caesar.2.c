#include <ctype.h>
#include <stdio.h>

int rotate(int letter, int last, int key) {
    letter += key % 26;
    if (letter > last) letter -= 26;
    return letter;
}

int main(void) {
    int key, ch;
    scanf("%d ", &key);
    ch = getchar();
    while (ch != EOF) {
        if (islower(ch)) ch = rotate(ch, 'z', key);
        else if (isupper(ch)) ch = rotate(ch, 'Z', key);
        putchar(ch);
        ch = getchar();
    }
    return 0;
}
