#include <stdio.h>

int main(void) {
    int money = 100, denied = 0, amount;
    char command[4];
    while (scanf("%s%d", command, &amount) == 2) {
        switch (command[0]) {
        case 'w':
            if (money - amount < 0) {
                denied += 1;
                break;
            }
            money = money - amount;
            break;
        case 'd': money = money + amount; break;
        }
    }
    printf("balance %d, refused %d\n", money, denied);
    return 0;
}
