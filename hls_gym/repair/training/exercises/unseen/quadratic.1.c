#include <math.h>
#include <stdio.h>

int main(void) {
    double a, b, c, d;
    scanf("%lf %lf %lf", &a, &b, &c);
    d = b * b - 4 * a * c;
    if (d < 0) {
        printf("no real roots\n");
    } else if (d == 0) {
        printf("one root: %.3f\n", -b / (2 * a));
    } else {
        printf("two roots: %.3f %.3f\n", (-b - sqrt(d)) / (2 * a), (-b + sqrt(d)) / (2 * a));
    }
    return 0;
}
