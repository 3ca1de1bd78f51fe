/* The heap, the streams that are written, and the rest of what circuits do without. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The interpreter's host serves these. */
void *__allocate(size_t);
void __free(void *);
size_t __size(void *);
int __unprint(void);
unsigned long __garbage(void);
void __uninitialised(void);

void *malloc(size_t size) { return __allocate(size); }
void *calloc(size_t count, size_t size) { return memset(__allocate(count * size), 0, count * size); }
char *strdup(const char *text) { return strcpy(__allocate(strlen(text) + 1), text); }

void free(void *block) {
    if (block) __free(block);
}

void *realloc(void *block, size_t size) {
    size_t kept = block ? __size(block) : 0;
    void *moved = memcpy(__allocate(size), block, kept < size ? kept : size);
    if (block) __free(block);
    return moved;
}

typedef int Comparison(const void *, const void *);

/* A merge sort, which is stable, as glibc's qsort is. */
void qsort(void *items, size_t count, size_t size, Comparison *compare) {
    size_t length = count * size;
    char *all = items, *merged = __allocate(length);
    for (size_t run = size; run < length; run *= 2) {
        for (size_t start = 0; start < length; start += 2 * run) {
            size_t middle = start + run < length ? start + run : length;
            size_t end = middle + run < length ? middle + run : length;
            for (size_t left = start, right = middle, to = start; to < end; to += size) {
                size_t *from = right == end || (left < middle && compare(all + left, all + right) <= 0) ? &left : &right;
                memcpy(merged + to, all + *from, size);
                *from += size;
            }
        }
        memcpy(all, merged, length);
    }
    __free(merged);
}

void *bsearch(const void *key, const void *items, size_t count, size_t size, Comparison *compare) {
    for (size_t low = 0; low < count;) {
        size_t middle = (low + count) / 2;
        int order = compare(key, (char *)items + middle * size);
        if (!order) return (char *)items + middle * size;
        order < 0 ? (count = middle) : (low = middle + 1);
    }
    return 0;
}

/* A call of one of printf's kin becomes one of printf. These then take back the `length` bytes that it printed. */
int __snprintf(char *text, size_t size, int length) {
    for (size_t at = length; at--;) {
        int c = __unprint();
        if (at < size) text[at] = c;
    }
    if (size) text[(size_t)length < size ? length : size - 1] = 0;
    return length;
}

int __sprintf(char *text, int length) { return __snprintf(text, -1, length); }
int __fprintf(FILE *f, int length) { return f == stdout ? length : __snprintf(0, 0, length); }

int fputs(const char *text, FILE *f) { return __fprintf(f, printf("%s", text)); }
int fputc(int c, FILE *f) { return f == stdout ? putchar(c) : c; }
int putc(int c, FILE *f) { return fputc(c, f); }
void perror(const char *text) {}
void setbuf(FILE *f, char *buffer) {}
int setvbuf(FILE *f, char *buffer, int mode, size_t size) { return 0; }

/* There is no shell, and time stands still. */
int system(const char *command) { return -1; }
time_t time(time_t *now) { return now ? *now = 0 : 0; }
clock_t clock(void) { return 0; }

void __watch(unsigned long value, unsigned long mask) {
    if (value == (__garbage() & mask)) __uninitialised();
}
