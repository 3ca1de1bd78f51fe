#include <stdio.h>

int until(int closer) {
    int ch;
    while ((ch = getchar()) != closer) {
        if (ch == '\n' || ch == ')' || ch == ']') return 0;
        if (ch == '(' && !until(')')) return 0;
        if (ch == '[' && !until(']')) return 0;
    }
    return 1;
}

int main(void) {
    if (until('\n')) printf("balanced\n");
    else printf("unbalanced\n");
    return 0;
}
