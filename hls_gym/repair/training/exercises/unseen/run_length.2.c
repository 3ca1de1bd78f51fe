#include <stdio.h>

int main(void) {
    int previous = getchar(), run = 1;
    while (previous != '\n') {
        int current = getchar();
        if (current == previous) {
            run++;
            continue;
        }
        if (run >= 2) printf("%d", run);
        putchar(previous);
        previous = current;
        run = 1;
    }
    printf("\n");
    return 0;
}
