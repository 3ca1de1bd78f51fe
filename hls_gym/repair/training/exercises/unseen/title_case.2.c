#include <stdio.h>

int main(void) {
    int last = ' ', now;
    while ((now = getchar()) != EOF) {
        if (last == ' ' && now >= 'a' && now <= 'z') now = now - 32;
        if (last != ' ' && now >= 'A' && now <= 'Z') now = now + 32;
        putchar(now);
        last = now;
    }
    return 0;
}
