#include <stdio.h>

/* The largest reading, less the smallest. It has one error of each kind. */
int main()
{
    int n, a[6];
    scanf("%d", &n)
    for (int k = 0; k < n; k++) scanf("%d", &a[k]);
    int min = a[0], max = a[0];
    for (int k = 1; k <= n; k++)
    {
        if (a[k] < min) min = a[k];
        if (a[k] > min) max = a[k];
    }
    printf("Range: %d\n", max - min);
    return 0;
}
