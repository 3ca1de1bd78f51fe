#include <stdio.h>

struct student {
    char name[16];
    int marks;
};

int main(void) {
    struct student s[5];
    int n, i, best = 0, passed = 0;
    scanf("%d", &n);
    for (i = 0; i < n; i++) {
        scanf("%s %d", s[i].name, &s[i].marks);
        if (s[i].marks > s[best].marks) best = i;
        if (s[i].marks >= 40) passed++;
    }
    printf("Top: %s\n", s[best].name);
    printf("Passed: %d of %d\n", passed, n);
    return 0;
}
