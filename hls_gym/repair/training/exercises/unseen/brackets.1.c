#include <stdio.h>

int main(void) {
    char line[40], stack[8];
    int i, top = 0, ok = 1;
    fgets(line, 40, stdin);
    for (i = 0; line[i] != '\0' && ok; i++) {
        if (line[i] == '(' || line[i] == '[') {
            stack[top] = line[i];
            top++;
        } else if (line[i] == ')') {
            if (top == 0 || stack[top - 1] != '(') ok = 0;
            else top--;
        } else if (line[i] == ']') {
            if (top == 0 || stack[top - 1] != '[') ok = 0;
            else top--;
        }
    }
    if (ok && top == 0) printf("balanced\n");
    else printf("unbalanced\n");
    return 0;
}
