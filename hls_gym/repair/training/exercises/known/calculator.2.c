#include <stdio.h>

int main(void) {
    float left, right, result = 0;
    char sign;
    scanf("%f %c %f", &left, &sign, &right);
    if (sign == '/' && right == 0) {
        printf("undefined\n");
        return 0;
    }
    if (sign == '+') result = left + right;
    else if (sign == '-') result = left - right;
    else if (sign == '*') result = left * right;
    else if (sign == '/') result = left / right;
    else {
        printf("unknown\n");
        return 0;
    }
    printf("%.2f\n", result);
    return 0;
}
