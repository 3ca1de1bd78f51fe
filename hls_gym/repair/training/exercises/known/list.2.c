#include <stdio.h>

void echo(void) {
    int number = 0;
    scanf("%d", &number);
    if (number == 0) return;
    echo();
    printf("%d\n", number);
}

int main(void) {
    echo();
    printf("end\n");
    return 0;
}
