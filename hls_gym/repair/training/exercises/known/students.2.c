#include <stdio.h>
#include <string.h>

int main(void) {
    char who[16], leader[16] = "";
    int size, score, record = -1, failed = 0;
    scanf("%d", &size);
    for (int left = size; left > 0; left--) {
        scanf("%s%d", who, &score);
        if (score < 40) failed++;
        if (record < score) {
            record = score;
            strcpy(leader, who);
        }
    }
    printf("Top: %s\n", leader);
    printf("Passed: %d of %d\n", size - failed, size);
    return 0;
}
