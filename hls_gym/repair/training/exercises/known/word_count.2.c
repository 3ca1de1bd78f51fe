#include <ctype.h>
#include <stdio.h>

int main(void) {
    char line[100];
    int rows = 0, total = 0, count = 0;
    while (fgets(line, sizeof line, stdin) != NULL) {
        rows += 1;
        for (int k = 0; line[k] != '\0'; k++) {
            total += 1;
            if (!isspace(line[k]) && (k == 0 || isspace(line[k - 1]))) count += 1;
        }
    }
    printf("%d %d %d\n", rows, count, total);
    return 0;
}
