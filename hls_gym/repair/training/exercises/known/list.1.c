#include <stdio.h>
#include <stdlib.h>

struct node {
    int value;
    struct node *next;
};

int main(void) {
    struct node *head = NULL, *p;
    int x;
    while (scanf("%d", &x) == 1 && x != 0) {
        p = malloc(sizeof(struct node));
        p->value = x;
        p->next = head;
        head = p;
    }
    while (head != NULL) {
        printf("%d\n", head->value);
        p = head;
        head = head->next;
        free(p);
    }
    printf("end\n");
    return 0;
}
