/* What ordinary programs use and circuits lack. Its output must equal a native build's. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct tree { long key; struct tree *left, *right; } Tree;
typedef struct { long count, sum, depth; } Facts;
typedef struct { double low, high; } Range;

static Tree *insert(Tree *tree, long key) {
    if (!tree) {
        tree = calloc(1, sizeof *tree);
        tree->key = key;
    } else if (key < tree->key) tree->left = insert(tree->left, key);
    else tree->right = insert(tree->right, key);
    return tree;
}

static Facts survey(Tree *tree) {
    if (!tree) return (Facts){0, 0, 0};
    Facts a = survey(tree->left), b = survey(tree->right);
    Facts both = {a.count + b.count + 1, a.sum + b.sum + tree->key, 1 + (a.depth > b.depth ? a.depth : b.depth)};
    free(tree);
    return both;
}

static Range widen(Range range, int times) { return times ? widen((Range){range.low / 2, range.high * 2}, times - 1) : range; }
static int is_odd(int n);
static int is_even(int n) { return n ? is_odd(n - 1) : 1; }
static int is_odd(int n) { return n ? is_even(n - 1) : 0; }
static int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }

static void countdown(int n, int *above) {
    int here[2] = {n, *above};
    if (n) countdown(n - 1, here);
    printf("%d<%d ", here[0], here[1]);
}

int main(void) {
    int n, *copy = NULL, (*tests[])(int) = {is_even, is_odd};
    char word[8], line[40], text[12], letter, *end;
    double real;
    float single;
    unsigned hex;
    if (scanf("%d", &n) != 1) return puts("nothing") < 0;
    int numbers[n];
    Tree *tree = NULL;
    for (int i = 0; i < n; i++) {
        char scratch[i + 1];
        scratch[i] = scanf("%d,", &numbers[i]);
        copy = realloc(copy, (i + 1) * sizeof *copy);
        copy[i] = numbers[i] * scratch[i];
        tree = insert(tree, numbers[i] * 10000000000L);
    }
    qsort(copy, n, sizeof *copy, descending);
    Facts facts = survey(tree);
    printf("%d %d %ld %ld %ld %d\n", copy[0], copy[n - 1], facts.count, facts.sum, facts.depth, tests[n % 2](5001));
    countdown(n, &n);
    printf("%d\n", scanf("%7s %lf%f %x %c%*[ ]%[^\n]", word, &real, &single, &hex, &letter, line));
    printf("%s %.17g %.9g %u %c [%s] %g\n", word, real, single, hex, letter, line, sqrt(widen((Range){1, real}, 3).high));
    ungetc(getchar(), stdin);
    while (fgets(line, 10, stdin)) {
        int length = snprintf(text, sizeof text, "<%s|%ld>", line, strtol(line, &end, 0));
        fprintf(stdout, "%s %d %d %d\n", text, length, (int)(end - line), sscanf(line, "%d-%d", &n, &n));
        fputs("unseen", stderr);
    }
    sprintf(line, "%d %d", feof(stdin) != 0, getchar());
    puts(line);
    free(copy);
    return 0;
}
