#include <math.h>
#include <stdio.h>

int main(void) {
    double p, q, r;
    scanf("%lf%lf%lf", &p, &q, &r);
    double centre = -q / p / 2;
    double square = centre * centre - r / p;
    if (square > 0) {
        double offset = sqrt(square);
        printf("two roots: %.3f %.3f\n", centre - offset, centre + offset);
        return 0;
    }
    if (square < 0) printf("no real roots\n");
    else printf("one root: %.3f\n", centre);
    return 0;
}
