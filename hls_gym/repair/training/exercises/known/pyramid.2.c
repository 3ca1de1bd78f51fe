#include <stdio.h>

void repeat(char mark, int times) {
    while (times-- > 0) putchar(mark);
}

int main(void) {
    int height, stars = 1;
    scanf("%d", &height);
    while (height > 0) {
        height--;
        repeat('.', height);
        repeat('*', stars);
        putchar('\n');
        stars += 2;
    }
    return 0;
}
