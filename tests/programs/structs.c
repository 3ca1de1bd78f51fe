/* Structs, unions, bit-fields, pointers of every sort, switches, and what passes turn into intrinsics. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct point { short x; char tag; long long weight; double scale; };
struct big { int cells[40]; struct point corner; };
struct __attribute__((packed)) packed { char a; int b; uint16_t c[3]; };
struct flags { unsigned a : 3; int b : 13; unsigned long long c : 41; };
struct node { int value; struct node *next; };
typedef int four __attribute__((vector_size(16)));

volatile int seed = 7;
static struct node nodes[3] = {{1, &nodes[2]}, {2, 0}, {3, &nodes[1]}};
static const char *const names[] = {"zero", "one", "two" + 1};
static int table[8] = {1, 2, 3}, *middle = &table[4];

static struct big changed(struct big copy, int k)
{
    copy.cells[k] += 5;
    copy.corner.weight <<= 33;
    return copy;
}

static int classify(long long x)
{
    switch (x) {
    case -1: return 10;
    case 0: case 1: case 2: x += 4; /* falls through */
    case 1LL << 40: return (int)x + 1;
    case 5: return 77;
    default: return -3;
    }
}

static unsigned long long triangle(unsigned long long n)
{
    unsigned long long sum = 0;
    for (unsigned long long i = 0; i < n; i++)
        sum += i * i;
    return sum;
}

int main(int argc, char **argv)
{
    struct big a = {{0}, {1, 'c', 3, 0.5}}, b = changed(a, seed);
    struct packed p[2] = {{1, -2, {3, 4, 5}}};
    struct flags f = {seed, -seed, 1ULL << 40};
    union { float real; uint32_t bits; } pun = {seed * 0.25f};
    four v = {1, 2, 3, seed};
    int x = 1, y = 2, sum = 0, *ones = table - 1, overflowed;
    char text[16] = "abcdefghij";

    p[1] = p[0];
    f.b *= 3;
    v = v * v + (four){4, 3, 2, 1};
    for (int i = 0; i < seed; i++) {
        int t = x;
        x = y;
        y = t;
        sum += classify(i - 1) + ones[i + 1] + x;
    }
    for (struct node *n = nodes; n; n = n->next)
        sum = sum * 10 + n->value;
    memmove(text + 2, text, seed);
    memmove(text, text + 1, seed - 4);
    memset(middle, seed, (seed - 5) * sizeof(int));
    printf("%d %d %lld %g %d %d\n", a.cells[7], b.cells[7], b.corner.weight, b.corner.scale, p[1].b, p[1].c[2]);
    printf("%u %d %llu %x %d %d\n", f.a, f.b, (unsigned long long)f.c, pun.bits, v[3], v[seed & 1]);
    printf("%d %s %s %x %d\n", sum, names[seed % 5], text, middle[1], (int)(middle - table));
    printf("%d %llu %d\n", *(int *)((uintptr_t)table + 8), triangle(seed * 100), argc + !argv[1]);
    printf("%d %d %d %x\n", __builtin_popcount(seed), __builtin_clz(seed), __builtin_ctzll(seed * 8LL),
           __builtin_bswap32(seed));
    printf("%d\n", __builtin_mul_overflow(seed, 1 << 29, &overflowed) + (__builtin_expect(seed, 1) > 0));
    return sum & 63;
}
