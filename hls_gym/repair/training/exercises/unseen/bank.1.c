#include <stdio.h>

typedef struct {
    int balance;
    int refused;
} Account;

void withdraw(Account *a, int sum) {
    if (sum > a->balance) a->refused++;
    else a->balance -= sum;
}

int main(void) {
    Account acc = {100, 0};
    char kind;
    int sum;
    while (scanf(" %c %d", &kind, &sum) == 2) {
        if (kind == 'd') acc.balance += sum;
        else if (kind == 'w') withdraw(&acc, sum);
    }
    printf("balance %d, refused %d\n", acc.balance, acc.refused);
    return 0;
}
